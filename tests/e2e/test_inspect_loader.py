"""Random graphs of libraries: `inspect` must fail on just those that the real loader refuses."""

from __future__ import annotations

import os
import random
import shlex
import shutil
from dataclasses import dataclass

from inspect_support import InspectTest
from support import problems

GRAPHS = int(os.environ.get("CUDA_DOCTOR_TEST_GRAPHS", "30"))
FOLDERS = ("a", "b é", "c")
OPENER = """
#include <dlfcn.h>
#include <stdio.h>
int main(int count, char** words) { return dlopen(words[1], RTLD_NOW) ? 0 : puts(dlerror()); }
"""


@dataclass
class Interface:
    """The function and the variable that library `index` defines."""

    index: int
    version: str = ""
    is_default: bool = True
    has_function: bool = True
    has_variable: bool = True

    def source(self) -> str:
        text = f"int v{self.index} = 1;\n" if self.has_variable else ""
        if self.has_function and self.version and not self.is_default:
            alias = f'__asm__(".symver old, f{self.index}@{self.version}");\n'
            return text + "int old(void) { return 1; }\n" + alias
        return text + (f"int f{self.index}(void) {{ return 1; }}\n" if self.has_function else "")


class LoaderTest(InspectTest):
    def link(self, path: str, source: str, version: str, flags: list[str]) -> None:
        self.write("source.c", source)
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        if version:
            earlier = "V1 { };" if version == "V2" and self.dice.random() < 0.7 else ""
            self.write("versions.map", f"{earlier} {version} {{ global: *; }};")
            flags = [*flags, "-Wl,--version-script=versions.map"]
        self.build_with(["gcc", "-pipe", "source.c", "-o", path, "-Wl,--no-as-needed", *flags])

    def chance(self, probability: float) -> bool:
        return self.dice.random() < probability

    def uses(self, index: int, count: int) -> tuple[str, list[str]]:
        """The code and the flags by which a file uses libraries, as they were when it was built."""
        others = [other for other in range(count) if other != index]
        needed = [other for other in others if self.chance(0.6 if other > index else 0.1)]
        flags = [f"then/lib{other}.so" for other in needed]
        source = ""
        for other in others:
            if not self.chance(0.8 if other in needed else 0.1 if index >= 0 else 0):
                continue
            weak = "__attribute__((weak))" if self.chance(0.2) else ""
            declaration, use = self.dice.choice(
                [(f"int f{other}(void)", f"f{other}()"), (f"extern int v{other}", f"v{other}")]
            )
            source += f"{declaration} {weak};\nint use{other}(void) {{ return {use}; }}\n"
        if index >= 0 and self.chance(0.2):
            flags.append("-Wl,-u,never_used")
        if self.chance(0.85):
            origin = self.dice.choice(["$ORIGIN", "${ORIGIN}"])
            folders = self.dice.sample(FOLDERS, self.dice.choice([1, 2, 3, 3, 3]))
            tags = self.dice.choice(["--enable-new-dtags", "--disable-new-dtags"])
            flags.append(f"-Wl,{tags},-rpath," + ":".join(f"{origin}/../{f}" for f in folders))
        return source, flags

    def install(self, then: Interface, count: int, folder: str) -> None:
        """A copy of a library, which may have changed since others were linked to it."""
        path = f"{folder}/lib{then.index}.so"
        if self.chance(0.03):
            self.write(path, "not a library, but long enough for the header of one" * 2)
            return
        version = self.dice.choice(["", "V1", "V2"]) if self.chance(0.2) else then.version
        now = Interface(then.index, version, self.chance(0.8), self.chance(0.9), self.chance(0.9))
        source, flags = self.uses(then.index, count)
        if self.chance(0.8):
            flags.append(f"-Wl,-soname,lib{then.index}.so")
        real = f"store/deeper/{folder}{then.index}" if self.chance(0.2) else path
        self.link(real, now.source() + source, version, ["-shared", "-fPIC", "-nostdlib", *flags])
        if real != path:
            (self.folder / folder).mkdir(exist_ok=True)
            (self.folder / path).symlink_to("../" + real)

    def make_graph(self) -> list[str]:
        """Returns the command that loads the root, which is its last word."""
        count = self.dice.randint(1, 4)
        interfaces = [Interface(i, self.dice.choice(["", "", "V1", "V2"])) for i in range(count)]
        for then in interfaces:
            name = f"lib{then.index}.so"
            flags = ["-shared", "-fPIC", "-nostdlib", f"-Wl,-soname,{name}"]
            self.link(f"then/{name}", then.source(), then.version, flags)
        for then in interfaces:
            for folder in self.dice.sample(FOLDERS, self.dice.choice([1, 1, 2])):
                self.install(then, count, folder)
        self.environment["LD_LIBRARY_PATH"] = self.dice.choice(["", "", *FOLDERS])
        source, flags = self.uses(-1, count)
        if self.chance(0.5):
            self.link("top/root", source, "", ["-shared", "-fPIC", *flags])
            return [str(self.scratch / "opener"), "top/root"]
        self.link("top/root", source + "int main(void) { return 0; }", "", flags)
        return ["top/root"]

    def test_the_verdict_is_the_loaders(self) -> None:
        self.write("opener.c", OPENER)
        self.build(f"gcc opener.c -ldl -o {shlex.quote(str(self.scratch / 'opener'))}")
        self.environment["LD_BIND_NOW"] = "1"
        verdicts = []
        for seed in range(GRAPHS):
            with self.subTest(seed=seed):
                shutil.rmtree(self.folder)
                self.folder.mkdir()
                self.dice = random.Random(seed)
                command = self.make_graph()
                real = self.execute(*command)
                report = self.inspect(command[-1])
                verdicts.append(real.returncode == 0)
                self.assertEqual(
                    (report["status"], bool(problems(report))),
                    ("clean", False) if verdicts[-1] else ("findings", True),
                    (real.stdout + real.stderr, problems(report)),
                )
        self.assertGreater(min(verdicts.count(True), verdicts.count(False)), GRAPHS // 5)
