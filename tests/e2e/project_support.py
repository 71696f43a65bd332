"""What the tests of `check` on sources and projects share."""

from __future__ import annotations

import json
import re
import shutil
from pathlib import Path

from support import DoctorTest, Json, problems

ONLY_SOURCES = ("--no-probes", "--gpu", "off")
SOURCE_SUFFIXES = (".cu", ".cpp", ".c")

KERNEL = '#include "params.h"\n__global__ void use(Params p, int* out) { *out = p.last; }\n'
AGREEING = (
    "struct Params {\n  char first;\n#ifdef __CUDA_ARCX__\n  int more;\n#endif\n  int last;\n};\n"
)
DIFFERING = AGREEING.replace("ARCX", "ARCH")  # of the same length


def verdicts(report: Json) -> list[tuple[str, str]]:
    return [(finding["rule"], finding["subject"]) for finding in problems(report)]


class ProjectTest(DoctorTest):
    def setUp(self) -> None:
        super().setUp()
        self.nvcc = self.require("nvcc")

    def write_database(self, *commands: str | list[str]) -> None:
        """Each command is a list of words, or words between spaces."""
        entries = []
        for command in commands:
            words = command.split() if isinstance(command, str) else command
            source = next(word for word in words if word.endswith(SOURCE_SUFFIXES))
            entries.append({"directory": str(self.folder), "file": source, "arguments": words})
        self.write("compile_commands.json", json.dumps(entries))

    def prepare_case(self, source: Path) -> Json:
        """Sets up a folder of tests/cases, and returns its case.json."""
        shutil.rmtree(self.folder)
        shutil.copytree(source, self.folder)
        shutil.copy(source.parent / "check.h", self.folder)
        case: Json = json.loads((source / "case.json").read_text())
        self.write_database(*case["commands"])
        return case

    def assert_case(self, source: Path, *arguments: str) -> Json:
        """The case gives the findings that it expects, each with a fix, and no others."""
        case = self.prepare_case(source)
        report = self.check_project("--no-cache", *arguments)
        self.assertEqual(report["not_checked"], [])
        found = [f for f in problems(report) if f["rule"] not in case.get("allow", [])]
        self.assertEqual([f["rule"] for f in found], [wanted["rule"] for wanted in case["expect"]])
        for wanted, finding in zip(case["expect"], found):
            self.assertIn(wanted.get("subject", wanted.get("type", "")), finding["subject"])
            self.assertTrue(finding["fixes"])
        return report

    def check_project(self, *arguments: str | Path, exit_code: int | None = None) -> Json:
        return self.report("check", "-p", ".", *ONLY_SOURCES, *arguments, exit_code=exit_code)

    def check_source(self, source: str, *flags: str, exit_code: int | None = None) -> Json:
        self.write("case.cu", source)
        return self.report("check", "case.cu", *ONLY_SOURCES, "--", *flags, exit_code=exit_code)

    def assert_as_commented(self, name: str, report: Json) -> None:
        """The file's comments name the findings of their lines."""
        wanted = {
            number: match
            for number, line in enumerate((self.folder / name).read_text().splitlines(), 1)
            if (match := re.search(r"; +// ([a-z-]+): (.*)", line))
        }
        found = sorted(problems(report), key=lambda finding: int(finding["location"]["line"]))
        self.assertEqual(report["not_checked"], [])
        self.assertEqual(
            [(finding["location"]["line"], finding["rule"]) for finding in found],
            [(number, match[1]) for number, match in wanted.items()],
        )
        for finding, match in zip(found, wanted.values()):
            self.assertIn(match[2], finding["message"])

    def write_script(self, name: str, body: str) -> Path:
        script = self.write(name, f"#!/bin/sh\n{body}\n")
        script.chmod(0o755)
        return script
