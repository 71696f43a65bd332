"""wheel.py TARBALL VERSION SUMMARY: packs the self-contained tarball as a wheel beside it."""

from __future__ import annotations

import base64
import hashlib
import stat
import sys
import tarfile
import zipfile
from pathlib import Path

Files = dict[str, tuple[bytes, int]]

# The executable is static, so it needs nothing of either C library.
PLATFORMS = ("manylinux_2_17", "manylinux2014", "musllinux_1_1")


def installed_files(tarball: Path, data: str) -> Files:
    """pip puts `scripts` in the environment's bin, and `data` at its top."""
    files: Files = {}
    with tarfile.open(tarball) as archive:
        for member in archive:
            content = archive.extractfile(member)
            if content is None:
                continue
            path = member.name.split("/", 1)[1]
            place = f"scripts/{path[4:]}" if path.startswith("bin/") else f"data/{path}"
            files[f"{data}/{place}"] = (content.read(), member.mode)
    return files


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
    return f"{name},sha256={digest.decode()},{len(content)}\n"


def write_wheel(tarball: Path, version: str, summary: str) -> Path:
    processor = tarball.name.removesuffix(".tar.gz").rsplit("-", 1)[1]
    platforms = [f"{platform}_{processor}" for platform in PLATFORMS]
    stem = f"cuda_doctor-{version}"
    info = f"{stem}.dist-info"
    files = installed_files(tarball, f"{stem}.data")
    texts = {
        "METADATA": f"Metadata-Version: 2.1\nName: cuda-doctor\nVersion: {version}\n"
        f"Summary: {summary}\nLicense: Apache-2.0; see share/doc/cuda-doctor/third-party\n",
        "WHEEL": "Wheel-Version: 1.0\nGenerator: cuda-doctor\nRoot-Is-Purelib: false\n"
        + "".join(f"Tag: py3-none-{platform}\n" for platform in platforms),
    }
    files.update({f"{info}/{name}": (text.encode(), 0o644) for name, text in texts.items()})
    record = "".join(record_line(name, content) for name, (content, _) in files.items())
    files[f"{info}/RECORD"] = (f"{record}{info}/RECORD,,\n".encode(), 0o644)

    wheel = tarball.with_name(f"{stem}-py3-none-{'.'.join(platforms)}.whl")
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, (content, mode) in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return wheel


if __name__ == "__main__":
    print(write_wheel(Path(sys.argv[1]), sys.argv[2], sys.argv[3]))
