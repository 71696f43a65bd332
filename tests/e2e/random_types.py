"""A seeded generator of random types, and a judge of the tool's verdicts against a real GPU.

It needs nvcc and a GPU; CUDA_DOCTOR names the tool.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from support import DOCTOR, ROOT, Json

SCALARS = ["char", "short", "int", "long long", "float", "double", "bool", "void*", "int", "char"]
RARE_SCALARS = ["long double", "float4", "char3", "double2", "short2", "__int128"]
BIT_FIELDS = {"unsigned char": 8, "unsigned short": 16, "unsigned": 32, "unsigned long long": 64}
FAMILIES_PER_FILE = 20


@dataclass
class RandomType:
    name: str
    source: str = ""
    members: list[str] = field(default_factory=list)  # those with data, inherited ones too
    parts: list[RandomType] = field(default_factory=list)  # bases and members
    ancestors: set[str] = field(default_factory=set)

    def holds(self, names: set[str]) -> bool:
        return any(part.name in names or part.holds(names) for part in self.parts)


class Generator:
    """Makes families: a few types, each of which may use those before it.

    `exotic` allows what makes the tool measure every type of a file, so that files without it
    exercise the choice of what to measure.
    """

    def __init__(self, seed: int, exotic: bool) -> None:
        self.random = random.Random(seed)
        self.exotic = exotic
        self.serial = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def fresh(self, prefix: str) -> str:
        self.serial += 1
        return f"{prefix}{self.serial}"

    def family(self) -> list[RandomType]:
        types: list[RandomType] = []
        for _ in range(self.random.randint(0, 2)):
            types.append(self.struct(types, empty=True))
        for _ in range(self.random.randint(1, 4)):
            types.append(self.struct(types, empty=False))
        return types

    def bases(self, made: RandomType, earlier: list[RandomType]) -> str:
        for base in self.random.sample(earlier, len(earlier)):
            line = base.ancestors | {base.name}
            if self.chance(0.45) and not line & made.ancestors:
                made.ancestors |= line
                made.parts.append(base)
                made.members += base.members
        return " : " + ", ".join(base.name for base in made.parts) if made.parts else ""

    def struct(self, earlier: list[RandomType], empty: bool) -> RandomType:
        made = RandomType(self.fresh("T"))
        bases = self.bases(made, [other for other in earlier if not (empty and other.members)])
        body = (
            [] if empty else [self.member(made, earlier) for _ in range(self.random.randint(1, 4))]
        )
        if not empty and not made.members:
            body.append(f"int {self.data(made)};")
        if self.chance(0.4):
            body.append(
                f"__host__ __device__ {made.name}() {{}}"
            )  # lets its tail padding be reused
        attribute = ""
        if not empty and self.chance(0.15):
            attribute = self.random.choice(
                ["__attribute__((packed)) ", "__attribute__((aligned(16))) "]
            )
        made.source = f"struct {attribute}{made.name}{bases} {{ {' '.join(body)} }};\n"
        if not empty and self.chance(0.1):
            step = self.random.choice([1, 2, 4])
            made.source = f"#pragma pack(push, {step})\n{made.source}#pragma pack(pop)\n"
        return made

    def data(self, made: RandomType) -> str:
        made.members.append(self.fresh("m"))
        return made.members[-1]

    def member(self, made: RandomType, earlier: list[RandomType]) -> str:
        kind = self.random.random()
        if kind < 0.2:
            base, bits = self.random.choice(list(BIT_FIELDS.items()))
            if self.chance(0.2):
                return f"{base} : {self.random.choice([0, self.random.randint(1, bits)])};"
            return f"{base} {self.data(made)} : {self.random.randint(1, bits)};"
        if kind < 0.45 and earlier:
            held = self.random.choice(earlier)
            made.parts.append(held)
            name = self.data(made) if held.members else self.fresh("e")
            if self.exotic and self.chance(0.4):
                return f"[[no_unique_address]] {held.name} {name};"
            return f"{held.name} {name}{'[2]' if self.chance(0.15) else ''};"
        if kind < 0.5:
            return f"union {{ short {self.data(made)}; {self.scalar()} {self.data(made)}; }};"
        aligned = f" __attribute__((aligned({self.random.choice([8, 16])})))"
        extent = f"[{self.random.randint(1, 5)}]" if self.chance(0.2) else ""
        return f"{self.scalar()} {self.data(made)}{extent}{aligned if self.chance(0.07) else ''};"

    def scalar(self) -> str:
        rare = RARE_SCALARS if self.exotic else RARE_SCALARS[:-1]
        return self.random.choice(rare if self.chance(0.08) else SCALARS)


def families(seed: int, count: int, exotic: bool) -> list[list[RandomType]]:
    generator = Generator(seed, exotic)
    return [generator.family() for _ in range(count)]


def with_data(batch: list[list[RandomType]]) -> list[RandomType]:
    return [made for family in batch for made in family if made.members]


def definitions(batch: list[list[RandomType]]) -> str:
    return "".join(made.source for family in batch for made in family)


def kernel_source(batch: list[list[RandomType]]) -> str:
    """Passes each type to a kernel, as a user's file would."""
    return definitions(batch) + "".join(
        f"__global__ void use_{made.name}({made.name}* p, void** out) {{ *out = p + 1; }}\n"
        for made in with_data(batch)
    )


def program_source(batch: list[list[RandomType]]) -> str:
    """Prints where the host and a running kernel find each member."""
    source = "#include <cuda_doctor/layout_probe.cuh>\n" + definitions(batch)
    for made in with_data(batch):
        members = " ".join(f"CUDA_DOCTOR_MEMBER({name});" for name in made.members)
        source += f"CUDA_DOCTOR_LAYOUT({made.name}) {{ {members} }}\n"
    return source


Seen = dict[str, dict[str, tuple[int, int]]]  # type -> member, or "" for the size -> host, device


def run_on_gpu(batch: list[list[RandomType]], folder: Path) -> Seen | None:
    """None if nvcc cannot build the types, or the program does not get to its end."""
    (folder / "program.cu").write_text(program_source(batch))
    build = [
        "timeout",
        "-s",
        "KILL",
        "30",
        "nvcc",
        "-w",
        "-std=c++20",
        "-arch=native",
        "program.cu",
    ]
    build += [f"-I{ROOT}/probes/include"]
    if subprocess.run(build, cwd=folder, capture_output=True, check=False).returncode != 0:
        return None
    output = subprocess.run([folder / "a.out"], capture_output=True, text=True, check=False).stdout
    seen: Seen = {}
    current: dict[str, tuple[int, int]] = {}
    for kind, name, host, device in re.findall(
        r"(type|member) (\w+): host (\S+), device (\S+)", output
    ):
        if kind == "type":
            current = seen[name] = {}
        current["" if kind == "type" else name] = (int(host), int(device))
    return seen if "host and device" in output else None


def numbers_in(finding: Json, member: str) -> tuple[int, ...]:
    sides = (finding["evidence"]["host"], finding["evidence"]["device"])
    if not member:
        return tuple(side["size"] for side in sides)
    return tuple(
        8 * side["offsets"][member]
        if member in side["offsets"]
        else side.get("bit_offsets", {}).get(member)
        for side in sides
    )


def judge(batch: list[list[RandomType]]) -> Counter[str]:
    """Counts outcomes by type, and prints each that is wrong."""
    with tempfile.TemporaryDirectory() as scratch:
        seen = run_on_gpu(batch, Path(scratch))
        if seen is None:
            if len(batch) == 1:
                return Counter({"nvcc cannot build or run": len(with_data(batch))})
            half = len(batch) // 2
            return judge(batch[:half]) + judge(batch[half:])
        Path(scratch, "types.cu").write_text(kernel_source(batch))
        command = [DOCTOR, "check", "types.cu", "--no-probes", "--no-cache", "--gpu", "off"]
        command += ["--time-limit", "30", "--format", "json", "--", "-std=c++20", "-arch=native"]
        report = json.loads(
            subprocess.run(command, cwd=scratch, capture_output=True, check=False).stdout
        )
    found = {f["subject"]: f for f in report["findings"] if f["rule"] == "layout-mismatch"}
    unsure = {gap["what"].split()[0] for gap in report["not_checked"]}
    outcomes: Counter[str] = Counter()
    for made in with_data(batch):
        on_gpu = seen[made.name]
        differs = any(host != device for host, device in on_gpu.values())
        if made.name in found:
            right = differs and all(numbers_in(found[made.name], m) == on_gpu[m] for m in on_gpu)
            outcome = "differs, with the same numbers" if right else "WRONG"
        elif made.holds(set(found)):
            outcome = "holds a type that differs"
        else:
            outcome = "WRONG" if differs or unsure & {made.name, "types.cu"} else "agrees"
        outcomes[outcome] += 1
        if outcome == "WRONG":
            family = next(family for family in batch if made in family)
            print(f"{made.name}: {on_gpu} {report['not_checked'][:1]}\n{definitions([family])}")
    return outcomes


def judge_many(count: int, seed: int) -> Counter[str]:
    batches: list[list[list[RandomType]]] = []
    while sum(len(with_data(batch)) for batch in batches) < count:
        batches.append(families(seed + len(batches), FAMILIES_PER_FILE, len(batches) % 3 == 2))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return sum(pool.map(judge, batches), Counter())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    totals = judge_many(**vars(parser.parse_args()))
    print(dict(totals))
    sys.exit(1 if totals["WRONG"] else 0)
