"""Launches, many to a file. In tests/cases/launches, comments name the findings of their lines."""

from __future__ import annotations

import shutil

from project_support import ONLY_SOURCES, ProjectTest, verdicts
from support import ROOT, Json, problems

CASES = ROOT / "tests" / "cases" / "launches"
NVCC = "nvcc -std=c++17 --extended-lambda -c"
TWO_GPUS = "-gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_90,code=sm_90"

BARRIER = """
__global__ void guarded(int* out, int count) {
  if (threadIdx.x < count) __syncthreads();
  out[threadIdx.x] = 1;
}
"""


class Launches(ProjectTest):
    def prepare(self, name: str, flags: str = "-arch=sm_80", *more: str) -> None:
        shutil.copytree(CASES, self.folder, dirs_exist_ok=True)
        self.write_database(f"{NVCC} {flags} {name}", *more)

    def test_sizes(self) -> None:
        self.prepare("sizes.cu")
        report = self.check_project(exit_code=1)
        self.assert_as_commented("sizes.cu", report)
        self.assertEqual(report["summary"]["launches_decided"], 18)
        self.assertEqual(report["summary"]["launches_undecided"], 2)

    def test_pointers_by_the_fast_path_and_by_plain_nvcc(self) -> None:
        self.prepare("pointers.cu")
        report = self.check_project(exit_code=1)
        self.assert_as_commented("pointers.cu", report)
        self.assertEqual(problems(self.check_project("--plain-nvcc")), problems(report))
        member = next(f for f in problems(report) if f["subject"] == "writes_member")
        self.assertRegex(member["details"][0], r"written at +pointers.cu:\d+ .*job.at\(")

    def test_registers_and_shared_memory_for_each_architecture(self) -> None:
        self.prepare("resources.cu", TWO_GPUS)
        report = self.check_project(exit_code=1)
        self.assert_as_commented("resources.cu", report)
        by_kernel = {finding["subject"]: finding for finding in problems(report)}
        self.assertEqual(by_kernel["only_on_hopper"]["severity"], "warning")
        self.assertEqual(by_kernel["hungry"]["evidence"]["archs"], ["sm_75", "sm_90"])
        verified = [fix["code"] for fix in by_kernel["hungry"]["fixes"] if fix["verified"]]
        self.assertEqual(verified, ["-maxrregcount=64"])

    def test_what_a_host_file_does_excuses_launches_also_in_another_shard(self) -> None:
        self.prepare("excused.cu", "-arch=sm_80", "nvcc -c excuses.cpp")
        self.assert_as_commented("excused.cu", self.check_project(exit_code=1))
        for number in (1, 2):
            shard = ("--shard", f"{number}/2", "--format", "json", "--output", f"{number}.json")
            self.doctor("check", "-p", ".", *ONLY_SOURCES, *shard)
        merged = self.report("report", "1.json", "2.json")
        self.assert_as_commented("excused.cu", merged)
        self.assertEqual(merged["summary"]["launches_decided"], 8)

    def test_an_opt_in_excuses_a_static_kernel_only_if_it_can_get_its_address(self) -> None:
        self.write(
            "a.cu",
            """static __global__ void big(int* p) { extern __shared__ int s[]; *p = s[*p]; }
            void TAKER(const void*);
            void run(int* p) { TAKER((const void*)big); big<<<1, 32, 65536>>>(p); }\n""",
        )
        self.write(
            "b.cu",
            """void allow(const void* kernel) {
              cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536);
            }\n""",
        )
        for taker, rules in (("allow", []), ("record", ["shared-memory-overflow"])):
            self.write_database(f"nvcc -arch=sm_80 -DTAKER={taker} -c a.cu", "nvcc -c b.cu")
            self.assertEqual([found["rule"] for found in problems(self.check_project())], rules)

    def test_a_barrier_is_judged_with_the_arguments_of_each_launch(self) -> None:
        launch = "void run(int* out) {{ guarded<<<1, 64>>>(out, {}); }}\n"
        fine = self.check_source(BARRIER + launch.format(64), exit_code=0)
        self.assertEqual((fine["findings"], fine["summary"]["barriers_decided"]), ([], 1))
        (finding,) = self.check_source(BARRIER + launch.format(40), exit_code=1)["findings"]
        self.assertEqual(finding["rule"], "divergent-barrier")
        self.assertEqual(finding["location"], {"file": "case.cu", "line": 3})
        self.assertIn("guarded<<<1, 64>>>(out, 40)", finding["details"][-1])

    def test_a_size_that_cub_works_out_is_not_taken_for_its_first_value(self) -> None:
        source = """#include <cub/device/device_reduce.cuh>
            __global__ void clear(char* bytes) { bytes[blockIdx.x] = 0; }
            __global__ void wide(char* bytes) { bytes[threadIdx.x] = 0; }
            void run(int* in, int* out, char* scratch) {
              size_t bytes = 0;
              cub::DeviceReduce::Sum(nullptr, bytes, in, out, 100);
              clear<<<bytes, 1>>>(scratch);
              wide<<<1, 2048>>>(scratch);
            }"""
        report = self.check_source(source, "-std=c++17")
        self.assertEqual(verdicts(report), [("invalid-launch-configuration", "wide")])

    def check_with_failing_compiler(self, failure: str, exit_code: int) -> Json:
        body = f'case "$*" in *launches.cpp*) {failure};; esac\nexec g++ "$@"'
        compiler = self.write_script("g++-failing", body)
        source = BARRIER + "void run(int* out) { guarded<<<1, 64>>>(out, 64); }\n"
        return self.check_source(source, f"-ccbin={compiler}", exit_code=exit_code)

    def test_host_code_that_is_refused_with_markers_is_undecided_and_no_gap(self) -> None:
        report = self.check_with_failing_compiler("echo 'a.cu:1: error: no'; exit 1", exit_code=0)
        self.assertEqual((verdicts(report), report["summary"]["launches_undecided"]), ([], 1))

    def test_a_compiler_that_dies_on_the_launches_leaves_a_gap(self) -> None:
        report = self.check_with_failing_compiler("kill -KILL $$", exit_code=3)
        self.assertIn("launches", report["not_checked"][0]["what"])
