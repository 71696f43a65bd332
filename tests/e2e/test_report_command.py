"""`cuda-doctor report`: opening, merging and comparing saved reports."""

from __future__ import annotations

import json
from pathlib import Path

from saved_reports import FORMATS, SavedReportTest, finding
from support import ROOT, Json

STORED = ROOT / "tests/report/version-1.json"


class Opening(SavedReportTest):
    def test_a_stored_report_keeps_opening(self) -> None:
        self.assertEqual(self.report("report", STORED), json.loads(STORED.read_bytes()))
        for name in FORMATS:
            self.assertIn("24 on the device", self.rendered(name, STORED))

    def test_a_stored_report_keeps_working_as_a_baseline(self) -> None:
        report = self.report("report", self.save("r.json", finding()), "--baseline", STORED)
        self.assertEqual((report["status"], report["summary"]), ("clean", {"silenced": 1}))

    def test_as_windows_saves_it(self) -> None:
        text = STORED.read_text().replace("\n", "\r\n")
        marked = self.write("é r.json", text.encode("utf-8-sig"))
        self.assertEqual(self.report("report", marked), self.report("report", STORED))
        self.assert_refused("UTF-16", "report", self.write("wide.json", text.encode("utf-16")))

    def test_bad_reports_are_refused_with_the_cause(self) -> None:
        for cause, text in (
            ("empty", ""),
            ("not JSON", STORED.read_text()[:300]),
            ("not a cuda-doctor report", "[]"),
            ("newer", '{"schema_version": 2, "findings": {}}'),
            ('"findings" is missing', '{"schema_version": 1}'),
            ("nests deeper", "[" * 100000),
        ):
            self.assert_refused(cause, "report", self.write("r.json", text))
        self.assert_refused("findings[1]", "report", self.save("r", finding(), finding(message=3)))
        self.assert_refused("fatal", "report", self.save("r", finding(severity="fatal")))
        self.assert_refused("lists nothing", "report", self.save("r", status="incomplete"))
        self.assert_refused("shard.index", "report", self.save("r", shard={"index": 3, "count": 2}))


class Merging(SavedReportTest):
    def shard(self, index: int, count: int = 3, project: str = "p") -> Path:
        return self.save(
            f"{project}-{index}-of-{count}.json",
            finding("Shared"),
            finding(f"Own{index}"),
            summary={"files": index},
            probes=[{"probe": "half-operators"}],
            shard={"index": index, "count": count, "project": project},
        )

    def test_shards_merge_alike_in_any_order_and_when_repeated(self) -> None:
        merged = self.report("report", *map(self.shard, (1, 2, 3)))
        self.assertEqual(merged, self.report("report", *map(self.shard, (3, 1, 2, 1))))
        subjects = [each["subject"] for each in merged["findings"]]
        self.assertEqual(subjects, ["Shared", "Own1", "Own2", "Own3"])
        self.assertEqual((merged["summary"]["files"], len(merged["probes"])), (6, 1))
        self.assertEqual(merged["not_checked"], [])
        self.assertNotIn("shard", merged)

    def test_a_missing_shard_is_never_clean(self) -> None:
        for present, missing in (((1, 3), "shard 2/3"), ((1,), "shards 2/3 to 3/3")):
            shards = map(self.shard, present)
            report = self.report("report", *shards, "--ignore", "layout-mismatch", exit_code=3)
            self.assertEqual([gap["what"] for gap in report["not_checked"]], [missing])

    def test_shards_of_different_splits_are_refused(self) -> None:
        self.assert_refused("different splits", "report", self.shard(1), self.shard(2, count=2))
        self.assert_refused("different projects", "report", self.shard(1), self.shard(2, 3, "q"))


class Comparing(SavedReportTest):
    def machine(self, version: str, compiled: bool, *findings: Json) -> Path:
        return self.save(
            f"{version}.json",
            finding("Both", severity="note"),
            *findings,
            environment={"os": "Debian", "toolkits": [{"version": version}]},
            probes=[{"probe": "half", "toolkit": version, "flags": ["-DX"], "compiled": compiled}],
        )

    def test_lists_only_what_differs(self) -> None:
        works, fails = self.machine("12.4", True), self.machine("13.0", False, finding("New"))
        report = self.report("report", "--diff", works, fails, exit_code=1)
        self.assert_valid(report)
        self.assertEqual(
            [tuple(row.values()) for row in report["differences"]],
            [
                ("toolkits[0].version", "12.4", "13.0"),
                ("probe half (-DX).compiled", "true", "false"),
                ("layout-mismatch New", None, "error"),
            ],
        )
        self.assertRegex(self.rendered("text", "--diff", works, fails), r"version +12\.4 +13\.0")
        self.assertEqual(self.rendered("text", "--diff", fails, fails), "No differences.\n")
        self.assert_refused("two reports", "report", "--diff", works)


class Publishing(SavedReportTest):
    def test_private_words_are_gone_from_every_field_and_format(self) -> None:
        self.environment.update(HOME="/srv/people/zq", USER="zquentin", HOSTNAME="gpubox7.example")
        words = ["-I/srv/people/zq/inc", "/scratch/zquentin", "gpubox7", "-DAPI_KEY=open sesame"]
        serial = "GPU-01234567-89ab-cdef-0123-456789abcdef"
        path = self.save(
            "r.json",
            finding(evidence={"flags": words}, reproduce=["nvcc", *words], details=words),
            environment={"gpus": [{"name": serial, "serial": "1320221"}]},
            probes=[{"flags": words}],
            binaries={"/srv/people/zq/lib.so": words},
        )
        private = ["people/zq", "zquentin", "gpubox7", "sesame", "89ab", "1320221"]
        for name in FORMATS[1:]:
            self.assertNotRegex(self.rendered(name, path), "|".join(private))
        self.assertIn('nvcc -I"$HOME"/inc', self.rendered("markdown", path))
        for word in private:
            self.assertIn(word, self.rendered("json", path, "--no-redact"))


class RealOutput(SavedReportTest):
    def test_follows_the_schema_and_survives_a_round_trip(self) -> None:
        self.require("nvcc")
        log = self.write("log", "nvcc fatal   : Unsupported gpu architecture 'compute_20'\n")
        source = ROOT / "examples/particles/main.cu"
        self.assertEqual(self.execute("nvcc", "-c", source, "-o", "main.o").returncode, 0)
        for report in (
            self.report("explain", log, exit_code=1),
            self.report("inspect", "main.o", "--for", "sm_50", exit_code=1),
            self.report("check", source, "--gpu", "off", exit_code=1),
        ):
            self.assert_valid(report)
            self.assertEqual(self.report("report", self.write("r", json.dumps(report))), report)

    def test_the_sample_follows_the_schema(self) -> None:
        self.assert_valid(json.loads((ROOT / "reports/sample.json").read_bytes()))
