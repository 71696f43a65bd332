"""Each example in docs/configuration.md does what the page says."""

from __future__ import annotations

import json
import re
import unittest

from project_support import DIFFERING, KERNEL, ONLY_SOURCES, ProjectTest
from support import DOCTOR, ROOT, Json

PAGE = (ROOT / "docs/configuration.md").read_text(encoding="utf-8")
# Each block of code, by its heading.
EXAMPLES: list[tuple[str, str]] = [
    (section.partition("\n")[0], code)
    for section in PAGE.split("\n## ")
    for code in re.findall(r"(?ms)^```\w*\n(.*?)^```", section)
]
RULE = "A rule, everywhere"
COMMENT = "A rule, for one type"
BASELINE = "Everything known today"
FILE = ".cuda-doctor.toml"


class Page(unittest.TestCase):
    def test_no_example_is_left_out(self) -> None:
        self.assertEqual([heading for heading, _ in EXAMPLES], [RULE, COMMENT, BASELINE, FILE])


class Examples(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("params.h", DIFFERING)
        self.write("a.cu", KERNEL)
        self.write_database([self.nvcc, "-c", "a.cu"])
        (self.folder / "build").mkdir()
        (self.folder / "compile_commands.json").rename(self.folder / "build/compile_commands.json")

    def shell(self, script: str) -> tuple[int, str]:
        """Runs lines of the page as they stand, but for the probes, which only take time."""
        doctor = f'cuda-doctor() {{ "$0" "$@" {" ".join(ONLY_SOURCES)} --format json; }}\n'
        result = self.execute("bash", "-c", doctor + script, DOCTOR)
        self.assertNotRegex(result.stderr, "error|No such file")
        return result.returncode, result.stdout

    def outcome(self, script: str = "cuda-doctor check -p build") -> tuple[int, list[str]]:
        """The exit code, and what silenced each finding."""
        code, output = self.shell(script)
        report: Json = json.loads(output)
        return code, [each["silenced_by"] for each in report.get("silenced", [])]

    def test_ignoring_a_rule(self) -> None:
        example = dict(EXAMPLES)[RULE]
        self.assertEqual(self.outcome(example), (1, []))
        self.assertEqual(self.outcome(example.strip() + ",layout-mismatch"), (0, ["ignore"]))

    def test_the_comment(self) -> None:
        self.write("params.h", DIFFERING.replace("struct Params {\n", dict(EXAMPLES)[COMMENT]))
        self.assertEqual(self.outcome(), (0, ["comment"]))

    def test_the_baseline_and_the_file_that_names_it(self) -> None:
        example = dict(EXAMPLES)[BASELINE]
        self.assertEqual(self.outcome(example), (0, ["baseline"]))
        self.write(FILE, dict(EXAMPLES)[FILE])
        self.assertEqual(self.outcome(), (0, ["baseline"]))
        self.write("params.h", "\n" + DIFFERING + DIFFERING.replace("Params", "Later"))
        self.write("a.cu", KERNEL + "__global__ void later(Later l, int* out) { *out = l.last; }\n")
        self.assertEqual(self.outcome(), (1, ["baseline"]))
        self.assertEqual(self.outcome(example), (0, ["baseline", "baseline"]))
