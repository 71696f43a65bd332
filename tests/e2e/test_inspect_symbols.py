"""Symbols that are not found, and why."""

from __future__ import annotations

from pathlib import Path

from inspect_support import InspectTest

UNDEFINED = "error undefined-symbol"
HERE = "-Wl,-rpath,$ORIGIN"


class SymbolsTest(InspectTest):
    def test_the_nearest_symbol_is_named(self) -> None:
        self.library("libsolver.so", "int solve(long) { return 1; } int other() { return 2; }")
        source = "int solve(int); int f() { return solve(1); }"
        self.library("ext.so", source, f"libsolver.so {HERE}")
        (finding,) = self.expect("ext.so", UNDEFINED)
        self.assertEqual(finding["subject"], "solve")
        self.assertEqual(finding["evidence"]["nearest"], "_Z5solvel")

    def test_a_host_supplies_its_own_symbols(self) -> None:
        self.library("py.so", 'extern "C" int Py_Main(); int f() { return Py_Main(); }')
        self.expect("py.so")
        self.expect("py.so --loaded-by jvm", "warning undefined-symbol")
        self.library("plugin.so", "int host(); int f() { return host(); }")
        self.write("main.cpp", "int host() { return 1; } int main() {}")
        self.build("g++ main.cpp -rdynamic -o app", "g++ main.cpp -o closed")
        self.expect("plugin.so", UNDEFINED)
        self.expect("app plugin.so")
        self.expect("closed plugin.so", UNDEFINED)
        self.library("libhost.so", "int host() { return 1; }")
        self.expect("plugin.so libhost.so", "warning undefined-symbol")
        self.environment["LD_PRELOAD"] = str(self.folder / "libhost.so")
        self.expect("plugin.so")

    def test_an_absent_driver_excuses_only_its_own_symbols(self) -> None:
        self.library("stubs/libcuda.so.1")
        source = 'extern "C" int cuInit(int), lost(); int f() { return cuInit(0) + lost(); }'
        self.library("ext.so", source, "stubs/libcuda.so.1")
        (finding,) = self.expect("ext.so", UNDEFINED)
        self.assertEqual(finding["subject"], "lost")

    def test_this_machine_lacks_a_version_of_glibc(self) -> None:
        self.write("future.map", "GLIBC_2.99 { global: *; };")
        flags = "-nostdlib -Wl,--version-script=future.map"
        self.library("future/libc.so.6", 'extern "C" void novel() {}', flags)
        self.library("ext.so", 'extern "C" void novel(); void f() { novel(); }',
                     "-nostdlib future/libc.so.6")
        self.expect("ext.so", "error glibc-too-old")

    def test_thrusts_namespace(self) -> None:
        header = "namespace thrust { inline namespace THRUST_200500_%s_NS { struct vector; } }\n"
        self.write("sum.cpp", header % "800" + "int sum(thrust::vector&) { return 0; }")
        use = "int sum(thrust::vector&); int f(thrust::vector& v) { return sum(v); }"
        self.write("use.cpp", header % "__CUDA_ARCH_LIST__" + use)
        self.build("g++ -c -fPIC sum.cpp use.cpp", "g++ -shared sum.o use.o -o libsum.so")
        self.expect("sum.o use.o", "error thrust-namespace-mismatch")
        self.expect("libsum.so", "error thrust-namespace-mismatch")

    def test_a_wheel_with_two_major_versions_of_cublas(self) -> None:
        for major in (11, 12):
            self.library(f"libcublas.so.{major}")
            self.library(f"{major}.so", flags=f"libcublas.so.{major} {HERE}")

        def wheel(first: str, second: str) -> str:
            names = {first: "11.so", second: "12.so"}
            names |= {name: name for name in ("libcublas.so.11", "libcublas.so.12")}
            self.package("a.whl", {f"a/{name}": Path(file) for name, file in names.items()})
            return "a.whl"

        (finding,) = self.expect(wheel("gemm.so", "attention.so"), "warning mixed-cuda-runtimes")
        self.assertEqual(finding["subject"], "libcublas.so.11 and libcublas.so.12")
        self.expect(wheel("ops_cuda118.so", "ops_cuda124.so"))
