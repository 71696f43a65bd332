"""Secrets in commands and logs stay out of reports, wherever they are quoted or cut."""

from __future__ import annotations

import json

from project_support import ProjectTest
from support import DoctorTest

SECRET = "Zq7vK2mXw9Lp4Rt8"
FAILURE = "nvcc fatal   : Unsupported gpu architecture 'compute_52'"


class FromCommands(ProjectTest):
    def test_a_macro_that_only_the_compiler_quotes(self) -> None:
        spellings = ["-DAPI_KEY=%", "-D API_KEY=%", "-Xcompiler -O1,-DAPI_KEY=%", ""]
        commands = []
        for number, flags in enumerate(map(str.split, spellings)):
            name = "API_KEY" if flags else "HF_TOKEN"
            self.write(f"{number}.cu", f"int key = {name};\n")
            words = [flag.replace("%", f"N{number}{SECRET}") for flag in flags]
            commands.append(["nvcc", *words, "-c", f"{number}.cu"])
        self.environment["NVCC_APPEND_FLAGS"] = f"-DHF_TOKEN=N3{SECRET}"
        self.write_database(*commands)
        gaps = self.check_project(exit_code=3)["not_checked"]
        self.assertEqual(['"<redacted>" is undefined' in gap["why"] for gap in gaps], [True] * 4)
        self.assertIn(SECRET, json.dumps(self.check_project("--no-redact")))


class FromLogs(DoctorTest):
    def explained(self, log: str) -> str:
        return json.dumps(self.report("explain", self.write("build.log", log)))

    def test_a_command_far_above_the_error_that_quotes_it(self) -> None:
        log = f"nvcc -DAPI_KEY={SECRET} -c k.cu\n" + "[1/9] Building\n" * 50000
        report = self.explained(log + f'k.cu(1): error: identifier "{SECRET}" is undefined\n')
        self.assertIn("<redacted>", report)
        self.assertNotIn(SECRET, report)

    def test_a_long_line_that_is_cut_at_either_end(self) -> None:
        private = f"https://bob:{SECRET}@a.example/x /gpfs/users/mkowalczyk/k.cu"
        lines = [f"{FAILURE} {'x' * padding} {private}" for padding in range(280, 330, 7)]
        for padding in (*range(75, 140, 7), *range(1940, 2050, 11)):
            lines.append(f"{'y ' * 300}{private} {'x' * padding} {FAILURE}")
        for line in lines:
            self.assertNotRegex(self.explained(line + "\n"), "Zq7|Rt8|mkow|czyk")
