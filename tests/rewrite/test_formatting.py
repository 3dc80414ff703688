"""What the project's formatter and import sorter accepted, they accept after `fix`. Their commands judge."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness import findings, fixed, invoke, read_files, write_files

DAG = """\
from airflow import DAG
from airflow.operators.python import BranchPythonOperator, PythonOperator
from airflow.providers.http.operators.http import HttpOperator
from shared import choose, load

dag = DAG(
    "orders",
    schedule_interval="30 6 * * *",  # after the night's exports
    catchup=False,
)
fetch = HttpOperator(task_id="fetch", dag=dag)
pick = BranchPythonOperator(task_id="pick", python_callable=choose, dag=dag)
work = PythonOperator(task_id="w", python_callable=load, provide_context=True, dag=dag)
"""
BLACK = {"pyproject.toml": "[tool.black]\n"}


def hook(name, *arguments):
    hooks = f"  hooks:\n  - id: {name}\n    args: {list(arguments)}\n"
    return {".pre-commit-config.yaml": f"repos:\n- repo: local\n{hooks}"}


def run(folder, command):
    program, *arguments = command.split()
    whole = [Path(sys.executable).with_name(program), *arguments, "dag.py"]
    subprocess.run(whole, cwd=folder, check=True, capture_output=True)
    return (folder / "dag.py").read_bytes()


def bare(tmp_path_factory, source):
    """The rewrite in a project that names no tool."""
    return fixed(tmp_path_factory.mktemp("bare"), source)


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (BLACK, "black"),
        ({"pyproject.toml": "[tool.black]\nline-length = 60\nskip-string-normalization = true\n"}, "black"),
        (hook("black", "-l", "70", "--diff"), "black -l 70"),
        ({"Makefile": "lint:\n\tblack --check --line-length=70 .\n"}, "black -l 70"),
        (
            {"ruff.toml": "line-length = 70\n[format]\nquote-style = 'single'\nindent-style = 'tab'\n"},
            "ruff format",
        ),
        (hook("ruff-format", "--line-length=70"), "ruff format --line-length=70"),
        ({"ruff.toml": "[lint.isort]\nforce-single-line = true\n"}, "ruff check --select=I --fix"),
        ({"setup.cfg": "[isort]\nforce_single_line = true\n"}, "isort"),
        ({"tox.ini": "[isort]\nline_length = 50\n"}, "isort"),
        ({".isort.cfg": "[settings]\nknown_first_party = airflow.sdk\n"}, "isort"),
        (hook("isort", "--profile", "black", "--magic-placement", "-l", "50"), "isort --profile black -l 50"),
    ],
)
def test_what_was_accepted_still_is(tmp_path, tmp_path_factory, files, command):
    write_files(tmp_path, {**files, "dag.py": DAG})
    before = run(tmp_path, command).decode()
    after = fixed(tmp_path, before)
    assert after != bare(tmp_path_factory, before)
    assert run(tmp_path, command).decode() == after


@pytest.mark.parametrize(
    ("name", "section"), [("setup.cfg", "isort"), (".isort.cfg", "settings"), (".editorconfig", "*")]
)
def test_a_cached_report_follows_the_sorters_settings(tmp_path, name, section):
    def joins_imports():
        command = [sys.executable, "-m", "codemods", "check", ".", "--format", "html"]
        return (
            b"airflow.sdk import DAG, task"
            in subprocess.run(command, cwd=tmp_path, capture_output=True).stdout
        )

    source = "from airflow import DAG\nfrom airflow.decorators import task\n\nprint(DAG, task)\n"
    write_files(tmp_path, {**hook("isort"), "dag.py": source, name: f"[{section}]\nline_length = 80\n"})
    assert joins_imports()
    write_files(tmp_path, {name: f"[{section}]\nforce_single_line = true\n"})
    assert not joins_imports()


def test_black_counts_a_comment_for_a_linter(tmp_path):
    write_files(tmp_path, BLACK)
    after = fixed(tmp_path, "from airflow.operators.python import PythonOperator  # noqa: F401, E402\n")
    assert run(tmp_path, "black").decode() == after


def test_an_import_that_lost_names_is_joined_as_isort_5_wants(tmp_path):
    names = "DAG", "DagModel", "DagRun", "Log", "Pool", "TaskInstance", "TaskReschedule"
    write_files(
        tmp_path,
        {**hook("isort", "--profile=black"), "dag.py": f"from airflow.models import {', '.join(names)}"},
    )
    before = run(tmp_path, "isort --profile=black").decode()
    assert "(" in before and "(" not in fixed(tmp_path, before)


def test_a_file_that_was_not_formatted_is_not_reformatted(tmp_path, tmp_path_factory):
    source = DAG.replace('"', "'").replace("from shared", "from aaa")
    write_files(tmp_path, {"pyproject.toml": "[tool.black]\n[tool.isort]\nprofile = 'black'\n"})
    assert fixed(tmp_path, source) == bare(tmp_path_factory, source)


def test_what_another_release_formatted_stays(tmp_path):
    """Black 23 wants neither a blank line after the docstring nor brackets that hug a long string."""
    docstring, query = '"""Orders."""\n', 'query = str(\n    """\n    select 1\n    """\n)\n'
    write_files(tmp_path, BLACK)
    formatted = fixed(tmp_path, DAG)
    assert '(\n        "30 6 * * *"' in formatted
    assert fixed(tmp_path, docstring + DAG + query) == docstring + formatted + query


def test_line_endings_and_a_bom_stay_and_the_patch_applies(tmp_path):
    def saved(text):
        return text.replace("\n", "\r\n").encode("utf-8-sig")

    write_files(tmp_path, BLACK)
    expected = saved(fixed(tmp_path, DAG))
    write_files(tmp_path, {"dag.py": saved(DAG)})
    patch = invoke(tmp_path, "diff", ".").stdout_bytes
    subprocess.run(["git", "apply"], input=patch, cwd=tmp_path, check=True, capture_output=True)
    assert read_files(tmp_path)["dag.py"] == expected


def test_what_is_left_is_reported_at_its_new_line(tmp_path):
    write_files(tmp_path, {**BLACK, "dag.py": DAG + "from airflow.utils.dates import parse_execution_date\n"})
    said = invoke(tmp_path, "fix", ".").stdout
    [left] = findings(tmp_path)
    assert f"dag.py:{left['line']}:" in said


def test_imports_of_one_name_keep_their_order(tmp_path):
    """Sorted anew, `airflow.sdk` would come last and win."""
    source = "from airflow import DAG\nfrom airflow.plugins_of_ours import DAG\n\nprint(DAG)\n"
    write_files(tmp_path, {".isort.cfg": "[settings]\n"})
    after = fixed(tmp_path, source)
    assert after.index("airflow.sdk") < after.index("plugins_of_ours")


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": "[tool.black]\nline-length = 'wide'\n"},
        {"ruff.toml": "no-such-setting = 1\n"},
        {"ruff.toml": "line-length = 60\nexclude = ['dag.py']\n"},
        {".isort.cfg": "[settings]\nprofile = of_a_plugin\n"},
        {".pre-commit-config.yaml": "repos: [1, {"},
    ],
)
def test_a_tool_that_cannot_run_leaves_the_plain_rewrite(tmp_path, tmp_path_factory, files):
    write_files(tmp_path, files)
    assert fixed(tmp_path, DAG) == bare(tmp_path_factory, DAG)


@pytest.mark.parametrize("setting", ["formatter", "profile", "sort_order"])
def test_no_plugin_is_loaded(tmp_path, tmp_path_factory, monkeypatch, setting):
    site = tmp_path_factory.mktemp("site")
    groups = ("formatters", "profiles", "sort_function")
    plugin = {
        "ours.py": "open(__file__ + '.ran', 'w').close()\n",
        "ours-1.dist-info/METADATA": "Name: ours\nVersion: 1\n",
        "ours-1.dist-info/entry_points.txt": "".join(f"[isort.{each}]\nours = ours:it\n" for each in groups),
    }
    write_files(site, plugin)
    monkeypatch.syspath_prepend(site)
    write_files(tmp_path, {".isort.cfg": f"[settings]\n{setting} = ours\n"})
    assert "airflow.sdk" in fixed(tmp_path, DAG)
    assert not (site / "ours.py.ran").exists()


def test_only_arguments_about_layout_reach_ruff(tmp_path):
    write_files(tmp_path, hook("ruff", "--output-file=report.txt", "--add-noqa"))
    fixed(tmp_path, DAG)
    assert set(read_files(tmp_path)) == {".pre-commit-config.yaml", "dag.py"}


def test_a_name_that_is_assigned_later_joins_the_other_imports(tmp_path):
    source = "from airflow.decorators import dag, task\n\ndag = dag(task)\n"
    assert fixed(tmp_path, source).startswith("from airflow.sdk import dag, task\n")
