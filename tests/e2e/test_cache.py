"""A stale hit would be a false all-clear."""

from __future__ import annotations

import os
import shutil
import subprocess
import time
from pathlib import Path

from project_support import AGREEING, DIFFERING, KERNEL, ONLY_SOURCES, ProjectTest
from support import CLOCK_TICKS, DOCTOR


class Cache(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        self.cache = self.scratch / "cache" / "cuda-doctor"
        self.calls = self.scratch / "calls"
        self.header = self.write("second/params.h", AGREEING)
        self.write("a.cu", KERNEL)
        self.write_host_compiler("")
        self.write_database("nvcc -ccbin bin/g++ -Ifirst -Isecond -c a.cu")

    def write_host_compiler(self, flags: str) -> None:
        self.write_script("bin/g++", f'echo "$*" >> {self.calls}\nexec g++ {flags} "$@"')

    def run_check(self, exit_code: int) -> str:
        """Returns the host compiler's calls, which every compile has."""
        self.calls.write_text("")
        self.check_project(exit_code=exit_code)
        return self.calls.read_text()

    def warm_up(self) -> None:
        self.assertNotEqual(self.run_check(0), "")
        self.assertEqual(self.run_check(0), "")

    def entries(self) -> list[Path]:
        return [path for path in self.cache.rglob("*") if path.is_file()]

    def test_a_header_edited_with_its_size_and_time_kept(self) -> None:
        self.warm_up()
        before = self.header.stat()
        self.header.write_text(DIFFERING)
        os.utime(self.header, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual(self.header.stat().st_size, before.st_size)
        self.run_check(1)
        self.assertEqual(self.run_check(1), "", "the search for the cause is cached too")

    def test_a_new_header_that_shadows_the_old_one(self) -> None:
        self.warm_up()
        self.write("unrelated.h", "")
        self.assertEqual(self.run_check(0), "")
        for shadow in ("first/params.h", "params.h"):
            path = self.write(shadow, DIFFERING)
            self.run_check(1)
            path.unlink()
            self.run_check(0)

    def test_a_header_that_was_only_looked_for(self) -> None:
        self.header.write_text(
            f'#if __has_include("sub/tuned.h")\n{DIFFERING}#else\n{AGREEING}#endif\n'
        )
        self.warm_up()
        self.write("first/sub/tuned.h", "")
        self.run_check(1)

    def test_a_compiler_replaced_in_place_and_nvccs_variables(self) -> None:
        self.warm_up()
        self.environment["NVCC_APPEND_FLAGS"] = "-Xcompiler -fpack-struct"
        self.run_check(1)
        del self.environment["NVCC_APPEND_FLAGS"]
        self.assertEqual(self.run_check(0), "")
        self.write_host_compiler("-fpack-struct")
        self.run_check(1)

    def test_files_that_the_host_compilers_flags_name(self) -> None:
        for flag, content in (("@flags", "{}"), ("-specs=flags", "*cc1plus:\n+ {}\n\n")):
            self.write_database(f"nvcc -ccbin bin/g++ -Isecond -Xcompiler {flag} -c a.cu")
            self.write("flags", content.format("-fno-common"))
            self.warm_up()
            self.write("flags", content.format("-fpack-struct"))
            self.run_check(1)

    def test_a_header_that_a_macro_names(self) -> None:
        self.header.write_text(
            f'#define NAME "tuned.h"\n#if __has_include(NAME)\n{DIFFERING}#else\n{AGREEING}#endif\n'
        )
        self.run_check(0)
        self.write("first/tuned.h", "")
        self.run_check(1)

    def test_a_link_that_gains_or_changes_its_target(self) -> None:
        self.write_database("nvcc -ccbin bin/g++ -isystem first -isystem second -c a.cu")
        link = self.folder / "first/params.h"
        link.parent.mkdir()
        link.symlink_to("../x.h")
        self.warm_up()
        self.write("x.h", DIFFERING)
        self.run_check(1)
        link.unlink()
        link.symlink_to(self.header)
        self.run_check(0)

    def test_what_only_a_wrapper_reads(self) -> None:
        self.write_host_compiler("$SITE_FLAGS")
        self.warm_up()
        self.environment["SITE_FLAGS"] = "-fpack-struct"
        self.run_check(1)
        self.write_host_compiler("$(cat flags)")
        self.write("flags", "")
        self.run_check(0)
        self.write("flags", "-fpack-struct")
        self.run_check(1)

    def test_only_the_edited_file_is_compiled_again(self) -> None:
        self.write("b.cu", KERNEL)
        self.write_database(*(f"nvcc -ccbin bin/g++ -Isecond -c {name}.cu" for name in "ab"))
        self.warm_up()
        self.write("b.cu", KERNEL + "// edited\n")
        calls = self.run_check(0)
        self.assertIn("b.cu", calls)
        self.assertNotIn("a.cu", calls)

    def test_restored_with_other_file_times(self) -> None:
        self.warm_up()
        for folder in (self.cache, self.folder):
            moved = folder.rename(self.scratch / "moved")
            shutil.copytree(moved, folder, copy_function=shutil.copy)
            shutil.rmtree(moved)
        self.assertEqual(self.run_check(0), "")

    def test_damaged_entries_and_an_unusable_folder(self) -> None:
        self.warm_up()
        for number, entry in enumerate(self.entries()):
            content = entry.read_bytes()
            entry.write_bytes(content[:10] if number % 2 else content[:-3] + b"bad")
        self.warm_up()
        shutil.rmtree(self.cache)
        self.cache.write_text("a file, which not even root can write into as a folder")
        self.assertNotEqual(self.run_check(0), "")

    def test_two_runs_at_once_and_one_killed(self) -> None:
        command = [DOCTOR, "check", "-p", ".", *ONLY_SOURCES]
        time.sleep(CLOCK_TICKS)
        runs = [
            subprocess.Popen(
                command, cwd=self.folder, env=self.environment, stdout=subprocess.DEVNULL
            )
            for _ in range(3)
        ]
        while not self.calls.exists():
            time.sleep(0.01)
        runs[0].kill()
        self.assertEqual([run.wait() for run in runs], [-9, 0, 0])
        self.assertEqual(self.run_check(0), "")

    def test_its_size_is_bounded(self) -> None:
        self.warm_up()
        old = self.entries()[0].with_name("0" * 32)
        old.write_bytes(bytes(2 << 20))
        os.utime(old, (0, 0))
        self.environment["CUDA_DOCTOR_CACHE_MB"] = "1"
        self.write("a.cu", KERNEL + "// edited\n")
        self.warm_up()
        self.assertFalse(old.exists())
