"""The layout engine on seeded random types."""

from __future__ import annotations

import re
import shutil
from unittest import TestCase

import random_types
from project_support import ONLY_SOURCES, ProjectTest
from support import Json, problems


def layouts(report: Json) -> dict[str, object]:
    return {
        f["subject"]: (f["evidence"]["host"], f["evidence"]["device"]) for f in problems(report)
    }


class RandomTypes(ProjectTest):
    def test_measuring_only_doubtful_types_misses_nothing(self) -> None:
        batch = random_types.families(seed=1, count=150, exotic=False)
        fast = self.check_source(random_types.kernel_source(batch), exit_code=1)
        plain = self.report("check", "case.cu", *ONLY_SOURCES, "--plain-nvcc", exit_code=1)
        self.assertEqual(fast["not_checked"], [])
        self.assertEqual(fast["summary"]["types"], len(random_types.with_data(batch)))
        self.assertEqual(layouts(fast), layouts(plain))

    def test_types_that_nothing_can_name_get_their_twins_verdict_or_none(self) -> None:
        batch = random_types.families(seed=2, count=100, exotic=False)
        types = random_types.with_data(batch)
        named = self.check_source(random_types.kernel_source(batch), exit_code=1)
        differing = {finding["subject"] for finding in problems(named)}

        # Each type becomes a template, instantiated with a closure, which has no name.
        text = re.sub(r"(?<![\w])(T\d+)\b(?!\(\))", r"\1<F>", random_types.definitions(batch))
        text = re.sub(r"struct (\S+ )?(T\d+)<F>", r"template <class F> struct \1\2", text)
        text += "template <class T> __global__ void use(T value, T* out) { *out = value; }\n"
        launches = "".join(f"use<<<1, 1>>>({t.name}<F>(), ({t.name}<F>*)0);\n" for t in types)
        text += f"template <class F> void launch(F) {{\n{launches}}}\n"
        text += "void run() { launch([] __device__() {}); }\n"
        unnamed = self.check_source(text, "--extended-lambda", exit_code=1)

        found = {finding["subject"].split("<")[0] for finding in problems(unnamed)}
        unsure = {gap["what"].split("<")[0] for gap in unnamed["not_checked"]}
        self.assertEqual(unnamed["summary"]["kernels"], len(types))
        for made in types:
            with self.subTest(made.source):
                if made.name in found:
                    self.assertTrue(made.name in differing or made.holds(differing))
                elif made.name in differing:
                    self.assertTrue(made.name in unsure or made.holds(unsure))


class RandomTypesOnGpu(TestCase):
    def test_verdicts_equal_what_kernels_see(self) -> None:
        if not shutil.which("nvidia-smi"):
            self.skipTest("needs a GPU")
        outcomes = random_types.judge_many(count=100, seed=1)
        self.assertEqual(outcomes["WRONG"], 0)
        self.assertGreater(outcomes["differs, with the same numbers"], 0)
