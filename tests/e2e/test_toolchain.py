"""Finding and judging the toolchain, and what happens when a tool misbehaves."""

from __future__ import annotations

import os
import signal
import subprocess
import time
from pathlib import Path

from support import DOCTOR, DoctorTest, Json, problems

STAND_IN_DRIVER = r"""
#include <stdlib.h>
#include <string.h>
int cuDriverGetVersion(int* version) { *version = atoi(getenv("DRIVER_CUDA")); return 0; }
int cuInit(unsigned flags) { return atoi(getenv("DRIVER_STATUS")); }
int cuDeviceGetCount(int* count) { *count = 1; return 0; }
int cuDeviceGet(int* device, int ordinal) { *device = ordinal; return 0; }
int cuDeviceGetName(char* name, int size, int device) { strcpy(name, "Stand-in"); return 0; }
int cuDeviceGetAttribute(int* value, int which, int device) {
  *value = which == 75 ? 8 : 6;
  return 0;
}
"""


def is_running(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


class ToolchainCase(DoctorTest):
    def setUp(self) -> None:
        super().setUp()
        self.nvcc = self.require("nvcc")
        for name in ("CUDA_HOME", "CUDA_PATH", "CUDACXX", "CUDAHOSTCXX"):
            self.environment.pop(name, None)

    def script(self, name: str, body: str) -> Path:
        path = self.write(name, f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def check(self, *arguments: str | Path, exit_code: int, gpu: str = "off") -> Json:
        return self.report("check", "--no-probes", "--gpu", gpu, *arguments, exit_code=exit_code)

    def only_problem(self, report: Json, rule: str) -> Json:
        self.assertEqual([each["rule"] for each in problems(report)], [rule])
        return problems(report)[0]


class ToolchainTest(ToolchainCase):
    def test_a_wrapper_and_its_toolkit_are_one(self) -> None:
        self.script("wrapped/bin/nvcc", f'exec "{self.nvcc}" "$@"')
        self.environment["CUDA_HOME"] = str(self.folder / "wrapped")
        report = self.check(exit_code=0)
        self.assertEqual((report["findings"], report["probes"]), ([], []))
        first = report["environment"]["toolkits"][0]
        self.assertEqual(first["nvcc"], self.nvcc)
        self.assertLessEqual({"PATH", "CUDA_HOME"}, set(first["found_by"]))
        self.assertRegex(report["environment"]["host_compilers"][0]["name"], r"^(gcc|clang) \d+\.")

    def test_cuda_home_of_another_version(self) -> None:
        self.script("old/bin/nvcc", "echo 'Cuda compilation tools, release 11.8, V11.8.89'")
        self.environment["CUDA_HOME"] = str(self.folder / "old")
        warning = self.only_problem(self.check(exit_code=0), "mixed-toolkit-versions")
        self.assertIn("CUDA_HOME gives CUDA 11.8.89", warning["message"])
        self.assertEqual(problems(self.check("--nvcc", self.nvcc, exit_code=0)), [])

    def test_a_host_compiler_that_is_too_new(self) -> None:
        newer = f'exec "{self.require("g++")}" -U__GNUC__ -D__GNUC__=99 "$@"'
        report = self.check("--host-compiler", self.script("new/g++", newer), exit_code=1)
        error = self.only_problem(report, "unsupported-host-compiler")
        self.assertIn("gcc 99.", error["message"])
        self.assertTrue(error["fixes"][0]["verified"])
        self.check("--", *error["fixes"][0]["code"].split(), exit_code=0)

    def test_a_host_compiler_that_is_missing(self) -> None:
        report = self.check("--", "-ccbin", "g++-0", exit_code=1)
        self.assertTrue(
            self.only_problem(report, "host-compiler-not-found")["fixes"][0]["verified"]
        )

    def test_an_architecture_that_the_toolkit_lacks(self) -> None:
        error = self.only_problem(self.check("--arch", "2.0", exit_code=1), "unsupported-gpu-arch")
        self.assertEqual(error["subject"], "sm_20")
        self.assertIn("sm_80", error["evidence"]["supported"])

    def test_flags_that_nvcc_refuses(self) -> None:
        report = self.check("--", "-fPIC", exit_code=1)
        self.only_problem(report, "host-flag-passed-to-nvcc")
        self.assertEqual(len(report["not_checked"]), 1)

    def test_wrong_usage(self) -> None:
        for option in ("--nvcc", "--host-compiler", "--arch", "--gpu", "--jobs"):
            result = self.doctor("check", option, "nonsense")
            self.assertEqual((result.returncode, result.stdout), (2, ""), option)
            self.assertIn("nonsense", result.stderr)


class DriverTest(ToolchainCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("driver.c", STAND_IN_DRIVER)
        built = self.execute("cc", "-shared", "-fPIC", "driver.c", "-o", "libcuda.so.1")
        self.assertEqual(built.returncode, 0, built.stderr)
        self.environment["LD_LIBRARY_PATH"] = str(self.folder)

    def test_each_answer_is_judged_afresh(self) -> None:
        self.environment.update(DRIVER_CUDA="10020", DRIVER_STATUS="0")
        report = self.check("--arch", "sm_86", gpu="auto", exit_code=1)
        self.assertIn("supports CUDA 10.2", self.only_problem(report, "driver-too-old")["message"])
        self.assertEqual(report["environment"]["gpus"], [{"name": "Stand-in", "arch": "sm_86"}])
        self.assertEqual(self.check("--arch", "sm_86", exit_code=0)["findings"], [])

        self.environment["DRIVER_STATUS"] = "803"
        report = self.check("--arch", "sm_86", gpu="auto", exit_code=1)
        self.only_problem(report, "driver-library-mismatch")

        self.environment["DRIVER_STATUS"] = "100"
        self.assertEqual(self.check("--arch", "sm_86", gpu="auto", exit_code=0)["findings"], [])
        report = self.check("--arch", "sm_86", gpu="require", exit_code=3)
        self.assertIn("no GPU is visible", report["not_checked"][0]["why"])

    def test_a_gpu_that_runs_nothing_is_never_clean(self) -> None:
        self.environment.update(DRIVER_CUDA="99000", DRIVER_STATUS="0")
        report = self.report("check", "--no-probes", "--gpu", "require")
        self.assertNotEqual(report["status"], "clean")
        self.assertIn("no program that was built runs", report["not_checked"][-1]["why"])


class FaultTest(ToolchainCase):
    def faulty_nvcc(self, fault: str) -> Path:
        """Answers questions as nvcc does, and meets `fault` when it is to build a program."""
        questions = "*--version*|*--list-gpu*|*-dryrun*"
        return self.script(
            "nvcc", f'case "$*" in {questions}) exec "{self.nvcc}" "$@";; esac\n{fault}'
        )

    def gap(self, *arguments: str | Path) -> str:
        report = self.check(*arguments, exit_code=3)
        self.assertEqual((report["status"], report["findings"]), ("incomplete", []))
        self.assertEqual(list(self.temporary.iterdir()), [])
        return str(report["not_checked"][0]["why"])

    def test_a_hang_is_killed_with_its_children(self) -> None:
        nvcc = self.script("nvcc", "sleep 600 & echo $! > child; wait")
        self.assertIn("time limit of 1 s", self.gap("--nvcc", nvcc, "--time-limit", "1"))
        self.assertFalse(is_running(int((self.folder / "child").read_text())))

    def test_a_crash_is_not_cached(self) -> None:
        nvcc = self.faulty_nvcc(f'[ -e mended ] && exec "{self.nvcc}" "$@"\nkill -SEGV $$')
        self.assertIn("signal 11", self.gap("--nvcc", nvcc))
        self.write("mended", "")
        self.check("--nvcc", nvcc, exit_code=0)

    def test_a_full_disk(self) -> None:
        nvcc = self.faulty_nvcc("echo 'a.o: No space left on device'; exit 1")
        self.assertIn("No space left", self.gap("--nvcc", nvcc))

    def test_a_compiler_that_writes_nothing(self) -> None:
        self.assertIn("nvcc", self.gap("--nvcc", self.faulty_nvcc("exit 0")))

    def test_a_flood_gives_a_short_report(self) -> None:
        nvcc = self.faulty_nvcc("yes 'a.cu(1): error: so much to say' | head -c 30000000; exit 1")
        result = self.doctor("check", "--no-probes", "--gpu", "off", "--nvcc", nvcc)
        self.assertEqual(result.returncode, 1)
        self.assertIn("so much to say", result.stdout)
        self.assertLess(len(result.stdout), 10_000)

    def test_no_temporary_folder(self) -> None:
        self.environment["TMPDIR"] = str(self.scratch / "missing")
        self.assertIn("temporary folder", self.gap())

    def test_interrupt(self) -> None:
        nvcc = self.faulty_nvcc(
            'touch "$TMPDIR/half"; sleep 600 & echo $! > new; mv new child; wait'
        )
        older = self.write("report.txt", "an older report")
        command: list[str | Path] = [DOCTOR, "check", "--no-probes", "--gpu", "off"]
        with subprocess.Popen(
            [*command, "--nvcc", nvcc, "--output", older],
            cwd=self.folder,
            env=self.environment,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            child = self.folder / "child"
            while not child.exists() and process.poll() is None:
                time.sleep(0.05)
            os.kill(process.pid, signal.SIGINT)
            self.assertIn("interrupted", process.communicate(timeout=30)[1])
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assertFalse(is_running(int(child.read_text())))
        self.assertEqual(list(self.temporary.iterdir()), [])
        self.assertEqual(older.read_text(), "an older report")
