"""Writes the sample reports and docs/rules.md again: `./dev generate`."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = ("sample.json", "sample.md", "sample.sarif", "sample.xml", "sample.txt")


def rules_page() -> str:
    lines = [
        "# Rules",
        "",
        "`cuda-doctor rules ID` prints a rule's page. `./dev generate` writes this list.",
        "",
        "| Rule | Finding | In short |",
        "|---|---|---|",
    ]
    for page in sorted((ROOT / "src/finding/pages").glob("*.md"), key=lambda page: page.stem):
        paragraphs = page.read_text(encoding="utf-8").removeprefix("# ").split("\n\n")
        title, summary = (" ".join(text.split()).replace("|", "\\|") for text in paragraphs[:2])
        lines.append(f"| [`{page.stem}`](../src/finding/pages/{page.name}) | {title} | {summary} |")
    return "\n".join(lines) + "\n"


def write_samples(doctor: str) -> None:
    """One real check of the example project, in every format that is saved as a file."""
    command = [doctor, "check", "main.cu", "--gpu", "off", "--no-config"]
    command += [f"--save={ROOT}/reports/{name}" for name in SAMPLES]
    # In a home of its own, so that the samples show nothing of this checkout or shell.
    with tempfile.TemporaryDirectory() as home:
        project = shutil.copytree(ROOT / "examples/particles", Path(home) / "particles")
        environment = {"PATH": os.environ["PATH"], "HOME": home}
        result = subprocess.run(command, cwd=project, env=environment, stdout=subprocess.DEVNULL)
    if result.returncode != 1:
        sys.exit(f"expected the example's planted mismatch, but got exit code {result.returncode}")


if __name__ == "__main__":
    (ROOT / "docs/rules.md").write_text(rules_page(), encoding="utf-8")
    write_samples(os.path.abspath(sys.argv[1]))
