"""Files that are broken, foreign or too large."""

from __future__ import annotations

import os
import struct
from pathlib import Path

from inspect_support import InspectTest


class BadInputTest(InspectTest):
    def setUp(self) -> None:
        super().setUp()
        self.library("good.so")
        self.good = (self.folder / "good.so").read_bytes()

    def refused(self, cause: str, *arguments: str) -> None:
        result = self.doctor("inspect", *arguments)
        self.assertEqual((result.returncode, result.stdout), (2, ""), result.stderr)
        self.assertIn(cause, result.stderr)
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_the_cause_is_named(self) -> None:
        self.package("a.whl", {"a.so": self.good})
        self.build("ar rc a.a good.so")
        for cause, content in (
            ("empty", b""),
            ("text", b"hello\n"),
            ("linker script", b"/* GNU ld script */\nGROUP ( libc.so.6 )\n"),
            ("Git LFS", b"version https://git-lfs.github.com/spec/v1\n"),
            ("Windows", b"MZ\x90\0" + bytes(99)),
            ("32-bit", self.good[:4] + b"\1" + self.good[5:]),
            ("truncated", self.good[:-9]),
            ("truncated", (self.folder / "a.a").read_bytes()[:-999]),
            ("truncated", (self.folder / "a.whl").read_bytes()[:-99]),
        ):
            with self.subTest(cause):
                self.write("bad", content)
                self.refused(cause, "good.so", "bad")

    def test_paths_and_options(self) -> None:
        os.mkfifo(self.folder / "pipe")
        (self.folder / "void").mkdir()
        self.refused("No such file", "absent.so")
        self.refused("not a regular file", "pipe")
        self.refused("no program, library or object", "void")
        self.refused("compute capability", "good.so", "--for", "H1000")
        self.refused("nvidia-smi", "good.so", "--driver", "latest")

    def test_corrupt_device_code_is_not_taken_for_none(self) -> None:
        self.write("junk", "not a fat binary, but long enough")
        self.build("objcopy --add-section .nv_fatbin=junk good.so bad.so")
        self.refused("no fat binary starts", "bad.so")

    def test_a_broken_file_among_others_leaves_the_report_incomplete(self) -> None:
        self.package("a.jar", {"good.so": self.good, "cut.so": self.good[:999], "a.txt": "text"})
        self.write("cut.so", self.good[:999])
        (self.folder / "loop").symlink_to(".")
        report = self.report("inspect", ".", exit_code=3)
        gaps = {gap["what"] for gap in report["not_checked"]}
        self.assertEqual(gaps, {"a.jar!/cut.so", "cut.so"})
        self.assertEqual(report["summary"]["files"], 2)

    def test_other_platforms_in_a_jar_are_noted(self) -> None:
        self.package("a.jar", {"../../good.so": self.good, "a.dll": b"MZ\x90\0" + bytes(99)})
        self.assertEqual(self.notes("a.jar"), ["not-visible-in-binary"])
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_a_wheel_of_pure_python_is_no_error(self) -> None:
        self.package("a.whl", {"a/__init__.py": ""})
        self.assertEqual(self.notes("a.whl --for sm_90"), ["not-visible-in-binary"])

    def test_nesting_has_a_limit(self) -> None:
        self.package("1.jar", {"good.so": self.good})
        for depth in range(2, 6):
            self.package(f"{depth}.jar", {"inner.jar": Path(f"{depth - 1}.jar")})
        self.expect("4.jar")
        self.refused("nested deeper than the limit of 4", "5.jar")

    def test_unpacked_size_has_a_limit(self) -> None:
        self.package("a.whl", {"a.so": self.good + bytes(1 << 20)})
        data = bytearray((self.folder / "a.whl").read_bytes())
        struct.pack_into("<I", data, 22, 3 << 30)
        struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, 3 << 30)
        self.write("a.whl", bytes(data))
        self.refused("past the limit of 256 MiB", "a.whl")

    def test_nothing_that_is_named_like_code_is_passed_over(self) -> None:
        self.write("dist/libscript.so", "INPUT(libgood.so)\n")
        self.write("dist/notes.txt.gz", b"\x1f\x8b and no more")
        for name in ("libempty.so.1", "libtext.a", "a.whl", "a.conda"):
            self.write(f"dist/{name}", "" if "empty" in name else "<html>Not found</html>")
        (self.folder / "dist/libgone.so").symlink_to("nowhere")
        self.library("store/libgood.so")
        (self.folder / "dist/lib").symlink_to("../store")
        report = self.report("inspect", "dist", exit_code=3)
        gaps = {Path(gap["what"]).name for gap in report["not_checked"]}
        self.assertEqual(gaps, {"libempty.so.1", "libtext.a", "a.whl", "a.conda", "libgone.so"})
        self.assertEqual([each["path"] for each in report["binaries"]], ["dist/lib/libgood.so"])

    def test_static_libraries_in_parts(self) -> None:
        self.write("a.c", "int a;")
        self.write("b.c", "int b;")
        self.build("gcc -c a.c b.c", "ar rcs inner.a a.o b.o", "ar rcT thin.a inner.a")
        self.expect("thin.a")
        whole = (self.folder / "inner.a").read_bytes()
        self.write("inner.a", whole[: whole.index(b"b.o/ ")])
        self.refused("truncated", "inner.a")
        self.refused("truncated", "thin.a")

    def test_conda_packages_and_tar_archives(self) -> None:
        self.library("lib/libcore.so.1.0", "int core() { return 1; }", "-Wl,-soname,libcore.so.1")
        (self.folder / "lib/libcore.so.1").symlink_to("libcore.so.1.0")
        source = "int core(), lost(); int f() { return core() + lost(); }"
        self.library("lib/libops.so", source, "lib/libcore.so.1 -Wl,-rpath,$ORIGIN")
        self.build("cmake -E tar cf pkg-a.tar.zst --zstd lib", "tar czf a.tar.gz lib")
        self.package("a.conda", {"pkg-a.tar.zst": Path("pkg-a.tar.zst")})
        for name in ("a.conda", "a.tar.gz"):
            (finding,) = self.expect(name, "error undefined-symbol")
            self.assertEqual(finding["evidence"]["file"], f"{name}!/lib/libops.so")
            self.assertEqual(finding["subject"], "lost")

    def test_a_wheels_data_folder_goes_to_the_prefix(self) -> None:
        self.library("ext.so", flags="good.so -Wl,-rpath,$ORIGIN/../../..")
        self.package("a.whl", {"a/ext.so": Path("ext.so"), "a-1.data/data/lib/good.so": self.good})
        self.assertEqual(self.notes("a.whl"), [])

    def test_an_image_of_an_unknown_kind_is_not_checked(self) -> None:
        entry = struct.pack("<HHIQ", 0x77, 0x101, 64, 0) + bytes(48)
        self.write("k.fatbin", struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry)
        self.report("inspect", "k.fatbin", "--for", "sm_90", exit_code=3)
