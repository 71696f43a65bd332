"""Every entry of a database is checked as the real tools would compile it, or listed as a gap."""

from __future__ import annotations

import json
import re

from project_support import AGREEING, DIFFERING, KERNEL, ONLY_SOURCES, ProjectTest, verdicts
from support import ROOT, Json, problems

MISMATCH = [("layout-mismatch", "Params")]
ACROSS = [("layout-mismatch-across-files", "Params")]
WIDE_IF = "struct Params {{\n  char first;\n#if {}\n  double more;\n#endif\n  int last;\n}};\n"
HOST = '#include "params.h"\nint last_of(Params* p) { return p->last; }\n'


class DatabaseEntries(ProjectTest):
    def entry(self, command: str, file: str = "a.cu", directory: str = ".") -> Json:
        return {"directory": str(self.folder / directory), "command": command, "file": file}

    def save(self, *entries: Json) -> None:
        self.write("compile_commands.json", json.dumps(entries))

    def write_kernel(self, header: str, folder: str = ".") -> None:
        self.write(f"{folder}/params.h", header)
        self.write(f"{folder}/a.cu", KERNEL)

    def test_entries_that_differ_only_in_their_folder(self) -> None:
        self.write("a.cu", KERNEL)
        self.write("debug/params.h", AGREEING)
        self.write("release/params.h", DIFFERING)
        self.save(*(self.entry("nvcc -I. -c ../a.cu", "../a.cu", d) for d in ("debug", "release")))
        self.assertEqual(verdicts(self.check_project()), MISMATCH)

    def test_an_empty_argument_is_wrong_usage(self) -> None:
        for arguments in (["-p", ""], [""], ["-p", ".", "--shard", ""]):
            result = self.doctor("check", *arguments)
            self.assertEqual(result.returncode, 2)
            self.assertIn("empty", result.stderr)

    def test_the_shell_parts_of_a_command(self) -> None:
        self.write_kernel(AGREEING, "sub")
        self.save(
            self.entry("cd sub && NVCC_APPEND_FLAGS='-Xcompiler -fpack-struct' nvcc -c a.cu"),
            self.entry("nvcc $(cat flags) -c sub/a.cu", "sub/a.cu"),
        )
        report = self.check_project()
        self.assertEqual(verdicts(report), MISMATCH)
        self.assertIn("-fpack-struct", problems(report)[0]["evidence"]["cause"]["text"])
        self.assertEqual([gap["what"] for gap in report["not_checked"]], ["sub/a.cu"])

    def test_a_launcher_of_the_projects_own_is_run(self) -> None:
        self.write_kernel(AGREEING)
        self.write_script("launch", 'exec "$@" -Xcompiler -fpack-struct')
        self.save(self.entry("./launch nvcc -c a.cu"))
        self.assertEqual(verdicts(self.check_project()), MISMATCH)

    def test_a_build_folder_behind_a_link_and_a_dollar_in_a_name(self) -> None:
        self.write_kernel(AGREEING)
        self.write_kernel(DIFFERING, "a$b")
        (self.folder / "a$b/out").mkdir()
        (self.folder / "build").symlink_to("a$b/out")
        self.save(self.entry("nvcc -c ../a.cu", "../a.cu", "build"))
        self.assertEqual(verdicts(self.check_project()), MISMATCH)

    def test_own_code_that_looks_like_a_librarys(self) -> None:
        body = WIDE_IF.format("defined(__CUDA_ARCH__)")
        self.write("include/cuda/params.h", f"namespace cuda {{\n{body}}}\n")
        self.write(
            "a.cu",
            "#include <cuda/params.h>\nint size = sizeof(cuda::Params); cuda::Params used;\n"
            "__global__ void use(void* p) { static_cast<cuda::Params*>(p)->last = 1; }\n",
        )
        self.save(self.entry("nvcc -isystem include -c a.cu"))
        [finding] = problems(self.check_project())
        self.assertEqual(finding["subject"], "cuda::Params")
        self.assertEqual(finding["evidence"]["cause"]["kind"], "conditional")

    def test_link_time_optimisation_means_relocatable_code(self) -> None:
        self.write_kernel(WIDE_IF.format("defined(__CUDACC_RDC__) && defined(__CUDA_ARCH__)"))
        self.save(self.entry("nvcc -dlto -arch=sm_80 --brief-diagnostics true -c a.cu"))
        self.assertEqual(verdicts(self.check_project()), MISMATCH)

    def test_the_table_has_every_option_of_nvcc(self) -> None:
        table = (ROOT / "src/toolchain/option_table.cpp").read_text()
        listed = re.findall(
            r"(?m)^(--\S+) +(\S.*?)? *\((-\S+)\)", self.execute(self.nvcc, "--help").stdout
        )
        self.assertGreater(len(listed), 100)
        for long_name, value, name in listed:
            row = re.search(rf'\{{"{name}", "{long_name}"(, Takes::\w*value)?', table)
            assert row, f"the table lacks {long_name}"
            if value:
                self.assertTrue(row[1], f"{long_name} takes {value}")

    def test_host_files_however_they_are_compiled(self) -> None:
        self.require("clang++")
        self.write_kernel(WIDE_IF.format("defined(WIDE)"))
        module = 'module;\n#include "params.h"\nexport module m;\nexport Params made{};\n'
        for name, source in (("b.gen", HOST), ("b.cpp", HOST), ("m.cppm", module)):
            self.write(name, source)
        self.write("m.modmap", "$root .\nm m.gcm\n")
        before = {path.name for path in self.folder.iterdir()} | {"compile_commands.json"}
        for command in (
            "g++ -x c++ -c b.gen",
            "clang++ -flto -fwhole-program-vtables -fsanitize=cfi -fvisibility=hidden -c b.cpp",
            "clang++ -fprofile-instr-generate -fcoverage-mapping -gline-tables-only -c b.cpp",
            "clang++ -Xclang -include-pch -Xclang unbuilt.pch @unbuilt.modmap -c b.cpp",
            "clang++ -std=c++20 -c m.cppm",
            "g++ -std=c++20 -fmodules-ts -fmodule-mapper=m.modmap -x c++ -c m.cppm",
        ):
            with self.subTest(command):
                self.save(
                    self.entry("nvcc -c a.cu"), self.entry(f"{command} -DWIDE", command.split()[-1])
                )
                report = self.check_project()
                self.assertEqual((verdicts(report), report["not_checked"]), (ACROSS, []))
        self.assertEqual({path.name for path in self.folder.iterdir()}, before)

    def test_an_object_without_debug_information_agrees_with_nothing(self) -> None:
        self.write_kernel(AGREEING)
        self.write("b.cpp", HOST)
        self.write_script("bin/g++", 'exec g++ "$@" -g1')
        self.save(self.entry("nvcc -c a.cu"), self.entry("bin/g++ -c b.cpp", "b.cpp"))
        [gap] = self.check_project(exit_code=3)["not_checked"]
        self.assertIn("debug information", gap["why"])

    def test_gcc_and_clang_spell_templates_differently(self) -> None:
        self.require("clang++")
        arguments = (
            "unsigned long; long long; short; unsigned short; const char*; char* const; float[3]; "
            "void (*)(long); int Plain::*; Size<4>; Small<-2>; Letter<'a'>; Letter<1>; "
            "Letter<-3>; Byte<200>; Flag<true>; Chosen<Kind::second>; Old<blue>; Pack<>; "
            "Pack<long, Pack<const unsigned*>>; Of<Pack>; At<&global>; decltype(nullptr); "
            "unsigned __int128; std::pair<long, unsigned char>;  volatile Plain*"
        ).split("; ")
        self.write(
            "params.h",
            """#include <utility>
            struct Plain {}; enum class Kind { first, second }; enum Colour { red, blue };
            extern int global;
            template <unsigned long> struct Size; template <short> struct Small;
            template <char> struct Letter; template <unsigned char> struct Byte;
            template <bool> struct Flag; template <Kind> struct Chosen {};
            template <Colour> struct Old {}; template <class...> struct Pack;
            template <template <class...> class> struct Of; template <int*> struct At;
            template <class T> struct Box {
            #ifdef WIDE
              double more;
            #endif
              int last;
            };\n""",
        )
        boxes = [f"Box<{argument}>" for argument in arguments]
        kernels = (f"__global__ void k({box} b, int* out) {{ *out = b.last; }}\n" for box in boxes)
        self.write("a.cu", '#include "params.h"\n' + "".join(kernels))
        objects = [f"{box} object{number};\n" for number, box in enumerate(boxes)]
        objects.append("Kind kind; Colour colour;\n")
        self.write("b.cpp", '#include "params.h"\n' + "".join(objects))
        self.save(self.entry("nvcc -c a.cu"), self.entry("clang++ -DWIDE -c b.cpp", "b.cpp"))
        [finding] = problems(self.check_project())
        found = [instance["subject"] for instance in finding["evidence"]["instances"]]
        self.assertEqual(len(found), len(boxes), found)

    def test_one_line_of_source_is_one_finding(self) -> None:
        self.write(
            "a.cu",
            """#ifdef __CUDA_ARCH__
            using real = float;
            #else
            using real = double;
            #endif
            template <int N> struct Tile { real cells[N]; int last; };
            struct Point { real x; int last; };
            struct Other {
            #ifdef __CUDA_ARCH__
              int more;
            #endif
              int last;
            };
            __global__ void use(Tile<1> a, Tile<2> b, Point c, Other d, int* out) {
              *out = a.last + b.last + c.last + d.last;
            }\n""",
        )
        first, second = problems(self.report("check", "a.cu", *ONLY_SOURCES))
        subjects = [instance["subject"] for instance in first["evidence"]["instances"]]
        self.assertEqual((subjects, second["subject"]), (["Tile<1>", "Tile<2>", "Point"], "Other"))
