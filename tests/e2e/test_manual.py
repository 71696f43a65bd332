"""The manual, the completions and the recipes keep up with the program."""

from __future__ import annotations

import re
import runpy

from saved_reports import SavedReportTest
from support import DOCTOR, ROOT

COMMANDS = ("check", "build", "inspect", "env", "explain", "report", "rules")


class Manual(SavedReportTest):
    def options(self, command: str) -> set[str]:
        usage = self.doctor(command, "--help").stdout
        return set(re.findall(r"(?m)^ +(?:-\w, *)?(--[a-z-]+)", usage))

    def test_the_rules_page_is_current(self) -> None:
        current = runpy.run_path(str(ROOT / "reports/generate.py"))["rules_page"]()
        stored = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
        self.assertEqual(stored, current, "run ./dev generate")

    def test_every_option_is_documented(self) -> None:
        options = set().union(*map(self.options, COMMANDS))
        self.assertIn("--shard", options)
        for page in (
            (ROOT / "docs/commands.md").read_text(encoding="utf-8"),
            self.doctor("generate", "man").stdout.replace("\\-", "-"),
            self.doctor("generate", "zsh").stdout,
            self.doctor("generate", "fish").stdout.replace("-l ", "--"),
        ):
            self.assertEqual(options - set(re.findall(r"--[a-z-]+", page)), set())

    def test_recipes_use_real_options(self) -> None:
        options = self.options("check") | self.options("report")
        for recipe in ("examples/ci/gitlab-ci.yml", "packaging/action.sh"):
            used = set(re.findall(r"--[a-z][a-z-]+", (ROOT / recipe).read_text()))
            self.assertEqual(used - options - {"--strip-components"}, set(), recipe)

    def test_bash_completes_commands_options_and_values(self) -> None:
        script = """source <("$0" generate bash); COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _cuda_doctor "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}" """
        for line, completed in (
            ("ins", "inspect"),
            ("check --sha", "--shard"),
            ("report --format s", "sarif"),
            ("explain --ignore layout-not", "layout-not-portable"),
            ("rules rdc-m", "rdc-missing"),
        ):
            result = self.execute("bash", "-c", script, DOCTOR, "cuda-doctor", *line.split())
            self.assertEqual(result.stdout.strip(), completed, result.stderr)

    def test_the_action_annotates_saves_and_fails(self) -> None:
        self.require("nvcc")
        action = self.require_module("yaml").safe_load((ROOT / "action.yml").read_text())
        step = action["runs"]["steps"][-1]
        (self.scratch / "cuda-doctor").mkdir()
        (self.scratch / "cuda-doctor/cuda-doctor").symlink_to(DOCTOR)
        self.environment.update(dict.fromkeys(step["env"], ""))
        self.environment.update(
            GITHUB_ACTION_PATH=str(ROOT),
            GITHUB_PATH="path",
            GITHUB_STEP_SUMMARY="summary",
            RUNNER_TEMP=str(self.scratch),
            INPUT_ARGUMENTS=f"{ROOT}/examples/particles/main.cu\n--no-probes\n",
            INPUT_REPORT="$(a report).json",
        )
        result = self.execute("bash", "-c", step["run"])
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertRegex(result.stdout, r"^::error file=\S*particle\.h")
        self.assertIn("layout-mismatch", (self.folder / "summary").read_text())
        self.report("report", "$(a report).json", exit_code=1)
