"""CUDA that clang compiles, and clang as nvcc's host compiler."""

from __future__ import annotations

import re
import shutil

from project_support import DIFFERING, KERNEL, ProjectTest, verdicts
from support import ROOT, Json, problems

CASES = ROOT / "tests" / "cases"


class Clang(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        self.clang = self.require("clang++-19")

    def command(self, name: str, *flags: str) -> list[str]:
        shim = ("-idirafter", str(CASES / "clang" / "shim"))
        return [self.clang, "-x", "cuda", "-std=c++17", "-O2", *shim, *flags, "-c", name]

    def check(self, name: str, *flags: str) -> Json:
        self.write_database(self.command(name, "--cuda-gpu-arch=sm_80", *flags))
        report = self.check_project()
        self.assertEqual(report["not_checked"], [])
        return report

    def test_each_way_for_a_type_to_cross(self) -> None:
        source = (CASES / "clang" / "types.cu").read_text()
        self.write("my typés.cu", "\ufeff" + source.replace("\n", "\r\n"))
        found = problems(self.check("my typés.cu"))
        self.assertEqual(
            {finding["subject"].removesuffix("<char>") for finding in found},
            set(re.findall(r"Bad\w+", source)),
        )
        value = next(finding for finding in found if finding["subject"] == "BadValue")
        self.assertEqual(value["location"], {"file": "my typés.cu", "line": 4})
        self.assertEqual([value["evidence"][side]["size"] for side in ("host", "device")], [32, 16])

    def test_a_flag_for_one_side_is_found_as_the_cause(self) -> None:
        self.write("params.h", "enum Level { low };\nstruct Params { Level level; char last; };\n")
        self.write("a.cu", KERNEL)
        (finding,) = problems(self.check("a.cu", "-Xarch_host", "-fshort-enums"))
        self.assertEqual(finding["fixes"][0]["summary"], "Build a.cu without -fshort-enums.")
        self.assertTrue(finding["fixes"][0]["verified"])

    def test_the_architectures_can_be_chosen_and_an_edit_is_seen(self) -> None:
        self.write("params.h", DIFFERING.replace("#ifdef __CUDA_ARCH__", "#if __CUDA_ARCH__ > 800"))
        self.write("a.cu", KERNEL)
        self.assertEqual(verdicts(self.check("a.cu")), [])
        (finding,) = problems(self.check_project("--arch", "sm_75,sm_90"))
        self.assertEqual(finding["evidence"]["archs"], ["sm_90"])
        self.write("params.h", "struct Params { long double first; int last; };\n")
        self.assertEqual(verdicts(self.check_project()), [("layout-mismatch", "Params")])

    def test_faults_in_kernels(self) -> None:
        for name in ("shuffle-reads-exited-lanes", "template-argument-from-arch"):
            with self.subTest(name):
                (wanted,) = self.prepare_case(CASES / "kernels" / name)["expect"]
                (finding,) = problems(self.check("case.cu"))
                self.assertEqual(finding["rule"], wanted["rule"])
                self.assertIn(wanted["subject"], finding["subject"])

    def test_a_fix_is_in_the_words_of_clang(self) -> None:
        self.prepare_case(CASES / "kernels" / "device-function-in-other-file")
        arch = "--offload-arch=sm_80"
        self.write_database(self.command("case.cu", arch), self.command("gain.cu", arch))
        (finding,) = problems(self.check_project())
        self.assertEqual(finding["rule"], "rdc-missing")
        self.assertEqual(finding["fixes"][0]["code"], "-fgpu-rdc")
        self.assertTrue(finding["fixes"][0]["verified"])

    def test_launches(self) -> None:
        shutil.copytree(CASES / "launches", self.folder, dirs_exist_ok=True)
        for name in ("sizes.cu", "pointers.cu"):
            with self.subTest(name):
                self.assert_as_commented(name, self.check(name))

    def test_launches_with_clang_as_the_host_compiler(self) -> None:
        shutil.copytree(CASES / "launches", self.folder, dirs_exist_ok=True)
        for name, host in (("sizes.cu", self.require("clang++")), ("pointers.cu", self.clang)):
            with self.subTest(name):
                flags = f"-ccbin={host} -allow-unsupported-compiler -std=c++17 --extended-lambda"
                self.write_database(f"nvcc {flags} -arch=sm_80 -c {name}")
                self.assert_as_commented(name, self.check_project())
