"""The loader's rules, pip's layout and the C++ ABI."""

from __future__ import annotations

import sys
from pathlib import Path

from inspect_support import InspectTest

MISSING = "error shared-library-not-found"


class LinkingTest(InspectTest):
    def loads(self, library: str) -> bool:
        """What the real loader says."""
        script = f"import ctypes; ctypes.CDLL('./{library}')"
        return self.execute(sys.executable, "-c", script).returncode == 0

    def test_rpath_is_inherited_and_runpath_is_not(self) -> None:
        self.library("lib é/libinner.so")
        self.library("lib é/libmiddle.so", flags="'lib é/libinner.so'")
        link = "'lib é/libmiddle.so' '-Wl,-rpath,$ORIGIN/lib é'"
        self.library("librunpath.so", flags=link)
        self.library("librpath.so", flags=link + " -Wl,--disable-new-dtags")
        self.assertEqual((self.loads("librpath.so"), self.loads("librunpath.so")), (True, False))
        self.expect("librpath.so 'lib é'")
        (finding,) = self.expect("librunpath.so", MISSING)
        self.assertEqual(finding["subject"], "libinner.so")
        self.environment["LD_LIBRARY_PATH"] = str(self.folder / "lib é")
        self.expect("librunpath.so")

    def test_the_advised_runpath_cures_the_error(self) -> None:
        self.library("libs/libcore.so")
        self.library("a/b/ext.so", flags="libs/libcore.so")
        (finding,) = self.expect(".", MISSING)
        self.library("a/b/ext.so", flags="libs/libcore.so " + finding["fixes"][0]["code"])
        self.assertTrue(self.loads("a/b/ext.so"))
        self.expect(".")

    def test_the_driver_is_not_missing_but_its_stub_is_wrong(self) -> None:
        self.library("stubs/libcuda.so.1")
        self.library("ext.so", flags="stubs/libcuda.so.1")
        self.expect("ext.so")
        self.library("ext.so", flags="stubs/libcuda.so.1 -Wl,-rpath,$ORIGIN/stubs")
        self.expect("ext.so", "warning no-driver-or-device")

    def test_a_wheel_that_uses_nvidias_pip_packages(self) -> None:
        runtime = "libcudart.so.11.0"
        self.library(runtime)

        def wheel(runpath: str, python: str = "") -> str:
            self.library("ext.so", flags=f"{runtime} -Wl,-rpath,{runpath}")
            metadata = "Name: ops\r\nRequires-Dist: nvidia-cuda-runtime-cu11\r\n"
            self.package(
                "ops.whl",
                {
                    "ops/é/ext.so": Path("ext.so"),
                    "ops/__init__.py": python,
                    "ops-1.dist-info/METADATA": metadata,
                },
            )
            return "ops.whl"

        right = "$ORIGIN/../../nvidia/cuda_runtime/lib"
        self.expect(wheel(right))
        self.expect(wheel(right) + " --driver 11.0")
        self.expect(wheel(right) + " --driver 10.2", "error driver-too-old")
        self.expect(wheel("$ORIGIN/../../nvidia/cublas/lib"), MISSING)
        self.expect(wheel("$ORIGIN", "ctypes.CDLL(runtime)"))
        (finding,) = self.expect(wheel("$ORIGIN/../nvidia/cuda_runtime/lib"), MISSING)
        self.assertIn(right, finding["fixes"][0]["code"])
        self.assertEqual(finding["evidence"]["needed_by"], ["ops.whl!/ops/é/ext.so"])

    def test_a_bundled_library_must_not_come_from_this_machine(self) -> None:
        self.library("here/libcore.so")
        self.library("ext.so", flags="here/libcore.so")
        self.package("a.whl", {"a/ext.so": Path("ext.so"), "b/libcore.so": Path("here/libcore.so")})
        self.environment["LD_LIBRARY_PATH"] = str(self.folder / "here")
        self.expect("a.whl", "warning shared-library-not-found")

    def test_import_torch_loads_libraries_first(self) -> None:
        runtime = "site-packages/nvidia/cuda_runtime/lib/libcudart.so.11.0"
        torch = "site-packages/torch/lib/libc10.so"
        for name in (runtime, torch, "libcudart.so.10.2"):
            self.library(name)
        self.library("site-packages/a/ext.so", flags=f"{torch} {runtime}")
        self.library("site-packages/b/ext.so", flags=runtime)
        self.library("site-packages/c/ext.so", flags=f"{torch} libcudart.so.10.2")
        self.expect("site-packages/a")
        self.expect("site-packages/b", "warning shared-library-not-found")
        self.expect("site-packages/c", MISSING)

    def test_runtimes_mix_only_in_one_process(self) -> None:
        for name, runtime in (("a.so", "libcudart.so.11.0"), ("b.so", "libcudart.so.12")):
            self.library(runtime)
            self.library(name, flags=f"{runtime} -Wl,-rpath,$ORIGIN")
        self.expect("a.so b.so", "warning mixed-cuda-runtimes")
        self.expect(".")

    def test_abi_mismatch_names_the_member(self) -> None:
        header = "#include <string>\nstd::string title();\nint absent(std::string);\n"
        self.write("core.cpp", header + 'std::string title() { return ""; }')
        self.write("user.cpp", header + "int use() { return absent(title()); }")
        self.build("g++ -c user.cpp core.cpp")
        self.expect("user.o core.o")
        self.build("g++ -c -D_GLIBCXX_USE_CXX11_ABI=0 core.cpp", "ar rc liba.a user.o core.o")
        (finding,) = self.expect("liba.a", "error cxx11-abi-mismatch")
        self.assertEqual(finding["subject"], "title")
        self.assertEqual(finding["evidence"]["file"], "liba.a(user.o)")
        self.assertEqual(finding["fixes"][0]["code"], "-D_GLIBCXX_USE_CXX11_ABI=0")

    def test_needed_versions(self) -> None:
        source = "#include <string>\nstd::string twice(std::string s) { return s + s; }"
        self.library("ext.so", source, "-Wl,-rpath,$ORIGIN/old")
        needs = self.inspect("ext.so")["binaries"][0]["needs"]
        self.assertRegex(needs["glibc"], r"^2\.\d+")
        self.assertRegex(needs["glibcxx"], r"^3\.4\.\d+$")
        self.library("old/libstdc++.so.6", flags="-nostdlib -Wl,--default-symver")
        self.expect("ext.so", "error libstdcxx-too-old")
