"""What a command notices of `build`, and what `build` cannot see of it."""

from __future__ import annotations

import os
import pty
import shutil
import signal
import subprocess
import sys

from build_support import BuildTest, gaps
from support import DOCTOR

COUNTS_INTERRUPTS = """
import signal, sys, time
got = []
signal.signal(signal.SIGINT, lambda *_: got.append(1))
print("ready", sys.stdout.isatty(), flush=True)
while not got:
    time.sleep(0.01)
time.sleep(0.5)
print("interrupts:", len(got))
"""


class Process(BuildTest):
    def test_input_output_and_variables_are_the_commands_own(self) -> None:
        script = ("sh", "-c", "cat; env | sort; ls /proc/self/fd; echo err >&2")
        plain = self.execute(*script, stdin="typed\n")
        watched = self.doctor("build", "-o", "../report.txt", "--", *script, stdin="typed\n")
        self.assertEqual((watched.stdout, watched.stderr), (plain.stdout, plain.stderr))
        self.assertEqual(watched.returncode, 3)
        self.assertIn("compile nothing", (self.scratch / "report.txt").read_text())

    def test_wrong_usage(self) -> None:
        self.write("notes.json", '{"mine": 1}')
        for arguments, said in (
            ((), "needs a command"),
            (("make",), "goes after `--`"),
            (("--", "no-such-program"), "cannot start no-such-program"),
            (("--compile-commands", "notes.json", "--", "true"), "not a list of compile commands"),
        ):
            result = self.doctor("build", *arguments)
            self.assertEqual(result.returncode, 2)
            self.assertIn(said, result.stderr)

    def test_a_signal_reaches_every_process(self) -> None:
        inner = 'trap "echo inner; exit" TERM; echo ready; while :; do sleep 0.1; done'
        with self.start_build(f"trap 'echo outer' TERM; sh -c '{inner}'") as process:
            assert process.stdout
            self.assertEqual(process.stdout.readline(), "ready\n")
            process.terminate()
            self.assertRegex(process.stdout.read(), "(?s)inner.*outer.*interrupted")
        self.assertEqual(process.returncode, -signal.SIGTERM)

    def test_a_terminal_stays_one_and_sends_one_interrupt(self) -> None:
        child, terminal = pty.fork()
        if child == 0:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            command = [DOCTOR, "build", "--", sys.executable, "-c", COUNTS_INTERRUPTS]
            os.execve(DOCTOR, command, self.environment)
        with os.fdopen(terminal, "r+b", buffering=0) as screen:
            self.assertEqual(screen.readline(), b"ready True\r\n")
            screen.write(b"\x03")
            self.assertIn(b"interrupts: 1", screen.readline())
            self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), -signal.SIGINT)

    def test_the_job_server_of_a_make_around_it_works(self) -> None:
        # Each of the two jobs ends only if the other runs beside it.
        self.write("inner.mk", "all: a b\na:\n\ttimeout 20 cat pipe\nb:\n\techo met >pipe\n")
        self.write("Makefile", f"all:\n\t{DOCTOR} build -- $(MAKE) -f inner.mk\n")
        os.mkfifo(self.folder / "pipe")
        result = self.execute("make", "-s", "-j2")
        self.assertRegex(result.stdout, "^met\n")
        self.assertNotIn("jobserver", result.stderr)

    def test_what_a_daemon_compiles_is_not_checked(self) -> None:
        self.write_sources()
        for name in ("ask", "done"):
            os.mkfifo(self.scratch / name)
        serve = "cat ../ask; nvcc -c k.cu; echo >../done"
        with subprocess.Popen(["sh", "-c", serve], cwd=self.folder):
            script = "g++ -c main.cpp; : >../ask; cat ../done"
            report = self.build("sh", "-c", script, exit_code=3)
        self.assertIn("out of sight", gaps(report)["k.o"])

    def test_the_command_runs_where_it_cannot_be_traced(self) -> None:
        # Under another name it is traced itself, and a process can have only one tracer.
        inner = shutil.copy(DOCTOR, self.scratch / "inner")
        self.build(inner, "build", "--", "echo", "built", exit_code=3)
        self.assertRegex(self.output.stdout, r"(?s)^built\n.*ptrace")

    def test_a_program_with_a_leak_checker_runs(self) -> None:
        self.write("generate.c", "int main(void) { return 0; }\n")
        self.build("sh", "-c", "gcc -fsanitize=address generate.c && ./a.out", exit_code=3)
        self.assertEqual(self.output.stderr, "")

    def test_a_set_user_id_program_is_as_privileged_as_without_it(self) -> None:
        # Run by root, the test makes a program of one ordinary user's for another to start.
        program = shutil.copy(self.require("id"), self.folder)
        other: tuple[str, ...] = ()
        if os.geteuid() == 0:
            os.chown(program, 1234, 1234)
            other = ("setpriv", "--reuid=1235", "--regid=1235", "--clear-groups")
        os.chmod(program, 0o4755)
        self.scratch.chmod(0o755)
        doctor = shutil.copy(DOCTOR, self.scratch)
        plain = self.execute(*other, program, "-u")
        watched = self.execute(*other, doctor, "build", "--no-cache", "--", program, "-u")
        self.assertEqual(watched.stdout.splitlines()[0], plain.stdout.strip(), watched.stderr)
