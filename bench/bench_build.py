"""What `build` adds to the CPU time of the build that it watches."""

from __future__ import annotations

import shlex
from pathlib import Path

from bench_project import Entry, read_sample, writing_to
from measure import Row, measure

THRUST_SOURCES = {
    "sort.cu": """
#include <thrust/device_vector.h>
#include <thrust/sort.h>
struct Particle { float x, y; int cell; };
struct ByCell {
  __device__ bool operator()(const Particle& a, const Particle& b) const { return a.cell < b.cell; }
};
__global__ void locate(Particle* particles, int count, float step) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) particles[i].cell = int(particles[i].x / step);
}
void sort_by_cell(thrust::device_vector<Particle>& particles, float step) {
  const int count = particles.size();
  locate<<<(count + 255) / 256, 256>>>(particles.data().get(), count, step);
  thrust::sort(particles.begin(), particles.end(), ByCell());
}
""",
    "norm.cu": """
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/transform_reduce.h>
struct Square {
  __host__ __device__ float operator()(float x) const { return x * x; }
};
float norm(thrust::device_vector<float>& values) {
  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  return thrust::transform_reduce(values.begin(), values.end(), Square(), 0.f,
                                  thrust::plus<float>());
}
""",
}


def overhead_row(name: str, entries: list[Entry], goal: float, doctor: Path, scratch: Path) -> Row:
    """The build is timed inside the watched run, as two runs differ by more than the overhead."""
    lines = [
        f"(cd {shlex.quote(entry.directory)} && "
        f"{shlex.join(writing_to(entry, scratch / f'{index}.o'))})"
        for index, entry in enumerate(entries)
    ]
    times = scratch / "times"
    build = ["/usr/bin/time", "-f", "%U %S", "-o", str(times), "sh", "-ec", "\n".join(lines)]
    whole = measure(
        [doctor, "build", "--cache-dir", scratch / "cache", "--", *build],
        directory=scratch,
        environment={"CCACHE_DISABLE": "1"},
        exit_codes=(0, 1),
    )
    built = sum(map(float, times.read_text().split()))
    work = f"`build` on {len(entries)} files of {name}, added"
    return Row(work, whole.cpu - built, "CPU s", "their build", built, goal)


def project_rows(build: Path, sample: int, goal: float, doctor: Path, scratch: Path) -> list[Row]:
    return [overhead_row(build.name, read_sample(build, sample), goal, doctor, scratch)]


def rows(doctor: Path, scratch: Path) -> list[Row]:
    entries = []
    for name, text in THRUST_SOURCES.items():
        (scratch / name).write_text(text)
        entries.append(Entry(str(scratch), name, ["nvcc", "-O3", "-arch=sm_80", "-c", name]))
    shell = ["sh", "-c", "for i in $(seq 2000); do /bin/true; done"]
    plain = measure(shell).cpu
    watched = measure([doctor, "build", "--", *shell], directory=scratch, exit_codes=(3,)).cpu
    return [
        overhead_row("a Thrust project", entries, 0.4, doctor, scratch),
        Row("`build` of 2,000 empty processes", watched, "CPU s", "unwatched", plain, 2),
    ]
