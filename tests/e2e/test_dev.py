"""Where ./dev takes the libraries from, with stand-ins for the programs that would install them."""

from __future__ import annotations

import shutil
import subprocess

from support import ROOT, DoctorTest

MICROMAMBA = """echo "micromamba $*" >>"$LOG"
mkdir -p "$5/bin"
printf '#!/bin/sh\\necho "cmake $CXX $CMAKE_PREFIX_PATH" >>"$LOG"\\n' >"$5/bin/cmake"
chmod +x "$5/bin/cmake" """


class Dev(DoctorTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copy(ROOT / "dev", self.folder)
        self.write(".ci/setup.sh", (ROOT / ".ci/setup.sh").read_text())
        self.log = self.write("log", "")
        self.environment.update(
            PATH=f"{self.folder}/bin:/usr/bin:/bin", LOG=str(self.log), MAMBA_EXE="-", CONDA_EXE="-"
        )

    def build(self, user: int, gcc: str, micromamba: str) -> subprocess.CompletedProcess[str]:
        for name, body in {
            "id": f"echo {user}",
            "sudo": "exit 1",
            "apt-cache": f"echo 'Version: 4:{gcc}-1'",
            "apt-get": 'echo "apt-get $*" >>"$LOG"',
            "dpkg-query": "",
            "cmake": 'echo cmake >>"$LOG"',
            "micromamba": micromamba,
        }.items():
            self.write(f"bin/{name}", f"#!/bin/sh\n{body}\n").chmod(0o755)
        self.log.write_text("")
        return self.execute("./dev", "build")

    def programs(self) -> set[str]:
        return {line.split()[0] for line in self.log.read_text().splitlines()}

    def test_root_on_a_recent_distribution_uses_apt(self) -> None:
        self.assertEqual(self.build(0, "12.2.0", MICROMAMBA).returncode, 0)
        self.assertEqual(self.programs(), {"apt-get", "cmake"})

    def test_without_root_or_on_an_old_distribution_conda_forge_serves_once(self) -> None:
        libraries = self.folder / ".libraries"
        for user, gcc in ((1000, "12.2.0"), (0, "11.2.0")):
            shutil.rmtree(libraries, ignore_errors=True)
            self.assertEqual(self.build(user, gcc, MICROMAMBA).returncode, 0)
            self.assertEqual(self.programs(), {"micromamba", "cmake"})
            self.assertIn(" elfutils ", self.log.read_text())
            self.assertIn(f"cmake {libraries}/bin/g++ {libraries}\n", self.log.read_text())
            self.build(user, gcc, MICROMAMBA)
            self.assertEqual(self.programs(), {"cmake"})

    def test_with_neither_it_says_what_to_get(self) -> None:
        result = self.build(1000, "12.2.0", "exit 1")
        self.assertEqual((result.returncode, self.programs()), (2, set()))
        self.assertIn("needs no root", result.stderr)
