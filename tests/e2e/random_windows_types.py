"""Holds `--target windows` against clang, which is given the random types' own source.

It needs nvcc and clang; CUDA_DOCTOR names the tool.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import random_types
from random_types import RandomType
from support import DOCTOR, Json

FROM_CUDA = """
#define __host__
#define __device__
struct alignas(16) float4 { float x, y, z, w; };
struct alignas(16) double2 { double x, y; };
struct alignas(4) short2 { short x, y; };
struct char3 { char x, y, z; };
"""

Numbers = dict[str, int]  # member, or "" for the size -> bytes


def laid_out(batch: list[list[RandomType]], clang: str, environment: str) -> dict[str, Numbers]:
    """Without the bit-fields, which have no offset in bytes."""
    source = FROM_CUDA + random_types.definitions(batch).replace("long double", "double")
    bit_fields = set(re.findall(r"(m\d+) :", source))
    for made in random_types.with_data(batch):
        source += f'extern "C" {{ int {made.name}_ = sizeof({made.name}); }}\n'
        for name in set(made.members) - bit_fields:
            offset = f"__builtin_offsetof({made.name}, {name})"
            source += f'extern "C" {{ int {made.name}_{name} = {offset}; }}\n'
    command = [clang, f"--target=x86_64-pc-windows-{environment}", "-x", "c++", "-std=c++20"]
    command += ["-w", "-Wno-incompatible-ms-struct", "-S", "-emit-llvm", "-o", "-", "-"]
    code = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout
    layouts: dict[str, Numbers] = {}
    for name, member, value in re.findall(r"@(T\d+)_(\w*) = .* i32 (\d+)", code):
        layouts.setdefault(name, {})[member] = int(value)
    return layouts


def report_on(batch: list[list[RandomType]]) -> Json:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "types.cu").write_text(random_types.kernel_source(batch))
        command = [DOCTOR, "check", "types.cu", "--no-probes", "--no-cache", "--gpu", "off"]
        command += ["--only", "layouts", "--target", "windows", "--time-limit", "15"]
        command += ["--format", "json", "--", "-std=c++20"]
        output = subprocess.run(command, cwd=scratch, capture_output=True, check=False).stdout
    report: Json = json.loads(output)
    return report


def may_reuse_padding(made: RandomType) -> bool:
    """MinGW puts members into a base's tail padding. nvcc does not, so it is no judge of these."""
    inherits_data = any(part.members and part.name in made.ancestors for part in made.parts)
    return inherits_data or any(map(may_reuse_padding, made.parts))


def numbers_of(side: Json) -> Numbers:
    return {"": side["size"], **side["offsets"]}


def judge(batch: list[list[RandomType]]) -> Counter[str]:
    """Counts outcomes by type, and prints each that is wrong or unsure."""
    report = report_on(batch)
    clang = report["environment"]["msvc_layouts_by"]
    on_host, on_device = laid_out(batch, clang, "msvc"), laid_out(batch, clang, "gnu")
    found = {f["subject"]: f["evidence"] for f in report["findings"] if "target" in f["evidence"]}
    gaps = [gap["what"] for gap in report["not_checked"]]
    unsure = {name for gap in gaps for name in re.findall(r"Windows layout of (T\d+)", gap)}
    unmeasured = {gap.split()[0] for gap in gaps}
    outcomes: Counter[str] = Counter()
    for family in batch:
        for made in random_types.with_data([family]):
            host, device = on_host[made.name], on_device[made.name]
            if unmeasured & {made.name, "types.cu"}:
                outcome = "nvcc could not measure it"
            elif made.name in unsure or made.holds(unsure):
                outcome = "not reproduced for Linux"
            elif made.name in found:
                sides = found[made.name]
                right = numbers_of(sides["host"]) == host and (
                    may_reuse_padding(made) or numbers_of(sides["device"]) == device
                )
                outcome = "differs, with the same numbers" if right else "WRONG"
            elif made.holds(set(found)):
                outcome = "holds a type that differs"
            else:
                outcome = "agrees" if may_reuse_padding(made) or host == device else "WRONG"
            outcomes[outcome] += 1
            if outcome == "WRONG" or made.name in unsure:
                print(f"{made.name}: {outcome}\n{random_types.definitions([family])}")
    return outcomes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    totals: Counter[str] = Counter()
    for number in range(options.files):
        # nvcc hangs on some exotic types, which loses the whole file.
        exotic = number % 2 == 1
        totals += judge(random_types.families(options.seed + number, 15 if exotic else 100, exotic))
    print(dict(totals))
    sys.exit(1 if totals["WRONG"] else 0)
