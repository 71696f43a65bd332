"""`check --target windows`, which lays types out by clang's model of MSVC."""

from __future__ import annotations

import os
import shutil

import random_types
import random_windows_types
from project_support import ONLY_SOURCES, ProjectTest, verdicts
from support import ROOT, Json, problems

RULE = "layout-not-portable"
WINDOWS = ("--only", "layouts", "--target", "windows")
TWO_BASES = "struct A {}; struct B {};\nstruct MARK Sampler : A, B { int width; };\n"

# The sizes on the host and on the device, and words of the first fix.
DIFFERING = {
    "Blend<float>": (96, 104, "Make x_row the first member"),
    "Sampler<Clamp, Nearest>": (8, 4, "Mark Sampler __declspec(empty_bases)"),
    "Indirect": (8, 4, "Mark Policies __declspec(empty_bases)"),
    "HoldsThree": (3, 2, "Mark Three"),
    "Scalars": (40, 40, "Mark Scalars"),
    "Column": (8, 16, "offset"),
    "Method": (8, 16, "offset"),
    "Unspecified": (12, 8, "offset"),
    "TwoFaults": (8, 8, "name. Replace the pointer"),
    "pointer to a member of Point": (4, 8, "offset"),
    "Left": (24, 16, "without `virtual`"),
    "Overlapping": (8, 4, "no_unique_address"),
    "Packed": (16, 5, "packing"),
    "InUnion": (8, 4, "Mark InUnion"),
    "InArray": (16, 12, "Mark InArray"),
    "Constant": (8, 4, "Mark Constant"),
    "Cast": (8, 4, "Mark Cast"),
    "LinuxOnlyPadding": (8, 4, "Mark LinuxOnlyPadding"),
    "lambda at differing.cu:73": (16, 16, "offset"),
}


def sizes(finding: Json) -> tuple[int, int]:
    return finding["evidence"]["host"]["size"], finding["evidence"]["device"]["size"]


class Windows(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        self.require("clang")
        shutil.copytree(ROOT / "tests" / "cases" / "windows", self.folder, dirs_exist_ok=True)

    def check(self, file: str, *flags: str, target: str = "windows", exit_code: int = 0) -> Json:
        options = (*ONLY_SOURCES, "--only", "layouts", "--target", target)
        return self.report("check", file, *options, "--", *flags, exit_code=exit_code)

    def test_every_kind_of_difference_gets_a_fix_that_was_tried(self) -> None:
        report = self.check("differing.cu", "-std=c++20", "--extended-lambda", exit_code=1)
        self.assertEqual(report["not_checked"], [])
        found = {f["subject"]: f for f in problems(report) if f["rule"] == RULE}
        self.assertCountEqual(found, DIFFERING)
        for name, (host, device, advice) in DIFFERING.items():
            with self.subTest(name):
                self.assertEqual(sizes(found[name]), (host, device))
                self.assertIn(advice, found[name]["fixes"][0]["summary"])
                self.assertTrue(found[name]["fixes"][0]["verified"])
                self.assertIn("model of MSVC", found[name]["evidence"]["model"])
        self.assertEqual(
            found["Scalars"]["evidence"]["host"]["offsets"],
            {"count": 4, "total": 8, "letter": 16, "mode": 20, "weight": 24},
        )
        self.assertNotIn("empty_bases", str(found["Blend<float>"]["fixes"]))
        notes = [f for f in report["findings"] if (f["rule"], f["severity"]) == (RULE, "note")]
        self.assertEqual([note["subject"] for note in notes], ["Scratch"])

    def test_types_that_agree_get_not_even_a_note(self) -> None:
        report = self.check("agreeing.cu")
        self.assertEqual([f for f in report["findings"] if f["rule"] == RULE], [])
        self.assertEqual(report["environment"]["target"], "windows")

    def test_32_bits(self) -> None:
        self.write(
            "case.cu",
            """struct Tag {};
            struct Matrix : Tag { float* data; size_t rows; int cols, stride; };
            struct Blend : Tag { Matrix scratch, x, y; float *x_row, *y_row; int block, lane; };
            struct Column { int Matrix::*field; };
            struct Shape { __device__ virtual void draw() {} int id; double area; };
            __global__ void use(Blend, Column, Shape) {}
            """,
        )
        report = self.check("case.cu", target="windows-x86")
        self.assertEqual(
            {f["subject"]: sizes(f) for f in problems(report)},
            {"Blend": (64, 68), "Shape": (24, 16)},
        )

    def test_what_is_not_known_here_is_said_to_be_so(self) -> None:
        self.write(
            "case.cu",
            """#include <optional>
            struct A {}; struct B {};
            struct Owner : A, B { std::optional<int> limit; };
            struct Outer { Owner owner; };
            struct File {
            #ifdef _WIN32
              HANDLE handle;
            #else
              int handle;
            #endif
            };
            enum { kFirst };
            struct Shifted { char first; int : sizeof(short) * 8; int : 20; char last; };
            __global__ void use(Outer, File, Shifted) {}
            """,
        )
        report = self.check("case.cu", exit_code=3)
        why = {gap["what"].split()[4]: gap["why"] for gap in report["not_checked"]}
        self.assertCountEqual(why, ["Owner", "File", "Shifted"])
        self.assertIn("std::optional<int> is a standard library type", why["Owner"])
        self.assertEqual([f["subject"] for f in report["findings"]], ["Owner"])

    def test_a_layout_that_the_method_does_not_reproduce_is_not_judged(self) -> None:
        self.write("case.cu", "struct S { char c; int i; };\n__global__ void use(S) {}")
        report = self.check("case.cu", "-Xcompiler", "-fpack-struct", exit_code=1)
        [gap] = report["not_checked"]
        self.assertIn("does not reproduce the layout that S has here", gap["why"])

    def test_the_fix_works_and_the_cache_sees_a_header_that_only_windows_reads(self) -> None:
        guard = '#ifdef _WIN32\n#include "wïn dows.h"\n#endif\n#ifndef MARK\n#define MARK\n#endif\n'
        source = "\ufeff" + guard + TWO_BASES + "__global__ void use(Sampler) {}\n"
        self.write("é a.cu", source.replace("\n", "\r\n"))
        plain = self.report("check", "é a.cu", *ONLY_SOURCES, "--only", "layouts")
        self.assertIn("--target windows", plain["findings"][0]["fixes"][-1]["summary"])
        [finding] = self.check("é a.cu")["findings"]
        self.assertEqual(finding["severity"], "warning")
        self.write("wïn dows.h", finding["fixes"][0]["code"].replace("EMPTY_BASES", "MARK"))
        self.assertEqual(self.check("é a.cu")["findings"], [])

    def test_shards_merge_into_one_finding(self) -> None:
        self.write("types.h", TWO_BASES.replace("MARK", ""))
        for name in "ab":
            self.write(f"{name}.cu", f'#include "types.h"\n__global__ void {name}(Sampler) {{}}\n')
        self.write_database("nvcc -c a.cu", "nvcc -c b.cu")
        check = ("check", "-p", ".", *ONLY_SOURCES, "--format", "json")
        for shard in "12":
            self.doctor(*check, *WINDOWS, "--shard", f"{shard}/2", "--output", f"{shard}.json")
        [finding] = self.report("report", "1.json", "2.json", exit_code=0)["findings"]
        self.assertEqual(finding["evidence"]["files"], ["a.cu", "b.cu"])
        self.assertTrue(finding["fixes"][0]["verified"])
        self.doctor(*check, "--only", "layouts", "--shard", "2/2", "--output", "2.json")
        self.assertIn("same --target", self.doctor("report", "1.json", "2.json").stderr)

    def test_a_clang_that_fails_spoils_no_other_result(self) -> None:
        clang = self.write_script("bin/clang++", "echo 'error: no such target'; exit 1")
        self.environment["PATH"] = f"{clang.parent}{os.pathsep}{os.environ['PATH']}"
        self.write("case.cu", "struct S { long double x; };\n__global__ void use(S) {}")
        report = self.check("case.cu", exit_code=1)
        self.assertEqual(verdicts(report), [("layout-mismatch", "S")])
        self.assertIn("no such target", report["not_checked"][0]["why"])

    def test_random_types_are_reproduced_for_linux_and_laid_out_as_their_source_is(self) -> None:
        batch = random_types.families(seed=1, count=40, exotic=False)
        outcomes = random_windows_types.judge(batch)
        self.assertLessEqual(
            set(outcomes), {"agrees", "differs, with the same numbers", "holds a type that differs"}
        )
        self.assertGreater(outcomes["differs, with the same numbers"], 0)
