"""Shards merge as one run would judge, or are refused, and can be published."""

from __future__ import annotations

import json
import shutil
from pathlib import Path

from project_support import ONLY_SOURCES, ProjectTest, verdicts
from support import ROOT

SECRET = "Zq7vK2mXw9Lp4Rt8"
HEADER = f"""namespace {SECRET} {{ struct Body {{ REAL mass; int id; }}; }}
using {SECRET}::Body;
"""
SOURCES = {
    "include/body.h": HEADER,
    "include/only_step.h": "\n",
    "src/step.cu": '#include <body.h>\n#include "../include/only_step.h"\n'
    "__global__ void step(Body) {}\nvoid launch(Body* b) { step<<<1, 1>>>(*b); }\n",
    "src/main.cpp": '#include <body.h>\n#include "made.h"\n'
    "void launch(Body*);\nint main() { Body b{}; launch(&b); }\n",
}


class Shards(ProjectTest):
    def check_out(self, name: str, build: str, host_flag: str = "-DREAL=float") -> Path:
        root = self.folder / name
        for file, text in SOURCES.items():
            self.write(f"{name}/{file}", text)
        self.write(f"{build}/made.h", f'// for {root}\n#define BUILT_IN "{build}"\n')
        flags = [f"-I{root}/include", "-I.", f"-DAPP_KEY={SECRET}", f'-DDATA="{root}"', "-c"]
        entries = [
            {
                "directory": str(self.folder / build),
                "file": f"{root}/src/{file}",
                "arguments": [*command, *flags, f"{root}/src/{file}"],
            }
            for file, command in (
                ("step.cu", ["nvcc", "-DREAL=float"]),
                ("main.cpp", ["g++", host_flag]),
            )
        ]
        return self.write(f"{build}/compile_commands.json", json.dumps(entries)).parent

    def shard(self, index: int, build: Path) -> str:
        options = ("--shard", f"{index}/2", "--output", f"{index}.json")
        result = self.doctor("check", "-p", build, *ONLY_SOURCES, *options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return (self.folder / f"{index}.json").read_text()

    def assert_not_merged(self, cause: str) -> None:
        result = self.doctor("report", "1.json", "2.json")
        self.assertEqual(result.returncode, 2)
        self.assertIn(cause, result.stderr)

    def test_checkouts_in_other_folders_merge_and_show_nothing_private(self) -> None:
        first = self.check_out("home/alice/app", "home/alice/app/build", "-DREAL=double")
        second = self.check_out("home/bobby/ci/job 2", "a-build", "-DREAL=double")
        self.assertNotRegex(self.shard(1, first) + self.shard(2, second), f"alice|bobby|{SECRET}")
        shutil.rmtree(self.folder / "home")
        report = self.report("report", "1.json", "2.json", exit_code=1)
        self.assertEqual([rule for rule, _ in verdicts(report)], ["layout-mismatch-across-files"])
        self.assertRegex(report["findings"][0]["location"]["file"], "/app/include/body.h$")
        self.assertEqual(report["summary"]["files"], 2)

    def test_other_sources_flags_or_toolkits_are_refused(self) -> None:
        build = self.check_out("app", "build")
        self.shard(1, build)
        self.shard(2, build)
        self.report("report", "1.json", "2.json", exit_code=0)
        for file in ("src/step.cu", "include/only_step.h"):  # shard 2 compiles neither
            self.write(f"app/{file}", SOURCES[file] + "int more;\n")
            self.shard(2, build)
            self.assert_not_merged(f"different versions of app/{file}")
            self.write(f"app/{file}", SOURCES[file])
        self.shard(2, self.check_out("app", "build", "-DREAL=int"))
        self.assert_not_merged("different compiler flags")
        self.write_script("bin/nvcc", "echo 'Cuda compilation tools, release 11.1, V11.1.1'")
        self.environment["PATH"] = f"{self.folder}/bin:{self.environment['PATH']}"
        options = ("--shard", "2/2", "--output", "2.json")
        self.doctor("check", "-p", self.check_out("app", "build"), *ONLY_SOURCES, *options)
        self.assert_not_merged("different versions of nvcc")

    def test_shards_of_the_first_release_still_merge(self) -> None:
        shards = sorted(ROOT.glob("tests/report/version-1-shard-*.json"))
        self.environment["HOME"] = str(self.scratch)
        report = self.report("report", *shards, exit_code=1)
        self.assertEqual(verdicts(report), [("layout-mismatch-across-files", "Body")])
        self.assertEqual(report["findings"][0]["location"], {"file": "~/app/body.h", "line": 4})
