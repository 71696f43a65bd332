"""Device code and launches, as the real nvcc builds them."""

from __future__ import annotations

import re
import shutil

from inspect_support import CASES, InspectTest

CHECKED = """
__global__ void NAME(int* p) { *p = 1; }
int run_NAME(int* p) { NAME<<<1, 1>>>(p); return cudaGetLastError(); }
"""
UNCHECKED = """
__global__ void fill(int* p) { *p = 1; }
void check();
void run(int* p) { fill<<<1, 1>>>(p); AFTER; }
"""


def gencode(*architectures: str) -> str:
    return " ".join(f"-gencode arch=compute_{each},code=sm_{each}" for each in architectures)


class KernelsTest(InspectTest):
    def kernel(self, name: str, flags: str, extra: str = "") -> None:
        self.write(f"{name}.cu", CHECKED.replace("NAME", name) + extra)
        self.build(f"nvcc -c -Xcompiler -fPIC {flags} {name}.cu")

    def test_table_of_architectures(self) -> None:
        self.kernel("scale", "-arch=sm_80")
        text = self.doctor("inspect", "scale.o").stdout
        self.assertRegex(text, r"sm_75\W+no\W")
        self.assertRegex(text, r"sm_80\W+natively.*sm_80 [\d.]+ kB, compute_80 \d+ B")
        self.assertRegex(text, r"sm_86\W+natively")
        self.assertRegex(text, r"sm_90\W+by JIT")

    def test_the_advised_flag_cures_the_error(self) -> None:
        self.kernel("scale", gencode("80"))
        (finding,) = self.expect("--for H100,8.6 scale.o", "error no-kernel-image")
        self.kernel("scale", gencode("80") + " " + finding["fixes"][0]["code"].splitlines()[0])
        self.expect("scale.o --for H100 --for 8.6")

    def test_a_library_that_picks_by_gpu_is_not_broken(self) -> None:
        self.kernel("generic", gencode("80", "90"))
        self.kernel("fast", gencode("90a"))
        self.write(
            "pick.cu",
            "int pick() { int major = 0;"
            "cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0); return major; }",
        )
        self.build(
            "nvcc -shared generic.o fast.o -o libblind.so",
            "nvcc -shared -Xcompiler -fPIC generic.o fast.o pick.cu -o libpicks.so",
        )
        self.expect("libblind.so --for sm_80", "error no-kernel-image")
        self.assertEqual(self.notes("libpicks.so --for sm_80"), ["no-kernel-image"])
        self.expect("libpicks.so --for sm_75", "error no-kernel-image")
        self.expect("libpicks.so --driver 11.8", "error driver-too-old")

    def test_a_kernel_that_host_code_does_not_know_is_not_missed(self) -> None:
        extra = "#if __CUDA_ARCH__ == 800\n__global__ void spare() {}\n#endif\n"
        self.kernel("scale", gencode("80", "90"), extra)
        self.expect("scale.o --for sm_90")

    def test_relocatable_code(self) -> None:
        self.write("gain.cu", "__device__ int gain(int x) { return 2 * x; }")
        self.build(f"nvcc -dc {gencode('80')} gain.cu")
        self.kernel("scale", "-dc -gencode arch=compute_90,code=lto_90")
        self.expect("gain.o --for sm_90", "warning no-kernel-image")
        (finding,) = self.expect("scale.o --for sm_80", "error no-kernel-image")
        self.assertEqual(finding["subject"], "scale")
        self.build("g++ -shared scale.o -o libscale.so")
        self.expect("libscale.so", "error device-link-step-missing")

    def test_a_device_link_for_another_architecture(self) -> None:
        self.kernel("scale", "-dc " + gencode("90"), "int main() {}")
        self.build("nvcc scale.o -o app")
        self.report("inspect", "app", "--for", "sm_90", exit_code=3)
        (finding,) = self.expect("app --for sm_75,sm_90", "error no-kernel-image")
        self.build(f"nvcc scale.o -o app {finding['fixes'][0]['code']}")
        self.expect("app --for sm_90")

    def test_the_advice_cures_a_kernel_that_is_exported_twice(self) -> None:
        case = self.build_case("template-kernel-exported-by-two-libraries")
        self.expect("libleft.so libright.so", "warning kernel-exported-twice")
        (finding,) = self.expect("app", "error kernel-exported-twice")
        self.build_with(case["commands"][1] + finding["fixes"][0]["code"].split())
        self.expect("app")

    def test_bare_device_code(self) -> None:
        self.write("k.cu", "__global__ void k() {}")
        for kind in ("fatbin", "cubin", "ptx"):
            self.build(f"nvcc -{kind} -arch=sm_90 k.cu")
            self.expect(f"k.{kind} --for sm_90")
            self.expect(f"k.{kind} --for sm_80", "error no-kernel-image")

    def test_an_inlined_launch_without_device_code(self) -> None:
        shutil.copytree(CASES / "template-instantiated-on-host-only", self.folder / "case")
        shutil.copy(CASES / "buffer.h", self.folder / "case")
        self.build("nvcc -O2 -arch=sm_90 case/ramp.cu case/main.cpp -o app")
        (finding,) = self.expect("app", "warning kernel-without-device-code")
        self.assertIn("run_double (perhaps an instance of ramp)", finding["subject"])

    def test_unchecked_launches(self) -> None:
        self.write("alone.cu", UNCHECKED.replace("AFTER", ""))
        self.write("helped.cu", UNCHECKED.replace("AFTER", "check()"))
        self.write("check.cu", "void check() { if (cudaGetLastError()) throw 1; }")
        self.build(
            "nvcc -c -Xcompiler -fPIC alone.cu helped.cu check.cu",
            "ar rcT libalone.a alone.o check.o",
            "ar rc libhelped.a helped.o check.o",
            "nvcc -shared alone.o -o libstatic.so",
            "nvcc -shared -cudart shared alone.o -o libshared.so",
            "strip libstatic.so libshared.so",
        )
        (finding,) = self.expect("libalone.a", "warning unchecked-launch")
        self.assertEqual(finding["subject"], "libalone.a(alone.o)")
        self.assertEqual(self.notes("libhelped.a"), ["unchecked-launch"])
        self.assertEqual(self.notes("libstatic.so"), ["not-visible-in-binary"])
        rules = [finding["rule"] for finding in self.inspect("libshared.so")["findings"]]
        self.assertIn("unchecked-launch", rules)

    def test_kernels_equal_those_of_cuobjdump(self) -> None:
        cuobjdump = self.require("cuobjdump")
        extra = "template <int N> __global__ void t() {}\ntemplate __global__ void t<1>();"
        self.kernel("scale", gencode("80", "90a") + " -Xfatbin -compress-all", extra)
        theirs = set()
        for part in self.execute(cuobjdump, "-symbols", "scale.o").stdout.split("arch = ")[1:]:
            theirs |= {(part.split()[0], name) for name in re.findall(r"STO_ENTRY +(\S+)", part)}
        kernels = self.inspect("scale.o --kernels")["binaries"][0]["kernels"]
        self.assertEqual(len(theirs), 4)
        self.assertEqual({(image, k["symbol"]) for k in kernels for image in k["images"]}, theirs)
