"""Translating .airflowignore, with real Airflow's own listing of files as the judge."""

import json
import os
import subprocess

import pytest
from harness import findings, invoke, write_files

from codemods.verify.environments import airflow_python

ONLY = ("--select", "airflowignore")
OLD_DAG = 'from airflow import DAG\nDAG("ledger", schedule=None)\n'
NEW_DAG = OLD_DAG.replace("airflow", "airflow.sdk")
PATHS = (
    *("ledger.py", "ledger_old.py", "draft.py", "helpers.py", "my_helpers.py", "test_a.py", "tenant_1.py"),
    *("drafts/a.py", "common/a.py", "uncommon/a.py", "team/common/deep/a.py", "team/a_old.py", "tests/a.py"),
    *(
        "team/libs/a.py",
        "team/libs.py",
        "team/helpers.py",
        "team/v2/b.py",
        "tenant_22/a.py",
        "x/team/libs/b.py",
    ),
)
TRANSLATABLE = (
    *(
        r".*_old\.py",
        r".*_old\.py$",
        "draft",
        "common/",
        "^common/",
        "^common$",
        "helpers.py",
        r"^helpers\.py$",
    ),
    *("team/libs/.*", "team/libs", "/libs", "tests/*", "test_*", r"tenant_\d", ".*"),
    *(
        "tenant_[0-9]{2}",
        "tenant_[0-9]+",
        "^(drafts|tests)/",
        "draft|_old",
        "drafts?/",
        r"team.*a\.py",
        "^team/.+",
    ),
    *(r"team/.*/a\.py", "draft  # unfinished", r"(^|/)helpers\.py"),
)
LIST_FILES = """
import json, os, sys
from airflow.utils.file import list_py_file_paths
def listed(top):
    return sorted(os.path.relpath(p, top) for p in list_py_file_paths(top, False) if p.startswith(top))
print(json.dumps([listed(top) for top in sys.argv[1:]]))
"""


def project(folder, patterns, dag=OLD_DAG, at="dags"):
    write_files(folder, {f"dags/{path}": "" for path in PATHS})
    write_files(folder, {"dags/ledger.py": dag, f"{at}/.airflowignore": patterns, "pyproject.toml": ""})
    return folder / at / ".airflowignore"


def after_fix(folder, file, *options):
    assert invoke(folder, "fix", ".", *options).exit_code != 2
    assert invoke(folder, "diff", ".", *options).exit_code == 0
    return file.read_bytes().decode()


@pytest.mark.airflow
def test_airflow_3_lists_the_files_that_airflow_2_did(tmp_path):
    cases = [(pattern, "dags") for pattern in TRANSLATABLE]
    cases += [("^team/libs/", "dags/team"), ("helpers", "dags/team")]
    folders = [tmp_path / str(number) for number in range(len(cases))]

    def listing(version):
        environment = {**os.environ, "AIRFLOW_HOME": str(tmp_path / version)}
        command = [airflow_python(version), "-c", LIST_FILES, *(folder / "dags" for folder in folders)]
        output = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout
        return dict(zip(cases, json.loads(output.splitlines()[-1]), strict=True))

    for folder, (pattern, at) in zip(folders, cases, strict=True):
        project(folder, pattern, at=at)
    before = listing("2.11")
    assert all(len(paths) < len(PATHS) for paths in before.values())
    assert [
        case
        for case, folder in zip(cases, folders, strict=True)
        if invoke(folder, "fix", ".", *ONLY).exit_code
    ] == []
    assert listing("3.0") == before
    assert listing("3.3") == before


@pytest.mark.parametrize("options", [(), ONLY])
def test_translates_once_and_keeps_comments_and_newlines(tmp_path, options):
    file = project(tmp_path, b"# why\r\n^common/  # shared\r\ndraft\r\n")
    assert after_fix(tmp_path, file, *options) == (
        "# why\r\n# Was the regexp ^common/\r\n/common/  # shared\r\n# Was the regexp draft\r\n*draft*\r\n"
    )
    assert findings(tmp_path, ".", *ONLY) == []


@pytest.mark.parametrize("pattern", [r"tenant_\d+\.py", "^(?!ledger)", r"\w+_old", "(a+)+$"])
def test_a_pattern_with_no_glob_stays_reported(tmp_path, pattern):
    assert after_fix(tmp_path, project(tmp_path, pattern)) == pattern
    assert [(each["line"], each["fixable"]) for each in findings(tmp_path, ".", *ONLY)] == [(1, False)]


def test_reports_a_glob_that_starts_to_hide_a_dag(tmp_path):
    project(tmp_path, "*.pyc\n*ger.py\n")
    assert [each["line"] for each in findings(tmp_path, ".", *ONLY)] == [2]


@pytest.mark.parametrize(
    ("patterns", "dag", "setting", "options"),
    [
        ("tests/\ntest_a.py\n", OLD_DAG, "", ()),
        ("draft\ntest_*\nlibs/**/a.py\n", NEW_DAG, "", ()),
        ("draft\n", OLD_DAG, "glob", ()),
        ("draft\n", OLD_DAG, "regexp", ()),
        ("draft\n", OLD_DAG, "", ("--target", "2.11")),
    ],
)
def test_leaves_alone(tmp_path, patterns, dag, setting, options):
    write_files(tmp_path, {".env": f"AIRFLOW__CORE__DAG_IGNORE_FILE_SYNTAX={setting}"})
    assert after_fix(tmp_path, project(tmp_path, patterns, dag), *options) == patterns
    assert findings(tmp_path, ".", *ONLY, *options) == []


def test_a_file_that_looks_like_globs_is_only_reported(tmp_path):
    patterns = "*.pyc\ntest_*\nscratch\n"
    assert after_fix(tmp_path, project(tmp_path, patterns), *ONLY) == patterns
    assert [each["severity"] for each in findings(tmp_path, ".", *ONLY)] == ["changes", "modernize"]
