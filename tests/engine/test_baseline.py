import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import findings, invoke, read_files, write_files
from projects import FIXABLE, MANUAL, commit, git, repository

NAME = "airflow-codemods-baseline.jsonl"
FILES = {"dags/a.py": FIXABLE, "dags/b.py": FIXABLE, "dags/c.py": MANUAL}


@pytest.fixture
def project(tmp_path):
    repository(tmp_path, FILES)
    assert invoke(tmp_path, "check", ".").exit_code == 1
    assert invoke(tmp_path, "check", ".", "--update-baseline").exit_code == 0
    commit(tmp_path)
    return tmp_path


def test_the_gate_fails_on_new_code_until_it_is_fixed(project):
    assert invoke(project / "dags", "check", "a.py").exit_code == 0
    write_files(project, {"dags/new.py": FIXABLE})
    assert invoke(project, "check", ".").exit_code == 1
    assert [each["path"] for each in findings(project)] == ["dags/new.py"]
    assert "airflow-codemods fix dags/new.py\n" in invoke(project, "check", ".").stdout
    invoke(project, "fix", ".")
    assert invoke(project, "check", ".").exit_code == 0
    assert invoke(project, "check", ".", "--no-baseline").exit_code == 1


def test_moving_reformatting_and_renaming_raise_nothing(project):
    write_files(project, {"dags/c.py": "import os\n\nfrom airflow.models import (\n    SlaMiss,  # old\n)\n"})
    (project / "dags/a.py").rename(project / "dags/renamed.py")
    assert findings(project) == []


def test_a_second_finding_of_the_same_kind_is_new(project):
    write_files(project, {"dags/c.py": f"{MANUAL}\ndef f():\n    from airflow.models import SlaMiss\n"})
    assert len(findings(project)) == 1


def test_pruning_drops_what_is_settled_and_accepts_nothing(project):
    write_files(project, {"dags/a.py": "", "dags/new.py": MANUAL})
    assert "Drop 1 settled finding" in invoke(project, "check", ".").stdout
    assert invoke(project, "check", ".", "--prune-baseline").exit_code == 1
    write_files(project, {"dags/a.py": FIXABLE})
    assert [each["path"] for each in findings(project)] == ["dags/a.py", "dags/new.py"]


@pytest.mark.parametrize("arguments", [["dags/a.py"], [".", "--select", "params"]])
def test_a_partial_update_keeps_the_rest(project, arguments):
    before = (project / NAME).read_bytes()
    invoke(project, "check", *arguments, "--update-baseline")
    assert (project / NAME).read_bytes() == before


def test_a_full_disk_leaves_it_whole(project):
    before = read_files(project)
    result = subprocess.run(
        [sys.executable, "-B", "-m", "codemods", "check", ".", "--no-cache", "--update-baseline"],
        cwd=project,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert result.returncode == 2 and NAME in result.stderr
    assert read_files(project) == before


def test_a_file_that_does_not_parse_keeps_its_entries(project):
    before = (project / NAME).read_bytes()
    write_files(project, {"dags/a.py": "def ("})
    assert invoke(project, "check", ".", "--update-baseline").exit_code == 0
    assert (project / NAME).read_bytes() == before


def test_branches_that_finish_neighbouring_files_merge(project):
    for name in "ab":
        git(project, "checkout", "-b", name, "main")
        invoke(project, "fix", f"dags/{name}.py")
        invoke(project, "check", ".", "--prune-baseline")
        commit(project)
    git(project, "merge", "a", "-m", "Merge")
    assert (project / NAME).read_text().count('"rule"') == 1
    assert findings(project) == []


def test_the_path_can_be_set(tmp_path):
    repository(
        tmp_path, {**FILES, "pyproject.toml": '[tool.airflow-codemods]\nbaseline = "dags/known.jsonl"'}
    )
    invoke(tmp_path, "check", ".", "--update-baseline")
    assert (tmp_path / "dags/known.jsonl").exists() and findings(tmp_path) == []
    assert invoke(tmp_path, "check", ".", "--baseline", "missing.jsonl").exit_code == 2


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"airflow-codemods-baseline": 2}', "has format 2"),
        ("<<<<<<< HEAD\n", "merge conflict"),
        ("", "damaged"),
    ],
)
def test_an_unusable_baseline_is_an_error(project, text, complaint):
    (project / NAME).write_text(text)
    result = invoke(project, "check", ".")
    assert result.exit_code == 2 and complaint in result.stderr


@pytest.mark.parametrize("wording", ["Airflow 3", "a later release"])
def test_format_1_still_opens_whatever_the_messages_say(tmp_path, wording):
    """Never regenerate the sample: users have committed files like it."""
    repository(tmp_path, FILES)
    baseline = Path(
        shutil.copy(Path(__file__).parent.parent / "data/baseline-format-1.jsonl", tmp_path / NAME)
    )
    baseline.write_text(baseline.read_text().replace("Airflow 3", wording))
    assert findings(tmp_path) == []
    assert len(findings(tmp_path, ".", "--no-baseline")) == 3
