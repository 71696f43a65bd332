"""Every format: its exit codes, its escaping, and where it is written."""

from __future__ import annotations

import json
import os
import pty
import re
import subprocess
from urllib.parse import unquote
from xml.etree import ElementTree

from saved_reports import FORMATS, SavedReportTest, finding
from support import DOCTOR, ROOT, Json

AWKWARD = 'Box<a|b, `c`>::d & "e" 100%0A @someone </details>\n::error::```]]>'
AWKWARD_FILE = "src/a, b:c é%.cu"
GAP = {"what": "src/b.cu", "why": "it does not compile"}


def awkward_finding(text: str = AWKWARD) -> Json:
    return finding(
        text,
        location={"file": AWKWARD_FILE, "line": 3},
        details=[text],
        fixes=[{"summary": text, "code": text}],
        reproduce=["nvcc", text],
        probe_source=text,
    )


class Formats(SavedReportTest):
    def test_exit_codes_are_the_same_in_every_format(self) -> None:
        warning = self.save("warning.json", finding(severity="warning"))
        gap = self.save("gap.json", finding(severity="note"), not_checked=[GAP])
        error = self.save("error.json", finding())
        for path, fail_on, code, status in (
            (warning, "error", 0, "clean"),
            (warning, "warning", 1, "findings"),
            (error, "error", 1, "findings"),
            (error, "never", 0, "clean"),
            (gap, "never", 3, "incomplete"),
            (gap, "note", 1, "findings"),
        ):
            self.assertEqual(self.report("report", path, "--fail-on", fail_on)["status"], status)
            for name in FORMATS:
                result = self.doctor("report", path, "--format", name, "--fail-on", fail_on)
                self.assertEqual(result.returncode, code, (path, name, fail_on))
                self.assertEqual(GAP["why"] in result.stdout, path == gap, name)

    def test_text_shows_verdict_excerpt_and_fix(self) -> None:
        self.write("src/params.h", "#pragma once\r\nstruct Params {\r\n")
        findings = (finding("Hazard", severity="note", details=["long"]), finding(details=["a b"]))
        path = self.save("r.json", *findings, summary={"files": 1, "kernels": 12})
        self.assertEqual(
            self.rendered("text", path).splitlines()[:12],
            [
                "Failed: 1 error, 1 note. Checked 1 file, 12 kernels.",
                "",
                "error[layout-mismatch]: sim::Params is 8 bytes on the host and 24 on the device",
                "  --> src/params.h:2",
                "   |",
                " 2 | struct Params {",
                "   |        ^^^^^^",
                "   |",
                "   | a b",
                "   |",
                "   = fix (verified): Declare it once",
                "",
            ],
        )
        self.assertNotIn("long", self.rendered("text", path))
        self.assertIn("| long", self.rendered("text", path, "--verbose"))

    def test_a_check_says_what_it_did_in_ten_lines(self) -> None:
        probes = [finding(f"P{i}", severity="note", probe_source="x") for i in range(12)]
        own = [finding(f"Own{i}", severity="note") for i in range(9)]
        fields = {
            "summary": {"files": 2},
            "environment": {"os": "Debian", "toolkits": [{"version": "13.0", "checked": True}]},
            "tables": [{"title": "Matrix", "rows": [["ok"]]}],
        }
        clean = self.save("clean.json", *probes, *own, **fields)
        failed = self.save("failed.json", finding(), *probes, **fields)
        text = self.rendered("text", clean)
        self.assertEqual(len(text.splitlines()), 10)
        for said in ("2 files", "CUDA 13.0", "Not examined", "Own4 is", "4 more", "12 notes"):
            self.assertIn(said, text)
        for path in (clean, failed):
            for detail in ("P11 is", "Matrix", "Debian"):
                self.assertNotIn(detail, self.rendered("text", path))
                self.assertIn(detail, self.rendered("text", path, "-v"))
        self.assertIn("P11 is", self.rendered("text", clean, "--fail-on", "note"))

    def test_colour_is_for_terminals_that_want_it(self) -> None:
        path = self.save("r.json", finding())
        for no_color, coloured in (("", True), ("1", False)):
            screen, terminal = pty.openpty()
            environment = {**self.environment, "TERM": "xterm", "NO_COLOR": no_color}
            subprocess.run([DOCTOR, "report", path], stdout=terminal, env=environment, check=False)
            self.assertEqual(b"\x1b[" in os.read(screen, 4096), coloured)
            os.close(screen)
            os.close(terminal)

    def test_no_control_character_gets_through(self) -> None:
        text = "a\x1b]0;title\x07\r\x9b\x7f\u202e\x00z"
        table = {"title": text, "header": [text], "rows": [[text, text]], "legend": text}
        path = self.save(
            "r.json",
            awkward_finding(text),
            not_checked=[{"what": text, "why": text}],
            environment={text: text},
            summary={text: 1},
            tables=[table],
        )
        outputs = [self.rendered(name, path) for name in FORMATS]
        outputs += [self.doctor("report", "no\x1b[2J.json").stderr, self.doctor("\x1b[2J").stderr]
        for output in outputs:
            self.assertNotRegex(output, "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
        self.assertEqual(self.report("report", path)["findings"][0]["subject"], text)

    def test_github_annotation_is_one_line(self) -> None:
        path = self.save("r.json", awkward_finding())
        annotation, verdict = self.rendered("github", path).splitlines()
        properties, message = annotation.removeprefix("::error ").split("::", 1)
        self.assertEqual(properties, "file=src/a%2C b%3Ac é%25.cu,line=3,title=layout-mismatch")
        self.assertTrue(unquote(message).startswith(AWKWARD))
        self.assertEqual(verdict, "cuda-doctor: Failed: 1 error.")

    def test_junit_keeps_text_and_counts(self) -> None:
        path = self.save("r.json", awkward_finding(), finding(severity="note"), not_checked=[GAP])
        suite = ElementTree.fromstring(self.rendered("junit", path))[0]
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors")], list("311"))
        (failure,) = suite.iter("failure")
        self.assertEqual(failure.get("message"), awkward_finding()["message"])
        clean = ElementTree.fromstring(self.rendered("junit", self.save("clean.json")))
        self.assertEqual(len(list(clean.iter("testcase"))), 1)

    def test_junit_has_what_gitlab_reads(self) -> None:
        path = self.save("r.json", finding(), finding(message="other"), not_checked=[GAP, GAP])
        suite = ElementTree.fromstring(self.rendered("junit", path))
        names = {(case.get("classname"), case.get("name")) for case in suite.iter("testcase")}
        self.assertEqual(len(names), 4)
        self.assertEqual([error.text for error in suite.iter("error")], [GAP["why"]] * 2)

    def test_markdown_keeps_text_inside_code(self) -> None:
        path = self.save("r.json", awkward_finding(), environment={"os": "a|b"})
        markdown = self.rendered("markdown", path)
        self.assertIn("| os | `a\\|b` |", markdown)
        outside = re.sub(r"(?ms)^(`{3,})\w*$.*?^\1$", "", markdown)
        outside = re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", outside)
        for markup in ("Box<", "@someone", "::", "`"):
            self.assertNotIn(markup, outside)
        self.assertEqual((outside.count("<details>"), outside.count("</details>")), (2, 2))

    def test_markdown_fits_an_issue(self) -> None:
        many = [finding(f"T{i}", details=["x" * 90] * 200) for i in range(600)]
        markdown = self.rendered("markdown", self.save("r.json", *many, not_checked=[GAP] * 900))
        self.assertLess(len(markdown), 65536)
        self.assertIn("of 600 findings shown", markdown)
        self.assertEqual(markdown.count("<details>"), markdown.count("</details>"))

    def sarif(self, *findings: Json) -> Json:
        log: Json = json.loads(self.rendered("sarif", self.save("r", *findings, not_checked=[GAP])))
        return log

    def test_sarif_has_what_code_scanning_needs(self) -> None:
        self.write(".git/HEAD", "")
        self.write("CMakeLists.txt", "")
        source = str(self.write(AWKWARD_FILE, ""))
        toolchain = finding("gcc", rule="unsupported-host-compiler")
        del toolchain["location"]
        self.folder = self.folder / "src"
        twins = [finding(location={"file": source, "line": line}) for line in (3, 9)]
        (run,) = self.sarif(*twins, toolchain)["runs"]
        places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
        self.assertEqual(
            [(place["artifactLocation"]["uri"], place["region"]["startLine"]) for place in places],
            [("src/a%2C%20b%3Ac%20%C3%A9%25.cu", n) for n in (3, 9)] + [("CMakeLists.txt", 1)],
        )
        for result in run["results"]:
            rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
            self.assertEqual(rule["id"], result["ruleId"])
            for field in ("shortDescription", "fullDescription", "help"):
                self.assertTrue(rule[field]["text"])
        (invocation,) = run["invocations"]
        self.assertTrue(invocation["executionSuccessful"])
        self.assertEqual(invocation["toolExecutionNotifications"][0]["level"], "error")
        prints = [result["partialFingerprints"] for result in run["results"]]
        self.assertEqual(len({str(each) for each in prints}), 3)
        moved = self.sarif(finding(location={"file": source, "line": 40}))
        self.assertEqual(moved["runs"][0]["results"][0]["partialFingerprints"], prints[0])

    def test_sarif_follows_the_standard(self) -> None:
        schema = ROOT / "tests/e2e/sarif_subset.schema.json"
        self.assert_valid(self.sarif(awkward_finding(), finding(rule="of-a-later-release")), schema)


class Destinations(SavedReportTest):
    def test_one_run_shows_text_and_saves_files(self) -> None:
        path = self.save("r.json", finding())
        result = self.doctor("report", "--save", "out.json", "--save", "junit=results", path)
        self.assertTrue(result.stdout.startswith("Failed: 1 error."))
        self.assertEqual((self.folder / "out.json").read_text(), self.rendered("json", path))
        self.assertEqual((self.folder / "results").read_text(), self.rendered("junit", path))
        self.assertEqual(self.doctor("report", path, "--output", "out.md").stdout, "")
        self.assertEqual((self.folder / "out.md").read_text(), self.rendered("markdown", path))

    def test_a_failed_write_keeps_the_older_file(self) -> None:
        path = self.save("r.json", *[finding(f"T{i}") for i in range(100)])
        old = self.write("out/old.json", "older")
        limited = 'ulimit -f 1; exec "$@"'
        result = self.execute("sh", "-c", limited, "sh", DOCTOR, "report", path, "--output", old)
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assert_refused("missing.json", "report", "missing.json", "--output", old)
        self.assertEqual([file.read_text() for file in old.parent.iterdir()], ["older"])

    def test_a_full_standard_output_is_an_error(self) -> None:
        result = self.execute("sh", "-c", '"$@" >/dev/full', "sh", DOCTOR, "report", self.save("r"))
        self.assertEqual(result.returncode, 2)
        self.assertIn("standard output", result.stderr)

    def test_wrong_destinations_are_refused(self) -> None:
        log = self.write("build.log", "precious")
        self.assert_refused("is an input", "explain", log, "--output", "./build.log")
        self.assert_refused("No such file", "explain", log, "--output", "nowhere/r.json")
        self.assert_refused("is a folder", "explain", log, "--output", ".")
        self.assert_refused("FORMAT=FILE", "explain", log, "--save", "r.doc")
        self.assert_refused('did you mean "--format"', "explain", log, "--fromat=json")
        self.assertEqual(log.read_text(), "precious")
