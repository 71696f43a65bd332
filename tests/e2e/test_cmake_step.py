"""cuda_doctor_check() in projects of several targets."""

from __future__ import annotations

from pathlib import Path

from support import DOCTOR, DoctorTest

SOURCES = {
    "params.h": "struct Params { char tag;\n#ifdef WIDE\ndouble more;\n#endif\nint count; };\n",
    "k.cu": '#include "params.h"\n__global__ void step(Params* p) { p->count = 1; }\n'
    "void launch(Params* p) { step<<<1, 1>>>(p); }\n",
    "main.cpp": '#include "params.h"\nvoid launch(Params*);\n'
    "int main() { Params p{}; launch(&p); }\n",
    "plain.cpp": "int plain() { return 0; }\n",
    "late.cu": '#include "never_made.h"\n',
    "my lib/CMakeLists.txt": """
        add_library(wide STATIC ../k.cu)
        add_library(ns::wide ALIAS wide)
        target_compile_definitions(wide PRIVATE WIDE "LIST=a[1]")
        add_library(local INTERFACE IMPORTED)
        target_link_libraries(wide PRIVATE $<$<BOOL:$<TARGET_PROPERTY:local,TYPE>>:local>)
        add_library(narrow STATIC ../k.cu)
        add_library(middle STATIC ../plain.cpp)
        target_link_libraries(middle PRIVATE
                              $<BUILD_INTERFACE:$<$<TARGET_EXISTS:local>:ns::wide>>)
        add_custom_command(OUTPUT made.cu COMMAND ${CMAKE_COMMAND} -E copy
                           ${CMAKE_SOURCE_DIR}/k.cu made.cu VERBATIM)
        add_library(made STATIC made.cu)
        target_include_directories(made PRIVATE ..)
        """,
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.22)
        project(user CXX CUDA)
        find_package(CudaDoctor REQUIRED)
        function(program name)
          add_executable(${name} main.cpp)
          target_link_libraries(${name} ${ARGN})
          cuda_doctor_check(${name})
        endfunction()
        program(through_two middle)
        program(by_condition $<IF:$<CONFIG:Other>,wide,narrow>)
        program(of_generated made)
        add_subdirectory("my lib")

        add_library(parts OBJECT k.cu)
        target_compile_definitions(parts PRIVATE WIDE)
        add_library(whole $<TARGET_OBJECTS:parts>)
        cuda_doctor_check(whole)
        add_executable(with_objects main.cpp $<$<BOOL:1>:$<TARGET_OBJECTS:parts>>)
        cuda_doctor_check(with_objects)
        add_library(no_cuda plain.cpp)
        cuda_doctor_check(no_cuda STRICT)
        add_library(unchecked late.cu)
        cuda_doctor_check(unchecked)
        add_library(tolerated late.cu)
        cuda_doctor_check(tolerated ALLOW_INCOMPLETE)
        """,
}
ACROSS = "error[layout-mismatch-across-files]"


class Step(DoctorTest):
    def assert_steps(self, generator: str, *expected: tuple[str, bool, str]) -> None:
        self.require("nvcc")
        for name, text in SOURCES.items():
            self.write(f"my app/{name}", text)
        prefix = f"-DCMAKE_PREFIX_PATH={self.scratch}"
        for command in (
            ("--install", str(Path(DOCTOR).parent), "--prefix", str(self.scratch)),
            ("-S", "my app", "-B", "build", "-G", generator, prefix),
        ):
            result = self.execute("cmake", *command)
            self.assertEqual(result.returncode, 0, result.stderr)
        for target, passes, said in expected:
            result = self.execute("cmake", "--build", "build", "-t", f"{target}-cuda-doctor")
            output = result.stdout + result.stderr
            with self.subTest(target):
                self.assertEqual(result.returncode == 0, passes, output)
                self.assertIn(said, output)

    def test_with_make(self) -> None:
        self.assert_steps(
            "Unix Makefiles",
            ("through_two", False, ACROSS),
            ("by_condition", True, "Checked 2 files"),
            ("of_generated", True, "Checked 2 files"),
            ("whole", True, "Checked 1 file"),
            ("with_objects", False, ACROSS),
            ("no_cuda", True, "neither compiles nor links"),
            ("unchecked", False, "ALLOW_INCOMPLETE"),
            ("tolerated", True, "goes on"),
        )

    def test_with_ninja_and_several_configurations(self) -> None:
        self.require("ninja")
        self.assert_steps("Ninja Multi-Config", ("through_two", False, ACROSS))

    def test_one_line_covers_the_project(self) -> None:
        self.require("nvcc")
        for name in ("params.h", "k.cu", "main.cpp", "late.cu"):
            self.write(name, SOURCES[name])
        self.write("lib/CMakeLists.txt", "add_library(wide ../k.cu)\n")
        self.write(
            "CMakeLists.txt",
            """
            cmake_minimum_required(VERSION 3.22)
            project(user CXX CUDA)
            find_package(CudaDoctor REQUIRED)
            cuda_doctor_check_project()
            add_subdirectory(lib)
            add_library(left_out EXCLUDE_FROM_ALL late.cu)
            add_executable(app main.cpp)
            target_link_libraries(app wide)
            target_compile_definitions(app PRIVATE WIDE)
            """,
        )
        self.execute("cmake", "--install", Path(DOCTOR).parent, "--prefix", self.scratch)
        result = self.execute("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.scratch}")
        self.assertEqual(result.returncode, 0, result.stderr)
        result = self.execute("cmake", "--build", "build")
        self.assertNotEqual(result.returncode, 0)
        self.assertIn(ACROSS, result.stdout)
        self.assertIn("Checked 2 files", result.stdout)
