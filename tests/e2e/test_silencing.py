"""--ignore, comments in the source, baselines and .cuda-doctor.toml."""

from __future__ import annotations

from pathlib import Path

from saved_reports import SavedReportTest, finding
from support import Json

IGNORE = "// cuda-doctor: ignore layout-mismatch"


def at(line: int, subject: str = "sim::Params", file: str = "src/params.h") -> Json:
    return finding(subject, location={"file": file, "line": line})


class Silencing(SavedReportTest):
    def left(self, *arguments: str | Path) -> list[tuple[str, int]]:
        findings = self.report("report", *arguments)["findings"]
        return [(each["subject"], each["location"]["line"]) for each in findings]

    def test_ignored_findings_are_counted(self) -> None:
        path = self.save("r.json", finding(), finding("gcc", rule="rdc-missing", severity="note"))
        report = self.report("report", "--ignore", "layout-mismatch", path, exit_code=0)
        self.assert_valid(report)
        self.assertEqual((report["summary"]["silenced"], len(report["findings"])), (1, 1))
        self.assertIn("1 silenced", self.rendered("text", path, "--ignore", "layout-mismatch"))
        self.assert_refused('mean "layout-mismatch"', "report", path, "--ignore", "layout-mismach")

    def test_a_comment_covers_one_rule_for_one_type(self) -> None:
        for source, line, silenced in (
            (f"struct Params {{  {IGNORE} never copied\n", 1, True),
            (f"\ufeff{IGNORE}\r\n// Why.\r\ntemplate <class T>\r\nstruct Params {{\r\n", 4, True),
            ("/* cuda-doctor: ignore rdc-missing, layout-mismatch */\nstruct Params {\n", 2, True),
            (f"{IGNORE}\nstruct Params {{\n  void f() {{\n  }}\n  long double x;\n", 5, True),
            ("// cuda-doctor: ignore rdc-missing\nstruct Params {\n", 2, False),
            (f"struct Other {{}};  {IGNORE}\nstruct Params {{\n", 2, False),
            (f"{IGNORE}\nstruct Other {{}};\nstruct Params {{\n", 3, False),
            (f"{IGNORE}\nstruct Params {{}};\nnamespace sim {{\nstruct Params {{\n", 4, False),
        ):
            self.write("src/params.h", source)
            self.assertEqual(not self.left(self.save("r.json", at(line))), silenced, source)

    def test_a_comment_is_found_behind_a_redacted_path(self) -> None:
        self.environment["HOME"] = str(self.folder)
        self.write("params.h", f"struct Params {{  {IGNORE}\n")
        self.assertEqual(self.left(self.save("r.json", at(1, file="~/params.h"))), [])

    def test_a_misspelt_comment_is_an_error(self) -> None:
        path = self.save("r.json", at(2))
        self.write("src/params.h", "// cuda-doctor: ignore layout-mismach\nstruct Params {\n")
        self.assert_refused('params.h:1: unknown rule "layout-mismach"; did you', "report", path)
        self.write("src/params.h", "// cuda-doctor: ignroe layout-mismatch\nstruct Params {\n")
        self.assert_refused("cuda-doctor: ignore RULE", "report", path)

    def test_a_baseline_lets_only_new_findings_through(self) -> None:
        old = (at(2), at(5, "lambda at /a/k.cu:5"), finding("Worse", severity="note"))
        baseline = self.save("baseline.json", *old)
        moved = at(7, file="/other/checkout/src/params.h")
        new = self.save("r.json", moved, at(9, "lambda at k.cu:9"), at(2, "Worse"), at(3, "New"))
        self.assertEqual(self.left(new, "--baseline", baseline), [("Worse", 2), ("New", 3)])
        twins = self.save("r.json", at(30), at(2))
        self.assertEqual(self.left(twins, "--baseline", baseline), [("sim::Params", 30)])

    def test_a_run_under_a_baseline_serves_as_the_next_baseline(self) -> None:
        path = self.save("r.json", finding())
        self.doctor("report", path, "--baseline", path, "--output", "next.json")
        self.assertEqual(self.left(path, "--baseline", "next.json"), [])

    def test_the_configuration_is_found_from_below(self) -> None:
        self.save("ci/known.json", at(1, "Old"))
        warning = finding(severity="warning")
        path = self.save("src/r.json", at(1, "Old"), finding(rule="rdc-missing"), warning)
        settings = 'ignore = ["rdc-missing"]\r\nbaseline = "ci/known.json"\r\nfail-on = "warning"'
        self.write(".cuda-doctor.toml", settings.encode("utf-8-sig"))
        self.folder = path.parent
        self.assertEqual(self.report("report", path, exit_code=1)["summary"], {"silenced": 2})
        self.report("report", path, "--fail-on", "error", exit_code=0)
        self.assertEqual(len(self.left(path, "--no-config")), 3)

    def test_a_wrong_configuration_is_an_error(self) -> None:
        for cause, settings in (
            ('.cuda-doctor.toml:2: unknown key "ignor"; did you mean "ignore"', "\nignor = []"),
            ('did you mean "fail-on"', 'fail_on = "note"'),
            ('did you mean "warning"', 'fail-on = "warnings"'),
            ('did you mean "rdc-missing"', 'ignore = ["rdc-mising"]'),
            ("takes a list", 'ignore = "rdc-missing"'),
            ("gone.json does not exist", 'baseline = "gone.json"'),
            (".cuda-doctor.toml:1", "ignore = [rdc"),
        ):
            self.write(".cuda-doctor.toml", settings)
            self.assert_refused(cause, "report", self.save("r.json"))
