"""Hazards to a JVM or Python: each is shown in the real process, and so is the advice for it."""

from __future__ import annotations

import resource
import sys
from pathlib import Path

from inspect_support import InspectTest

HEADERS = """
#include <poll.h>
#include <signal.h>
#include <sys/select.h>
#include <unistd.h>
#include <clocale>
#include <cstdio>
#include <cstring>
#include <sstream>
"""
ENTRY = HEADERS + 'extern "C" int Java_Probe_run() { %s }'
JVM = " --loaded-by jvm"


class HostsTest(InspectTest):
    def java(self, library: str) -> tuple[int, str]:
        # A crash that is expected should leave no core file.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        quick = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
        result = self.execute(self.require("java"), *quick, "Probe.java", library)
        return result.returncode, result.stdout + result.stderr

    def test_select_kills_a_jvm_and_poll_does_not(self) -> None:
        self.build_case("jvm-select")
        status, output = self.java("libwait.so")
        self.assertNotEqual(status, 0)
        self.assertRegex(output, "FD_SETSIZE|buffer overflow")
        body = "int e[2]; pipe(e); pollfd wanted = {e[1], POLLOUT, 0}; return poll(&wanted, 1, 0);"
        self.library("libfixed.so", ENTRY % body)
        self.assertEqual(self.java("libfixed.so"), (0, "result 1\n"))
        self.expect("libfixed.so" + JVM)
        self.expect("libwait.so --loaded-by python", "warning select-fd-overflow")

    def test_a_segv_handler_kills_a_jvm_unless_libjsig_is_loaded(self) -> None:
        self.build_case("jvm-sigsegv-handler")
        self.assertEqual(self.java("libreport.so")[0], 70)
        home = Path(self.require("java")).resolve().parents[1]
        self.environment["LD_PRELOAD"] = str(home / "lib" / "libjsig.so")
        self.assertEqual(self.java("libreport.so"), (0, "result 0\nsurvived\n"))

    def test_setlocale_races_and_uselocale_does_not(self) -> None:
        self.build_case("jvm-setlocale-race")
        self.execute(self.require("localedef"), "-i", "de_DE", "-f", "ISO-8859-1", "./de_DE")
        if not (self.folder / "de_DE" / "LC_NUMERIC").exists():
            self.lacks("the sources of the de_DE locale")
        (finding,) = self.expect("libformat.so" + JVM, "warning locale-crash")
        # The pause lets another thread in, even on one core.
        work = 'static int n; if (++n % 999 == 0) usleep(50); snprintf(text, 9, "%.2f", 0.25);'
        racy = f'setlocale(LC_NUMERIC, "C"); {work} setlocale(LC_NUMERIC, "");'
        advised = finding["fixes"][0]["code"].replace("// format here", work)
        for name, code in (("libracy.so", racy), ("libfixed.so", advised)):
            self.library(name, ENTRY % f'char text[9]; {code} return !!strcmp(text, "0.25");')
        self.environment.update(LOCPATH=str(self.folder), LC_ALL="de_DE")
        healthy = (0, "wrong 0\n" * 4 + "result 0\n")
        self.assertNotEqual(self.java("libracy.so"), healthy)
        self.assertEqual(self.java("libfixed.so"), healthy)
        self.expect("libfixed.so" + JVM)

    def test_an_exported_libstdcxx_breaks_streams_and_a_hidden_one_does_not(self) -> None:
        self.build_case("jvm-exported-static-libstdcxx")
        script = (
            "from ctypes import CDLL; CDLL('./libother.so').other();"
            "print(CDLL('./libmetric.so').Java_Probe_run())"
        )
        arguments = "libmetric.so --loaded-by python"
        self.assertNotEqual(self.execute(sys.executable, "-c", script).stdout, "13\n")
        (finding,) = self.expect(arguments, "warning exported-static-libstdcxx")
        flag = finding["fixes"][0]["code"]
        self.build(f"g++ -fPIC -shared -static-libstdc++ {flag} metric.cpp -o libmetric.so")
        self.assertEqual(self.execute(sys.executable, "-c", script).stdout, "13\n")
        self.expect(arguments)

    def test_harmless_uses_are_not_blamed(self) -> None:
        body = """
            struct sigaction old; sigaction(SIGSEGV, nullptr, &old);
            signal(SIGPIPE, SIG_IGN);
            timeval pause = {0, 10}; select(0, nullptr, nullptr, nullptr, &pause);
            return *setlocale(LC_ALL, nullptr);"""
        for flags in ("-O0", "-O2 -s", "-O2 -fno-plt", "-O2 -fcf-protection -Wl,-z,ibtplt"):
            with self.subTest(flags):
                self.library("liba.so", ENTRY % body, flags)
                self.assertEqual(self.notes("liba.so" + JVM), [])

    def test_signals_from_a_variable_count(self) -> None:
        self.library("liba.so", ENTRY % "for (int s = 10; s < 20; ++s) signal(s, _exit); return 0;")
        self.expect("liba.so" + JVM, "warning signal-handler-conflict")
        self.assertEqual(self.notes("liba.so --loaded-by python"), ["signal-handler-conflict"])
        (self.folder / "liba.so").rename(self.folder / "libnvrtc.so.13")
        self.expect("libnvrtc.so.13" + JVM)

    def test_a_hidden_libstdcxx_excuses_only_its_own_setlocale(self) -> None:
        hidden = "-O2 -static-libstdc++ -Wl,--exclude-libs,ALL"
        stream = "std::ostringstream out; out << 1.5; return out.str().size();"
        for call, flags, warnings in (
            ("", "-s", 0),
            ('setlocale(LC_ALL, "C");', "-s", 1),
            ("std::locale::global(std::locale::classic());", "", 1),
        ):
            with self.subTest(call):
                self.library("liba.so", ENTRY % (call + stream), f"{hidden} {flags}")
                self.expect("liba.so" + JVM, *["warning locale-crash"] * warnings)
