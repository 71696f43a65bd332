"""Reports as `cuda-doctor report` reads them, and the schema that holds real ones."""

from __future__ import annotations

import importlib
import importlib.util
import json
from pathlib import Path
from types import ModuleType
from typing import Any

from support import ROOT, DoctorTest, Json

FORMATS = ("text", "json", "markdown", "sarif", "junit", "github")


def finding(subject: str = "sim::Params", **fields: Any) -> Json:
    return {
        "rule": "layout-mismatch",
        "severity": "error",
        "subject": subject,
        "message": f"{subject} is 8 bytes on the host and 24 on the device",
        "location": {"file": "src/params.h", "line": 2},
        "evidence": {},
        "fixes": [{"summary": "Declare it once", "verified": True}],
        **fields,
    }


class SavedReportTest(DoctorTest):
    def save(self, name: str, *findings: Json, **fields: Any) -> Path:
        report = {"schema_version": 1, "command": "check", "findings": findings, **fields}
        return self.write(name, json.dumps(report))

    def rendered(self, format_name: str, *arguments: str | Path) -> str:
        result = self.doctor("report", "--format", format_name, *arguments)
        self.assertIn(result.returncode, (0, 1, 3), result.stderr)
        return result.stdout

    def assert_refused(self, cause: str, *arguments: str | Path) -> None:
        result = self.doctor(*arguments)
        self.assertEqual((result.returncode, result.stdout), (2, ""), result.stderr)
        self.assertIn(cause, result.stderr)

    def require_module(self, name: str) -> ModuleType:
        if importlib.util.find_spec(name) is None:
            self.lacks(f"the Python module {name}")
        return importlib.import_module(name)

    def assert_valid(self, value: Json, schema: Path = ROOT / "reports/report.schema.json") -> None:
        self.require_module("jsonschema").validate(value, json.loads(schema.read_bytes()))
