"""A PyTorch extension whose sources are checked, under PyTorch's own flags, before they compile."""

import subprocess
import sys
import sysconfig

import torch
from setuptools import setup
from torch.utils import cpp_extension

SOURCES = ["kernels.cu"]
NVCC_FLAGS = ["-std=c++17"]


def check_sources() -> None:
    extension = cpp_extension.CUDAExtension("my_extension", SOURCES)
    flags = [*cpp_extension.COMMON_NVCC_FLAGS, *NVCC_FLAGS]
    flags += [f"-I{folder}" for folder in (*extension.include_dirs, sysconfig.get_path("include"))]
    flags += [f"-DTORCH_EXTENSION_NAME={extension.name}", "-DTORCH_API_INCLUDE_EXTENSION_H"]
    flags += [f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}"]
    nvcc = f"{cpp_extension.CUDA_HOME}/bin/nvcc"
    command = ["cuda-doctor", "check", *SOURCES, "--no-probes", "--nvcc", nvcc, "--", *flags]
    if subprocess.run(command).returncode != 0:
        sys.exit("cuda-doctor stopped the build")


class CheckedBuild(cpp_extension.BuildExtension):  # type: ignore[misc]
    def build_extensions(self) -> None:
        check_sources()
        super().build_extensions()


setup(
    name="my_extension",
    ext_modules=[
        cpp_extension.CUDAExtension(
            "my_extension", SOURCES, extra_compile_args={"cxx": [], "nvcc": NVCC_FLAGS}
        )
    ],
    cmdclass={"build_ext": CheckedBuild},
)
