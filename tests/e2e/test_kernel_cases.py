"""The cases in tests/cases/kernels: whole programs with one fault each, or with none.

To try other toolkits as well, list their nvcc programs in CUDA_DOCTOR_TEST_NVCCS, between colons.
"""

from __future__ import annotations

import os
from pathlib import Path

from project_support import ProjectTest
from support import ROOT, Json, problems

CASES = ROOT / "tests" / "cases" / "kernels"


class KernelCases(ProjectTest):
    def test_each_case(self) -> None:
        others = [path for path in os.environ.get("CUDA_DOCTOR_TEST_NVCCS", "").split(":") if path]
        for source in sorted(path.parent for path in CASES.glob("*/case.json")):
            for nvcc in others or [self.nvcc]:
                with self.subTest(case=source.name, nvcc=nvcc):
                    case = self.prepare_case(source)
                    report = self.check_project("--no-cache", "--nvcc", nvcc)
                    self.assertEqual(report["not_checked"], [])
                    found = [f for f in problems(report) if f["rule"] not in case.get("allow", [])]
                    self.assertEqual(
                        [finding["rule"] for finding in found],
                        [wanted["rule"] for wanted in case["expect"]],
                    )
                    for wanted, finding in zip(case["expect"], found):
                        self.assertIn(wanted.get("subject", ""), finding["subject"])
                        self.assertTrue(finding["fixes"])
