"""`env`, on a real virtual environment whose packages are stand-ins of a few lines."""

from __future__ import annotations

import json
import shutil
import sys
from pathlib import Path

from inspect_support import InspectTest
from support import Json, problems

SITE = f"venv/lib/python3.{sys.version_info.minor}/site-packages"
C10 = f"{SITE}/torch/lib/libc10.so"
JITLINK = f"{SITE}/nvidia/nvjitlink/lib/libnvJitLink.so.12"
SPARSE = f"{SITE}/nvidia/cusparse/lib/libcusparse.so.12"
EXTENSION = f"{SITE}/fastops/_C.abi3.so"
MODULE = 'extern "C" int PyErr_Occurred(); extern "C" int PyInit_%s() { return PyErr_Occurred(); }'
USES_TORCH = MODULE % "_C" + "namespace c10 { int check(int); } int f() { return c10::check(3); }"
CREATE = "__nvJitLinkCreate_12_"
MISMATCH = "cuda-library-version-mismatch"


class EnvTest(InspectTest):
    def setUp(self) -> None:
        super().setUp()
        self.build_with([sys.executable, "-m", "venv", "--without-pip", "venv"])
        self.jitlink(JITLINK, 4)
        create = 'extern "C" int NAME(); int f() { return NAME(); }'.replace("NAME", CREATE + "4")
        self.library(SPARSE, create, f"{JITLINK} -Wl,-rpath,$ORIGIN/../../nvjitlink/lib")
        self.library(C10, "namespace c10 { int check(int) { return 0; } }")
        cuda = f"{SITE}/torch/lib/libtorch_cuda.so"
        self.library(cuda, flags=f"{SPARSE} -Wl,-rpath,$ORIGIN/../../nvidia/cusparse/lib")
        self.write(f"{SITE}/torch/__init__.py", "open('imported', 'w')\n")
        self.write(f"{SITE}/torch/version.py", "__version__ = '2.5.1+cu124'\r\ncuda = '12.4'\r\n")
        self.library(EXTENSION, USES_TORCH, C10)
        self.record("torch", "2.5.1", [C10, cuda], "nvidia-nvjitlink-cu12==12.4.127")
        self.record("fastops", "1.0", [EXTENSION])
        self.record("nvidia_nvjitlink_cu12", "12.4.127", [JITLINK])
        self.settings = {"PATH": "/usr/bin:/bin", "TMPDIR": str(self.temporary)}

    def jitlink(self, path: str, minor: int) -> None:
        source = "".join(f'extern "C" void {CREATE}{m}() {{}}' for m in range(minor + 1))
        self.library(path, source, "-Wl,--default-symver")

    def record(self, name: str, version: str, files: list[str], requires: str = "") -> None:
        info = f"{SITE}/{name}-{version}.dist-info"
        needs = f"Requires-Dist: {requires}\n" if requires else ""
        self.write(f"{info}/METADATA", f"Name: {name}\nVersion: {version}\n{needs}")
        self.write(f"{info}/INSTALLER", "pip\n")
        sizes = {Path(f).relative_to(SITE): (self.folder / f).stat().st_size for f in files}
        rows = [f"{path},,{size}\r\n" for path, size in sizes.items()]
        self.write(f"{info}/RECORD", "".join(rows))

    def env(self, *wanted: str, arguments: str = "venv --for A100 --driver 12.4") -> Json:
        """Requires exactly these warnings and errors, each as "severity rule"."""
        building, self.environment = self.environment, self.settings
        report = self.report("env", *arguments.split())
        self.environment = building
        found = problems(report)
        self.assertEqual([f"{f['severity']} {f['rule']}" for f in found], list(wanted), found)
        self.assertEqual(report["not_checked"], [])
        return report

    def fix(self, report: Json) -> str:
        return str(problems(report)[0]["fixes"][0]["code"])

    def test_a_healthy_environment(self) -> None:
        self.library("libmpi.so.40")
        self.library(f"{SITE}/fastops/mpi.so", MODULE % "mpi", "libmpi.so.40")
        for name in ("core", "bridge"):
            uses = USES_TORCH.replace("_C", name) if name == "bridge" else MODULE % name
            self.library(f"{SITE}/arrays/{name}.so", uses)
        self.library("libcudart.so.11.0")
        self.library(f"{SITE}/quant/libquant_cuda118.so", flags="libcudart.so.11.0")
        self.library(f"{SITE}/quant/libquant_cuda124.so")
        torch, fastops = self.env()["python"]["packages"]
        self.assertEqual((fastops["name"], fastops["fits_torch"]), ("fastops", True))
        jitlink = torch["libraries"][1]
        self.assertEqual(jitlink["path"], str(self.folder / JITLINK))
        self.assertEqual(jitlink["release"], "12.4.127")
        self.assertEqual(jitlink["from"], "pip: nvidia-nvjitlink-cu12")
        self.assertFalse((self.folder / "imported").exists())
        self.expect(SITE)
        self.settings["VIRTUAL_ENV"] = str(self.folder / "venv")
        for where in ("", "venv/bin/python", SITE):
            self.env("error driver-too-old", arguments=f"{where} --for A100 --driver 11.8")
        self.assertIn("not a Python environment", self.doctor("env", ".").stderr)

    def test_extensions_for_another_torch_or_python(self) -> None:
        self.record("fastops", "1.0", [EXTENSION], "torch==2.4.0")
        report = self.env("warning torch-extension-abi-mismatch")
        self.assertTrue(self.fix(report).endswith("-m pip install fastops torch==2.5.1"))
        self.record("fastops", "1.0", [EXTENSION])
        self.library(C10, "namespace c10 { int check(unsigned) { return 0; } }")
        report = self.env("error torch-extension-abi-mismatch")
        self.assertIn("--no-binary fastops", self.fix(report))
        self.library(EXTENSION, MODULE.replace("PyErr_Occurred", "PyNovel_Call") % "_C")
        self.env("error undefined-symbol")

    def test_an_editable_install(self) -> None:
        self.write("project/mine/__init__.py", "")
        self.library("project/mine/_C.so", USES_TORCH.replace("check", "gone"), C10)
        self.env()
        self.write(f"{SITE}/mine.pth", f"{self.folder}/project\n")
        self.env("error torch-extension-abi-mismatch")

    def test_another_copy_of_a_library(self) -> None:
        self.settings["LD_LIBRARY_PATH"] = str(self.folder / "toolkit")
        self.jitlink("toolkit/libnvJitLink.so.12", 6)
        self.env()
        self.jitlink("toolkit/libnvJitLink.so.12", 1)
        self.assertEqual(self.fix(self.env(f"error {MISMATCH}")), "unset LD_LIBRARY_PATH")
        del self.settings["LD_LIBRARY_PATH"]
        self.jitlink(JITLINK, 6)
        self.assertIn("nvidia-nvjitlink-cu12==12.4.127", self.fix(self.env(f"warning {MISMATCH}")))
        (self.folder / JITLINK).unlink()
        report = self.env("error shared-library-not-found")
        self.assertIn("nvidia-nvjitlink-cu12==12.4.127", self.fix(report))

    def test_torch_without_cuda(self) -> None:
        self.library("libc10_cuda.so")
        self.library(EXTENSION, USES_TORCH, f"{C10} libc10_cuda.so")
        self.write(f"{SITE}/torch/version.py", "__version__ = '2.5.1+cpu'\ncuda = None\n")
        self.env("error torch-cpu-only-build")

    def test_jax_opens_its_libraries_by_name(self) -> None:
        self.library(f"{SITE}/jax_plugins/xla_cuda12/xla_cuda_plugin.so")
        self.write(f"{SITE}/jax_plugins/xla_cuda12/__init__.py", "_load_nvidia_libraries()")
        self.library("empty.so", flags="-Wl,-soname,libempty.so")
        folder = self.folder / SITE / "nvidia/all/lib"
        folder.mkdir(parents=True)
        for name in ("cudart.so.12", "cublas.so.12", "cublasLt.so.12", "cusolver.so.11"):
            shutil.copy(self.folder / "empty.so", folder / f"lib{name}")
        (finding,) = problems(self.env("warning shared-library-not-found"))
        self.assertEqual(finding["subject"], "libcufft.so.11")

    def test_a_conda_package(self) -> None:
        shutil.rmtree(self.folder / SITE / "fastops-1.0.dist-info")
        files = {"files": [EXTENSION.removeprefix("venv/")], "name": "fast-ops"}
        self.write("venv/conda-meta/fast-ops-1.0-py_0.json", json.dumps(files, indent=2))
        self.library(C10)
        report = self.env("error torch-extension-abi-mismatch")
        self.assertRegex(self.fix(report), "^conda .* fast-ops$")

    def test_device_code_and_the_compiler(self) -> None:
        self.write("k.cu", USES_TORCH + "__global__ void fill(int* p) { *p = 1; }")
        self.build(f"nvcc -shared -Xcompiler -fPIC -gencode arch=compute_80,code=sm_80 k.cu {C10} "
                   f"-o {EXTENSION}")
        self.env(arguments="venv --for A10")
        report = self.env("error no-kernel-image", arguments="venv --for H100")
        self.assertTrue(self.fix(report).startswith("TORCH_CUDA_ARCH_LIST=9.0 "))
        self.write(f"{SITE}/torch/version.py", "__version__ = '1.9.0'\ncuda = '10.2'\n")
        self.settings["PATH"] += f":{Path(self.require('nvcc')).parent}"
        self.env("warning torch-cuda-version-mismatch", arguments="venv --for A10")
