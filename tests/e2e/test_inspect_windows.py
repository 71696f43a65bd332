"""Windows files, linked by the real linker around device code from the real nvcc."""

from __future__ import annotations

from pathlib import Path

from inspect_support import InspectTest

COMPILE = "clang --target=x86_64-w64-windows-gnu -c"
LINK = "ld -m i386pep --shared -e 0"
EXTENSION = r"""
__asm__(".section .nv_fatb,\"dr\"\n.incbin \"k.fatbin\"\n.text");
__declspec(dllimport) int runtime(void), blas(void);
int f(void) { return runtime() + blas(); }
"""


class WindowsTest(InspectTest):
    def test_device_code_and_imports(self) -> None:
        self.write("k.cu", "__global__ void fill(int* p) { *p = 1; }")
        self.write("ext.c", EXTENSION)
        self.build("nvcc -fatbin -gencode arch=compute_86,code=[sm_86,compute_86] k.cu")
        for function, library in (("runtime", "cudart64_13.dll"), ("blas", "cublas64_13.dll")):
            self.write("a.c", f"__declspec(dllexport) int {function}(void) {{ return 0; }}")
            self.build(f"{COMPILE} a.c", f"{LINK} a.o -o {library}")
        self.build(f"{COMPILE} ext.c", f"{LINK} ext.o cudart64_13.dll cublas64_13.dll -o ext.pyd")
        wheel = "a-1-cp312-cp312-win_amd64.whl"
        self.package(wheel, {f"a/{name}": Path(name) for name in ("ext.pyd", "cudart64_13.dll")})

        report = self.inspect(f"{wheel} --for sm_89,sm_90")
        self.assertEqual(report["status"], "clean")
        extension = report["binaries"][0]
        self.assertEqual(list(extension["images"]), ["sm_86", "compute_86"])
        self.assertEqual(extension["needs"]["cuda_runtime"], "cudart64_13.dll")
        absent = [f for f in report["findings"] if f["rule"] == "shared-library-not-found"]
        self.assertEqual([finding["subject"] for finding in absent], ["cublas64_13.dll"])
        (finding,) = self.expect("ext.pyd --for sm_80", "error no-kernel-image")
        self.assertEqual(finding["subject"], "fill")
        self.expect("ext.pyd --for sm_86 --driver 12.8", "error driver-too-old")
        self.write("cut.dll", (self.folder / "ext.pyd").read_bytes()[:1500])
        self.assertIn("truncated", self.doctor("inspect", "cut.dll").stderr)
