"""Compile databases and flags as real build systems write them, and faults of the build."""

from __future__ import annotations

import json

from project_support import AGREEING, DIFFERING, KERNEL, ONLY_SOURCES, ProjectTest, verdicts
from support import problems

MISMATCH = [("layout-mismatch", "Params")]
OWN_HALF_OPERATOR = """#include <cuda_fp16.h>
__device__ bool operator==(half a, half b) { return __heq(a, b); }
__global__ void same(const half* a, bool* out) { *out = a[0] == a[1]; }
"""


class ProjectInput(ProjectTest):
    def files_now(self) -> set[str]:
        return {str(path) for path in self.scratch.rglob("*") if "cache" not in path.parts}

    def test_a_cmake_project_with_spaces_and_accents(self) -> None:
        self.require("cmake")
        self.write(
            "mön projet/in clude/params.h",
            b"\xef\xbb\xbf" + DIFFERING.replace("\n", "\r\n").encode(),
        )
        self.write("mön projet/a b.cu", KERNEL)
        self.write(
            "mön projet/CMakeLists.txt",
            """cmake_minimum_required(VERSION 3.18)
            project(demo CUDA)
            add_library(demo "a b.cu")
            target_include_directories(demo PRIVATE "in clude")
            target_compile_definitions(demo PRIVATE "GREETING=\\"a b\\"")
            target_compile_options(demo PRIVATE -Wall -Werror=all-warnings
                                   "SHELL:-Xcompiler -Werror,-O2")
            set_target_properties(demo PROPERTIES CUDA_SEPARABLE_COMPILATION ON)""",
        )
        options = ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_CUDA_ARCHITECTURES=80;90"]
        self.assertEqual(
            self.execute("cmake", "-S", "mön projet", "-B", "b", *options).returncode, 0
        )
        before = self.files_now()
        [finding] = problems(self.report("check", "-p", "b", *ONLY_SOURCES, exit_code=1))
        self.assertEqual(self.files_now(), before)
        self.assertEqual(finding["evidence"]["archs"], ["sm_80", "sm_90"])
        self.assertEqual(
            finding["evidence"]["cause"]["location"],
            {"file": "mön projet/in clude/params.h", "line": 3},
        )

    def test_flags_that_write_files_or_change_the_phase(self) -> None:
        self.write("params.h", DIFFERING)
        self.write("a.cpp", KERNEL)
        self.write("b.cpp", '#include "params.h"\nParams shared;\n')
        self.write("flags.rsp", "-G -dc -lineinfo -t 2 --keep -time times.csv")
        self.write_database(
            "ccache nvcc -x cu -MD -MF a.d --options-file flags.rsp "
            "-Xcompiler -save-temps,-gsplit-dwarf a.cpp -o a.o",
            "nvcc -x cu -dlto -dc -arch=sm_80 -Xcompiler=-g1,--coverage a.cpp -o lto.o",
            "g++ -MMD -MF b.d -Wp,-MD,b2.d -fstack-usage -g0 -c b.cpp -o b.o",
            "nvcc -c b.cpp -o b2.o",
        )
        before = self.files_now()
        report = self.check_project(exit_code=1)
        self.assertEqual((verdicts(report), report["not_checked"]), (MISMATCH, []))
        self.assertEqual(self.files_now(), before)

    def test_files_that_cannot_be_checked_do_not_stop_the_rest(self) -> None:
        self.write("params.h", AGREEING)
        self.write("good.cu", KERNEL)
        self.write("generated.cu", '#include "made_by_the_build.h"\n')
        self.write("typo.cu", "__global__ void k() { retrun; }\n")
        self.write("other.cu", KERNEL)
        self.write_database(
            *(f"nvcc -c {name}.cu" for name in ("good", "generated", "typo", "absent")),
            "nvc++ -cuda -c other.cu",
        )
        report = self.check_project(exit_code=3)
        self.assertEqual(report["summary"]["kernels"], 1)
        why = {gap["what"]: gap["why"] for gap in report["not_checked"]}
        self.assertIn("made_by_the_build.h", why.pop("generated.cu"))
        self.assertIn("retrun", why.pop("typo.cu"))
        self.assertIn("does not exist", why.pop("absent.cu"))
        self.assertIn("nvc++", why.pop("other.cu"))
        self.assertEqual(why, {})

    def test_wrong_requests_name_their_cause(self) -> None:
        def refusal(*arguments: str) -> str:
            result = self.doctor("check", *arguments)
            self.assertEqual(result.returncode, 2)
            return result.stderr

        self.assertIn("CMAKE_EXPORT_COMPILE_COMMANDS", refusal("-p", "."))
        self.assertIn("no file a.cu", refusal("a.cu"))
        self.write("compile_commands.json", json.dumps([{"file": "a.cu"}]))
        self.assertIn("entry 1", refusal("-p", "."))
        self.write("compile_commands.json", "[]")
        self.assertIn("not in the compile database", refusal("-p", ".", "a.cu"))
        self.assertIn("I from 1 to N", refusal("-p", ".", "--shard", "3/2"))
        self.assertEqual(self.check_project()["status"], "incomplete")

    def test_the_half_ambiguity_gets_the_flag_that_works(self) -> None:
        report = self.check_source(OWN_HALF_OPERATOR, "-DCUDA_NO_HALF_OPERATORS", exit_code=1)
        found = {finding["rule"]: finding for finding in problems(report)}
        self.assertEqual(list(found), ["half-operator-ambiguity", "ineffective-flag"])
        for finding in found.values():
            fix = finding["fixes"][0]
            self.assertEqual((fix["code"], fix["verified"]), ("-D__CUDA_NO_HALF_OPERATORS__", True))
        tried = found["half-operator-ambiguity"]["evidence"]["tried"]
        self.assertEqual([attempt["compiled"] for attempt in tried], [False, True])

    def test_cuda_handed_to_the_host_compiler(self) -> None:
        self.write("a.cu", "__global__ void k() {}\n")
        self.write("b.cpp", "void k();\nvoid run() { k<<<1, 1>>>(); }\n")
        self.write_database("g++ -c a.cu", "g++ -c b.cpp")
        rules = [rule for rule, _ in verdicts(self.check_project(exit_code=1))]
        self.assertEqual(rules, ["cu-compiled-as-host"] * 2)

    def test_architectures_are_compared_within_a_target(self) -> None:
        for name in "abc":
            self.write(f"{name}.cu", f"__global__ void {name}() {{}}\n")
        self.write_database(
            "nvcc -arch=sm_80 -c a.cu -o one.dir/a.o",
            "nvcc -arch=sm_90 -c b.cu -o one.dir/b.o",
            "nvcc -arch=sm_75 -c c.cu -o two.dir/c.o",
        )
        [finding] = problems(self.check_project(exit_code=0))
        self.assertEqual((finding["rule"], finding["subject"]), ("no-kernel-image", "b.cu"))
        self.assertEqual(finding["evidence"]["missing"], ["sm_80"])

    def test_a_misspelt_macro_but_not_a_neighbour(self) -> None:
        source = "#if defined(USE_DOUBLE) || defined(USE_GPU) || defined(WIDTH256)\n#endif\n"
        report = self.check_source(source, "-DUSE_DOUBEL=1", "-DUSE_CPU", "-DWIDTH356", "-DUNUSED")
        self.assertEqual(verdicts(report), [("ineffective-flag", "-DUSE_DOUBEL=1")])
        self.assertEqual(problems(report)[0]["fixes"][0]["code"], "-DUSE_DOUBLE=1")

    def test_unrecognised_steps_fall_back_to_plain_nvcc(self) -> None:
        self.write("params.h", DIFFERING)
        self.write("a.cu", KERNEL)
        hiding = f'[ "$1" = -dryrun ] || exec {self.nvcc} "$@"\n'
        hiding += f'{self.nvcc} "$@" 2>&1 | grep -v cicc'
        self.write_database([str(self.write_script("bin/nvcc", hiding)), "-c", "a.cu"])
        report = self.check_project(exit_code=1)
        self.assertEqual(verdicts(report), MISMATCH)
        self.assertIn("plain-nvcc-fallback", [finding["rule"] for finding in report["findings"]])

    def test_a_hang_or_crash_is_a_gap_and_is_not_remembered(self) -> None:
        self.write("a.cu", "__global__ void k() {}\n")
        script = self.write_script("bin/nvcc", f'. ./behaviour\nexec {self.nvcc} "$@"')
        self.write_database([str(script), "-c", "a.cu"])
        for behaviour, words in (("sleep 60", "time limit"), ("kill -SEGV $$", "signal 11")):
            self.write("behaviour", f'case "$*" in *a.cu*) {behaviour};; esac')
            report = self.check_project("--time-limit", "3", exit_code=3)
            self.assertIn(words, report["not_checked"][0]["why"])
        self.write("behaviour", "")
        self.check_project(exit_code=0)
        self.assertEqual(list(self.temporary.iterdir()), [])
