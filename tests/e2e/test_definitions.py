"""One name with two meanings: between nvcc's passes, and between files."""

from __future__ import annotations

import textwrap

from project_support import ONLY_SOURCES, ProjectTest, verdicts
from support import ROOT, Json, problems

CASES = ROOT / "tests" / "cases" / "definitions"
NVCC = "nvcc -std=c++17 -arch=sm_80"


def by_subject(report: Json, rule: str) -> dict[str, Json]:
    return {f["subject"]: f for f in report["findings"] if f["rule"] == rule}


def severities(report: Json, rule: str) -> dict[str, str]:
    return {name: finding["severity"] for name, finding in by_subject(report, rule).items()}


class Definitions(ProjectTest):
    def write_all(self, **sources: str) -> None:
        for name, text in sources.items():
            self.write(".".join(name.rsplit("_", 1)), textwrap.dedent(text))

    def test_each_case(self) -> None:
        causes = {
            "host-only-class-macro-missing-from-nvcc-flags": "with -DWITH_STOPWATCH",
            "inline-function-differs-under-cudacc": "#ifdef __CUDACC__ at store.h:12",
            "pointee-differs-by-flag": "with -DUSE_DOUBLE",
        }
        for source in sorted(path.parent for path in CASES.glob("*/case.json")):
            with self.subTest(case=source.name):
                report = self.assert_case(source)
                if source.name in causes:
                    cause = problems(report)[0]["evidence"]["cause"]
                    self.assertIn(causes[source.name], cause["text"])

    def test_host_code_that_depends_on_the_architecture(self) -> None:
        report = self.check_source(
            """
            #if __CUDA_ARCH__ >= 800
            #define THREADS 256
            #define HAS_ASYNC_COPY
            namespace tuning { constexpr int kRows = 8; }
            using Sum = double;
            #else
            #define THREADS 128
            namespace tuning { constexpr int kRows = 4; }
            using Sum = float;
            #endif
            constexpr int kCells = tuning::kRows * 32;
            constexpr int kCapped = tuning::kRows > 2 ? 2 : tuning::kRows;
            __host__ __device__ constexpr int stages() {
            #if __CUDA_ARCH__ >= 800
              return 3;
            #else
              return 1;
            #endif
            }
            __global__ void by_macro(int* p) { p[threadIdx.x] = THREADS; }
            __global__ void by_constant(int* p) { p[threadIdx.x] = kCells + kCapped + stages(); }
            __global__ void fast(int* p) { *p = 1; }
            __global__ void slow(int* p) { *p = 2; }
            __global__ void lost(int* p) { *p = 3; }
            void run_macro(int* p) { by_macro<<<1, THREADS>>>(p); }
            void run_constant(int* p) { by_constant<<<kCapped, kCells>>>(p); }
            int buffers() { return stages(); }
            int bytes() { return sizeof(Sum); }
            void choose(int* p) {
            #ifdef HAS_ASYNC_COPY
              fast<<<1, 1>>>(p);
            #else
              slow<<<1, 1>>>(p);
            #endif
            }
            void mistaken(int* p) {
            #ifdef __CUDA_ARCH__
              lost<<<1, 1>>>(p);
            #endif
            }
            #ifdef __CUDA_ARCH__
            constexpr int kArch = __CUDA_ARCH__;
            #else
            constexpr int kArch = 0;
            #endif
            void by_number(int* p) { if (kArch >= 800) slow<<<1, 1>>>(p); }
            int block_size() {
              int size = 64;
            #if __CUDA_ARCH__ >= 700
              size = 512;
            #endif
              return size;
            }
            """,
            "-arch=sm_80",
        )
        self.assertEqual(
            severities(report, "cuda-arch-in-host-code"),
            {
                "THREADS": "error",
                "tuning::kRows": "error",
                "lost": "error",
                "stages": "warning",
                "sizeof(Sum)": "warning",
                "fast": "warning",
                "kArch": "warning",
                "block_size": "warning",
            },
        )
        threads = by_subject(report, "cuda-arch-in-host-code")["THREADS"]
        self.assertIn("is 128 in the host function run_macro and 256", threads["message"])
        self.assertIn("#if __CUDA_ARCH__ >= 800", threads["details"][0])

    def test_the_usual_uses_of_the_architecture_are_no_fault(self) -> None:
        report = self.check_source(
            """
            #include <cassert>
            #include <cstdio>
            #ifdef __CUDA_ARCH__
            constexpr bool kOnDevice = true;
            constexpr int kLanes = 32;
            #define FAIL() __trap()
            #else
            constexpr bool kOnDevice = false;
            constexpr int kLanes = 1;
            #define FAIL() std::puts("failed")
            #endif
            #if __CUDA_ARCH__ >= 800
            constexpr int kUnroll = 4;
            #else
            constexpr int kUnroll = 2;
            #endif
            constexpr int kAtMostTwo = kUnroll < 2 ? kUnroll : 2;
            struct Cell { __host__ __device__ int get() const; int kUnroll; };
            __host__ __device__ int Cell::get() const {
            #if __CUDA_ARCH__ >= 350
              return __ldg(&kUnroll);
            #else
              return kUnroll;
            #endif
            }
            template <class F> __global__ void apply(F f) { f(); }
            __global__ void use(int* p) { *p = kUnroll + kLanes + kOnDevice + kAtMostTwo; }
            int on_cpu(Cell cell) { return kLanes + cell.kUnroll; }
            int shadowed(int kUnroll) { return kUnroll; }
            void run(int* p) {
              static_assert(kUnroll % 2 == 0, "");
              assert(!kOnDevice);
            #if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
              use<<<1, kAtMostTwo>>>(p);
            #else
              std::puts("unsupported");
            #endif
              apply<<<1, 1>>>([=] __device__() {
            #if __CUDA_ARCH__ >= 800
                *p = kUnroll;
            #endif
                if (*p < 0) FAIL();
              });
            }
            """,
            "-arch=sm_80",
            "--extended-lambda",
        )
        self.assertEqual((report["not_checked"], verdicts(report)), ([], []))

    def write_two_meanings(self) -> None:
        installed = "inline int installed() { return kLimit; }"
        self.write("site-packages/lib/include/installed.h", installed)
        self.write_all(
            shared_h="""
            #include <cassert>
            #include <cstdio>
            #ifdef WIDE
            using real = double;
            constexpr int kLimit = 64;
            #else
            using real = float;
            constexpr int kLimit = 32;
            #endif
            #ifdef __CUDACC__
            #define BOTH __host__ __device__
            #define UNUSED(x) (void)x
            #define RARELY(x) (x)
            #else
            #define BOTH
            #define UNUSED(x)
            #define RARELY(x) (__builtin_expect(static_cast<bool>(x), 0))
            #endif
            #include "site-packages/lib/include/installed.h"
            inline int hinted(int n) { if (RARELY(n < 0)) return installed(); return n; }
            inline int logged(int n) {
            #ifndef NDEBUG
              std::printf("%d", n);
            #endif
              return hinted(n);
            }
            inline int limit() { return kLimit; }
            inline int in_lambda() { return [] { return kLimit; }(); }
            BOTH inline int checked(int n) { assert(n > 0); return n; }
            BOTH inline int same_code(int n, int m) { UNUSED(m); return n + 1; }
            inline __attribute__((always_inline)) int no_symbol() { return kLimit; }
            template <class T> struct View { T* first; };
            struct Mesh { View<real> points; };
            int count(const Mesh& mesh);
            template <class T> int rank() { return 0; }
            struct Counter {
              Counter() : count(kLimit) {}
              int count;
            };
            struct Settings { real scale; int steps; };
            extern Settings settings;
            struct Private { real value; };
            extern "C" void scale(real* values, int count);
            """,
            gpu_cu="""
            #include "shared.h"
            template <> int rank<int>() { return 1; }
            inline int pick(int v) { return v + 1; }
            inline void moan(int n) { std::printf("%s:%d %d", __FILE__, __LINE__, n); }
            inline int renamed(int first) { int twice = 2 * first; return twice; }
            Settings settings;
            extern "C" void scale(real* values, int count) { values[0] *= count; }
            int count(const Mesh& mesh) { return mesh.points.first[0] + no_symbol(); }
            int on_gpu() {
              moan(1);
              return limit() + in_lambda() + checked(logged(1)) + same_code(1, 2) + pick(1) +
                     renamed(1) + Counter().count + Private().value;
            }
            """,
            main_cpp="""
            #include "shared.h"


            inline int pick(int w) { return w * 2; }
            inline void moan(int n) { std::printf("%s:%d %d", __FILE__, __LINE__, n); }
            inline int renamed(int other) { int more = 2 * other; return more; }
            int main() {
              moan(1);
              const Settings copy = settings;
              const Mesh mesh{};
              scale(nullptr, copy.steps + count(mesh) + no_symbol());
              return limit() + in_lambda() + checked(logged(1)) + same_code(1, 2) + pick(1) +
                     renamed(1) + Counter().count + Private().value + rank<int>();
            }
            """,
        )

    def test_two_files_give_names_two_meanings(self) -> None:
        self.write_two_meanings()
        varied = {name: "warning" for name in ("limit", "in_lambda", "Counter::Counter")}
        for compiler in ("g++", "clang++"):
            with self.subTest(compiler=compiler):
                self.write_database(
                    f"{NVCC} -ccbin {self.require(compiler)} -c gpu.cu",
                    f"{compiler} -std=c++17 -DNDEBUG -DWIDE -c main.cpp",
                )
                report = self.check_project(exit_code=1)
                self.assertEqual(
                    severities(report, "odr-violation"),
                    {**varied, "pick": "error", "rank": "error"},
                )
                bodies = by_subject(report, "odr-violation")
                self.assertTrue(all(f["evidence"]["code_compared"] for f in bodies.values()))
                self.assertEqual(
                    [body["location"] for body in bodies["pick"]["evidence"]["bodies"]],
                    [{"file": "gpu.cu", "line": 4}, {"file": "main.cpp", "line": 5}],
                )
                layouts = by_subject(report, "layout-mismatch-across-files")
                self.assertEqual(set(layouts), {"Settings", "Mesh", "scale"})
                for finding in (bodies["limit"], *layouts.values()):
                    self.assertIn("main.cpp without -DWIDE", finding["fixes"][0]["summary"])
                    self.assertTrue(finding["fixes"][0]["verified"])

    def test_a_merge_of_shards_compares_the_texts(self) -> None:
        self.write_two_meanings()
        self.write_database(f"{NVCC} -c gpu.cu", "g++ -std=c++17 -DWIDE -c main.cpp")
        for number in (1, 2):
            shard = ("--shard", f"{number}/2", "--format", "json", "--output", f"{number}.json")
            self.doctor("check", "-p", ".", *ONLY_SOURCES, *shard)
        merged = self.report("report", "1.json", "2.json", exit_code=1)
        bodies = by_subject(merged, "odr-violation")
        self.assertLessEqual({"limit", "pick"}, set(bodies))
        self.assertFalse({"checked", "moan"} & set(bodies))
        self.assertFalse(bodies["pick"]["evidence"]["code_compared"])
        self.assertIn("Settings", by_subject(merged, "layout-mismatch-across-files"))

    def test_two_programs_share_nothing(self) -> None:
        for name, value in (("one.cpp", 1), ("two.cpp", 2)):
            self.write(name, f"inline int f() {{ return {value}; }}\nint main() {{ return f(); }}")
        self.write("k.cu", "__global__ void k(int* p) { *p = 1; }")
        self.write_database("g++ -c one.cpp", "g++ -c two.cpp", f"{NVCC} -c k.cu")
        self.assertEqual(verdicts(self.check_project(exit_code=0)), [])

    def test_a_kernel_template_is_shared_unless_its_stub_is_hidden(self) -> None:
        self.write(
            "fill.h",
            "static __device__ int filler() { return VALUE; }\n"
            "template <class T> __global__ void fill(T* p) { *p = filler(); }\n",
        )
        for name in ("a", "b"):
            launch = f"void {name}(int* p) {{ fill<<<1, 1>>>(p); }}"
            self.write(f"{name}.cu", f'#include "fill.h"\n{launch}')
        self.write_database(f"{NVCC} -DVALUE=1 -c a.cu", f"{NVCC} -DVALUE=2 -c b.cu")
        if "static-global-template-stub" not in self.execute(self.nvcc, "--help").stdout:
            self.assertEqual(verdicts(self.check_project()), [("odr-violation", "fill")])
            return
        for hides, expected in (("true", []), ("false", [("odr-violation", "fill")])):
            report = self.check_project("--", f"-static-global-template-stub={hides}")
            self.assertEqual(verdicts(report), expected)

    def test_what_a_pointer_points_to_differs_between_the_passes(self) -> None:
        report = self.check_source(
            """
            #include <cuda_fp16.h>
            #ifdef __CUDA_ARCH__
            using Real = float;
            using Bits = float;
            using Pair = float2;
            using Small = __half;
            using Stored = __half;
            using Packed = float4;
            #else
            using Real = double;
            using Bits = int;
            using Pair = double2;
            using Small = float;
            using Stored = unsigned short;
            using Packed = float;
            #endif
            struct OfReals { Real* reals; };
            struct OfBits { Bits* bits; };
            struct OfPairs { Pair* pairs; };
            struct OfSmalls { Small* smalls; };
            struct StandIns { Stored* stored; Packed* packed; Real* unread; };
            __global__ void use(OfReals a, OfBits b, OfPairs c, OfSmalls d, StandIns e) {
              a.reals[0] = b.bits[0] + c.pairs[0].y + float(d.smalls[0]) + float(e.stored[0]);
              e.packed[1] = e.packed[0];
            }
            """,
            "-arch=sm_80",
        )
        (finding,) = problems(report)
        self.assertEqual(
            {instance["subject"] for instance in finding["evidence"]["instances"]},
            {"OfReals", "OfBits", "OfPairs", "OfSmalls"},
        )
        self.assertIn("reals pointing to 8-byte floating-point numbers", finding["message"])
        self.assertEqual(finding["evidence"]["cause"]["location"]["line"], 3)
