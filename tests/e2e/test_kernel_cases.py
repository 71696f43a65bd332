"""The cases in tests/cases/kernels: whole programs with one fault each, or with none.

To try other toolkits as well, list their nvcc programs in CUDA_DOCTOR_TEST_NVCCS, between colons.
"""

from __future__ import annotations

import os

from project_support import ProjectTest
from support import ROOT

CASES = ROOT / "tests" / "cases" / "kernels"


class KernelCases(ProjectTest):
    def test_each_case(self) -> None:
        others = [path for path in os.environ.get("CUDA_DOCTOR_TEST_NVCCS", "").split(":") if path]
        for source in sorted(path.parent for path in CASES.glob("*/case.json")):
            for nvcc in others or [self.nvcc]:
                with self.subTest(case=source.name, nvcc=nvcc):
                    self.assert_case(source, "--nvcc", nvcc)
