"""--output and --save replace earlier reports, and never an input."""

from __future__ import annotations

from pathlib import Path

from project_support import AGREEING, KERNEL, ONLY_SOURCES, ProjectTest
from saved_reports import FORMATS, SavedReportTest, finding
from support import DOCTOR, DoctorTest


def assert_kept(test: DoctorTest, file: Path, *arguments: str | Path) -> None:
    before = file.read_bytes()
    result = test.doctor(*arguments)
    test.assertEqual(result.returncode, 2, arguments)
    test.assertIn("would overwrite", result.stderr)
    test.assertEqual(file.read_bytes(), before)


class InputsOfCheck(ProjectTest):
    def test_none_is_overwritten_whatever_it_is_called(self) -> None:
        inputs = [
            self.write("params.h", AGREEING),
            self.write("empty.h", ""),
            self.write("table.txt", "int table;\n"),
            self.write("flags.json", "-DX\n"),
            self.write("k.cu", '#include "empty.h"\n#include "table.txt"\n' + KERNEL),
            self.write(".cuda-doctor.toml", ""),
            self.folder / "compile_commands.json",
        ]
        self.write_database("nvcc --options-file flags.json -c k.cu")
        self.check_project(exit_code=0)  # the runs below are answered by the cache
        check = ("check", "-p", ".", *ONLY_SOURCES)
        for file in inputs:
            assert_kept(self, file, *check, "--output", file.name)
        (self.folder / "soft.json").symlink_to("params.h")
        (self.folder / "hard.json").hardlink_to(inputs[0])
        for link in ("soft.json", "hard.json"):
            assert_kept(self, inputs[0], *check, "--save", link)


class OtherFiles(SavedReportTest):
    def test_inputs_of_the_other_commands(self) -> None:
        library = self.write("dist/libops.so", Path("/bin/true").read_bytes())
        for file in (library, self.write("dist/sub/info.json", "{}")):
            assert_kept(self, file, "inspect", "dist", "--output", file)
        baseline, report = self.save("baseline.json"), self.save("r.json")
        options = ("--baseline", baseline, "--save", f"text={baseline}")
        assert_kept(self, baseline, "report", report, *options)
        log = self.write("log.txt", "precious")
        result = self.execute("sh", "-c", '"$0" explain - -o log.txt <log.txt', DOCTOR)
        self.assertEqual((result.returncode, log.read_text()), (2, "precious"))

    def test_an_earlier_report_of_any_format_and_verdict_is_replaced(self) -> None:
        gap = {"what": "a.cu", "why": "it does not compile"}
        reports = (
            self.save("clean.json"),
            self.save("error.json", finding()),
            self.save("warning.json", finding(severity="warning")),
            self.save("gap.json", not_checked=[gap]),
            self.save("unknown.json", not_checked=[gap], command="explain"),
        )
        saves = [f"--save={name}={name}" for name in FORMATS]
        names = [str(report) for report in reports]
        for arguments in [[name] for name in names] + [["--diff", *names[:2]], names[:1]]:
            result = self.doctor("report", *arguments, *saves)
            self.assertNotEqual(result.returncode, 2, result.stderr)
        self.assertEqual((self.folder / "json").read_text(), self.rendered("json", reports[0]))

    def test_placeholders_baselines_and_streams_can_be_written(self) -> None:
        report, baseline = self.save("r.json", finding()), self.save("baseline.json")
        for file in (self.write("tmp.x1", ""), self.write("old.json", "stale"), baseline):
            options = ("--baseline", baseline, "--format", "json", "--output", file)
            self.assertEqual(self.doctor("report", report, *options).returncode, 1)
            self.assertIn("sim::Params", file.read_text())
        log = self.write("job.log", "earlier\n")
        self.execute("sh", "-c", '"$0" report r.json -o /dev/stderr 2>>job.log', DOCTOR)
        self.assertRegex(log.read_text(), "^earlier\nFailed")
