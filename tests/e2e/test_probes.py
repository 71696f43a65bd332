"""The probe matrix, against real nvcc."""

from __future__ import annotations

import re
from pathlib import Path

from support import ROOT, DoctorTest, Json, problems

INCLUDE = ROOT / "probes" / "include"


def cell(report: Json, probe: str, flag_set: str) -> Json:
    rows = [row for row in report["probes"] if (row["probe"], row["flag_set"]) == (probe, flag_set)]
    assert len(rows) == 1, (probe, flag_set, rows)
    row: Json = rows[0]
    return row


def finding(report: Json, rule: str, subject: str) -> Json:
    found = [f for f in report["findings"] if (f["rule"], f["subject"]) == (rule, subject)]
    assert len(found) == 1, (rule, subject, [f["message"] for f in report["findings"]])
    only: Json = found[0]
    return only


def sizes(layouts: Json) -> tuple[int, int]:
    return layouts["host"]["size"], layouts["device"]["size"]


class MatrixTest(DoctorTest):
    """A whole matrix costs many seconds, so each test asks much of one."""

    def setUp(self) -> None:
        super().setUp()
        self.nvcc = self.require("nvcc")

    def test_healthy_machine(self) -> None:
        log = self.scratch / "calls"
        nvcc = self.write("nvcc", f'#!/bin/sh\necho >> "{log}"\nexec "{self.nvcc}" "$@"\n')
        nvcc.chmod(0o755)
        check = ("--nvcc", nvcc, "--gpu", "off", "--arch", "sm_80")
        report = self.report("check", *check, exit_code=0)
        self.assertEqual(problems(report), [])

        with self.subTest("only the macro with underscores works"):
            sets = ("default", "half-misspelt", "no-half-ops", "pytorch")
            own = [cell(report, "half-operators", name)["compiled"] for name in sets]
            theirs = [cell(report, "half-builtin-operators", name)["compiled"] for name in sets]
            self.assertEqual(own, [False, False, True, True])
            self.assertEqual(theirs, [True, True, False, False])
            self.assertFalse(cell(report, "bfloat16-operators", "pytorch")["compiled"])
            self.assertTrue(cell(report, "bfloat16-operators", "no-bf16-ops")["compiled"])
            fix = finding(report, "half-operator-ambiguity", "half-operators")["fixes"][0]
            self.assertEqual((fix["code"], fix["verified"]), ("-D__CUDA_NO_HALF_OPERATORS__", True))

        with self.subTest("the device's numbers are those of the generated code"):
            row = cell(report, "second-base", "default")
            second = next(each for each in row["types"] if each["name"] == "SecondBase")
            self.assertEqual((sizes(second), row["measured_on"]), ((40, 32), "compiler"))
            self.assertEqual(second["host"]["offsets"]["clock"], 8)
            self.assertEqual(second["device"]["offsets"]["clock"], 4)
            self.assertTrue(
                finding(report, "layout-mismatch", "SecondBase")["fixes"][0]["verified"]
            )

        with self.subTest("a second run starts no compiler and says the same"):
            log.unlink()
            self.environment["LC_ALL"] = "tr_TR.UTF-8"
            self.assertEqual(self.report("check", *check, exit_code=0), report)
            self.assertFalse(log.exists())
            self.assertEqual(list(self.temporary.iterdir()), [])

        with self.subTest("every finding has a page"):
            for rule in {each["rule"] for each in report["findings"]}:
                self.assertEqual(self.doctor("rules", rule).returncode, 0, rule)

        with self.subTest("MSVC"):
            self.require("clang++")
            note = finding(report, "layout-not-portable", "MatrixFunctor<float>")
            self.assertEqual([sizes(t) for t in note["evidence"]["targets"]], [(64, 68), (96, 104)])
            self.assertTrue(note["fixes"][0]["verified"])

    def test_own_flags_and_probes(self) -> None:
        manual = (ROOT / "docs" / "probes.md").read_text()
        for name, text in re.findall(r"```\w+\n(?://|#) (my-probes/\S+)\n(.*?)```", manual, re.S):
            extra = 'flag_sets = ["default"]\n' if name.endswith(".toml") else ""
            self.write(name.replace("my-probes", "my pröbes"), (text + extra).replace("\n", "\r\n"))
        self.write("my pröbes/typo/typo.cu", "__global__ void k() { undeclared(); }\n")
        self.write("my pröbes/typo/probe.toml", 'summary = "A typo"\nflag_sets = ["default"]\n')
        flags = (
            "-DCUDA_NO_HALF_OPERATORS",
            "-Xcompiler",
            "-fPIC,-fpack-struct",
            "-Werror=all-warnings",
        )
        report = self.report(
            "check", "--gpu", "off", "--probes-dir", "my pröbes", "--", *flags, exit_code=1
        )
        self.assertEqual(report["not_checked"], [])

        packed = finding(report, "layout-mismatch", "OverEmptyBase")
        self.assertEqual((packed["severity"], sizes(packed["evidence"])), ("error", (5, 8)))
        self.assertIn("Drop -Xcompiler -fpack-struct,", packed["fixes"][0]["summary"])
        self.assertTrue(packed["fixes"][0]["verified"])
        self.assertEqual(finding(report, "layout-mismatch", "SecondBase")["severity"], "note")

        useless = finding(report, "ineffective-flag", "-DCUDA_NO_HALF_OPERATORS")
        self.assertEqual(useless["severity"], "warning")
        self.assertEqual(useless["fixes"][0]["code"], "-D__CUDA_NO_HALF_OPERATORS__")
        self.assertTrue(useless["fixes"][0]["verified"])

        particle = finding(report, "layout-mismatch", "Particle")
        self.assertEqual(particle["location"]["file"], "my pröbes/particle/particle.cu")
        self.assertIn(
            "undeclared", finding(report, "probe-failed", "typo")["evidence"]["first_error"]
        )

    def test_on_a_gpu(self) -> None:
        if not any(Path(device).exists() for device in ("/dev/nvidiactl", "/dev/dxg")):
            self.skipTest("needs a GPU")
        flags = ("-Xcompiler", "-fpack-struct")
        report = self.report("check", "--gpu", "require", "--", *flags, exit_code=1)
        self.assertEqual(report["not_checked"], [])
        self.assertEqual(
            {f["rule"] for f in problems(report)} - {"ptx-too-new"}, {"layout-mismatch"}
        )
        self.assertEqual(
            {row["measured_on"] for row in report["probes"] if "types" in row}, {"gpu"}
        )
        for name in ("SecondBase", "OverEmptyBase"):
            self.assertEqual(
                finding(report, "layout-mismatch", name)["evidence"]["measured_on"], "gpu"
            )
        launch = cell(report, "launch", "default")
        self.assertEqual(launch["limits"]["grid_y"], 65535)
        self.assertEqual(
            [each["kernel_ran"] for each in launch["launches_past_limits"]], [False] * 3
        )


class ProbeFolderTest(DoctorTest):
    def refusal(self, folder: str) -> str:
        result = self.doctor("check", "--probes-dir", folder)
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        return result.stderr

    def test_wrong_folders_are_refused_before_any_work(self) -> None:
        self.assertIn("No such file", self.refusal("missing"))
        self.write("bare/a.cu", "")
        self.assertIn("has no probe.toml", self.refusal("bare"))
        self.write("empty/notes.txt", "")
        self.assertIn("no folder in empty has a probe.toml", self.refusal("empty"))
        self.write("launch/probe.toml", 'summary = "Mine"')
        self.assertIn("exactly one .cu file", self.refusal("launch"))
        self.write("launch/a.cu", "")
        self.assertIn("already a probe named launch", self.refusal("launch"))


class HeaderTest(DoctorTest):
    def run_program(self, source: str, *flags: str) -> str:
        self.write("main.cu", source)
        built = self.execute(self.require("nvcc"), f"-I{INCLUDE}", *flags, "main.cu", "-o", "main")
        self.assertEqual(built.returncode, 0, built.stderr)
        return self.execute("./main").stdout

    def test_members_are_found_by_their_bits_even_when_packed(self) -> None:
        source = f"""
            #define main unused_main
            #include "{ROOT}/probes/virtual-bases/virtual-bases.cu"
            #undef main
            struct Mixed {{
              char tag; int low : 3; unsigned high : 13; double real; short list[2];
            }};
            CUDA_DOCTOR_LAYOUT(Mixed) {{
              CUDA_DOCTOR_MEMBER(low);
              CUDA_DOCTOR_MEMBER(high);
              CUDA_DOCTOR_MEMBER(real);
              CUDA_DOCTOR_MEMBER(list);
            }}
            template <class T> void show() {{
              alignas(16) static unsigned char bytes[512];
              int found[8];
              const int count = cuda_doctor::measure((T*)bytes, 512, found, nullptr);
              cuda_doctor::print_name_of<T>();
              for (int i = 0; i <= count; ++i) std::printf(" %d", found[i]);
              std::puts("");
            }}
            int main() {{ show<Mixed>(); show<Diamond>(); }}
        """
        self.assertEqual(
            self.run_program(source, "-std=c++14", "-Xcompiler", "-fpack-struct"),
            "Mixed 15 8 11 24 88\nDiamond 32 64 160 192 224\n",
        )

    def test_device_memory_is_freed_once(self) -> None:
        source = """#include <cuda_doctor/device_memory.cuh>
            extern "C" cudaError_t __wrap_cudaFree(void* memory) {
              std::printf("freed %c\\n", *static_cast<char*>(memory));
              return cudaErrorUnknown;
            }
            int main() {
              using Owner = cuda_doctor::unique_ptr<char[]>;
              static_assert(!std::is_copy_constructible<Owner>::value, "");
              char a = 'a', b = 'b', c = 'c';
              Owner first(&a), second(&b), released(&c);
              released.release();
              Owner moved(static_cast<Owner&&>(first));
              second = static_cast<Owner&&>(moved);
            }
        """
        output = self.run_program(source, "-Xlinker", "--wrap=cudaFree")
        self.assertEqual(output, "freed b\nfreed a\n")

    def test_device_memory_errors_name_the_callers_line(self) -> None:
        source = """#include <cuda_doctor/device_memory.cuh>
            static_assert(noexcept(cuda_doctor::DeviceDeleter()(nullptr)), "");
            int main() {
              std::printf("%d\\n", !cuda_doctor::make_unique<int[]>(0));
              try { cuda_doctor::make_unique<double[]>(std::size_t(1) << 62); }
              catch (const cuda_doctor::CudaError& error) { std::puts(error.what()); }
              try { CUDA_DOCTOR_CHECK(cudaErrorInvalidValue); }
              catch (const std::exception& error) { std::puts(error.what()); }
            }
        """
        self.assertRegex(
            self.run_program(source, "-std=c++11"),
            r"^1\nmain.cu:5: cudaErrorMemoryAllocation .*\nmain.cu:7: cudaErrorInvalidValue ",
        )


class RulesTest(DoctorTest):
    def test_list_and_page(self) -> None:
        self.assertRegex(self.doctor("rules").stdout, r"(?m)^ineffective-flag +A macro that")
        self.assertIn("## Fix", self.doctor("rules", "ineffective-flag").stdout)
        unknown = self.doctor("rules", "ineffective-flags")
        self.assertEqual(unknown.returncode, 2)
        self.assertIn('did you mean "ineffective-flag"', unknown.stderr)
