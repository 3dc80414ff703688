"""The pre-commit hooks under real pre-commit, and the steps of the GitHub Action under bash."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from harness import invoke, write_files
from projects import FIXABLE, MANUAL, git, repository

ROOT = Path(__file__).parents[2]


@pytest.fixture
def release(tmp_path):
    """A repository of the tool as it is in the working tree."""
    folder = tmp_path / "release"
    shutil.copytree(ROOT / "codemods", folder / "codemods", ignore=shutil.ignore_patterns("__pycache__"))
    names = ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml")
    return repository(folder, {name: (ROOT / name).read_bytes() for name in names})


def test_pre_commit_checks_and_fixes(tmp_path, release):
    revision = git(release, "rev-parse", "HEAD", text=True).stdout.strip()
    hooks = [{"id": "airflow-codemods-check"}, {"id": "airflow-codemods-fix"}]
    config = yaml.safe_dump({"repos": [{"repo": str(release), "rev": revision, "hooks": hooks}]})
    project = repository(tmp_path / "project", {".pre-commit-config.yaml": config, "dags/old.py": MANUAL})
    invoke(project, "check", ".", "--update-baseline")
    write_files(project, {"dags/new.py": FIXABLE, "dags/old.py": MANUAL + "print()\n"})

    def pre_commit():
        git(project, "add", "-A")
        environment = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "hooks")}
        command = [sys.executable, "-m", "pre_commit", "run"]
        return subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)

    first = pre_commit()
    assert first.returncode == 1 and "dags/new.py:1:1: imports" in first.stdout, first.stdout
    assert "providers.standard" in (project / "dags/new.py").read_text()
    assert pre_commit().returncode == 0


def test_the_action_annotates_summarises_and_fails(tmp_path, release):
    project = repository(tmp_path / "project", {"my dags/a.py": MANUAL, "other/b.py": MANUAL})
    summary = tmp_path / "summary.md"
    runner = {"RUNNER_TEMP": tmp_path, "GITHUB_ACTION_PATH": release, "GITHUB_STEP_SUMMARY": summary}
    environment = os.environ | runner | {"PATHS": "my dags\n", "OPTIONS": "--target 3.1"}
    install, check = (
        subprocess.run(
            ["bash", "-eo", "pipefail", "-c", step["run"]], cwd=project, env=environment, capture_output=True
        )
        for step in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    )
    assert (install.returncode, check.returncode) == (0, 1), install.stderr + check.stderr
    assert check.stdout.startswith(b"::error file=my dags/a.py,line=1") and b"other" not in check.stdout
    assert "for Airflow 3.1" in summary.read_text()
