"""Files as people really save them, and files that cannot be handled."""

import codecs
import errno
import os
import resource
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from harness import findings, fixed, invoke, read_files, write_files

from codemods.core.settings import Settings
from codemods.engine import stages
from codemods.files.discover import discover
from codemods.files.source import MAX_BYTES

DAG = '''\
"""Café orders."""
from datetime import datetime
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("café", description="naïve", start_date=datetime(2024, 1, 1), schedule="@daily", catchup=False):
    BashOperator(task_id="é", bash_command="echo é {{ execution_date }} {{ dag_run.conf.get('size', 1) }}")
'''
HELPER = """\
def size(**context):
    return context["dag_run"].conf.get("size", 1)
"""
USER = """\
from airflow import DAG
from airflow.operators.python import PythonOperator
from helper import size

with DAG("user", schedule=None):
    PythonOperator(task_id="size", python_callable=size)
"""
SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "bom and crlf": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "coding line": lambda text: f"# -*- coding: latin-1 -*-\n{text}".encode("latin-1"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "form feed": lambda text: text.replace("\nwith", "\n\f\nwith").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
}


def command(*arguments):
    return [sys.executable, "-m", "codemods", *arguments]


def plan(folder):
    return stages.run(discover(str(folder), [str(folder)], ()), Settings(), "contents", cache=False)


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_file_gives_the_same_result_however_it_is_saved(tmp_path, saving):
    save, folder = SAVINGS[saving], tmp_path / "saved"
    expected = fixed(tmp_path / "clean", DAG)
    assert "CronDataIntervalTimetable" in expected and "logical_date" in expected and "Param(1)" in expected
    write_files(folder, {"dä g.py": save(DAG)})
    patch = invoke(folder, "diff", ".").stdout_bytes

    assert invoke(folder, "fix", ".").exit_code == 0
    assert read_files(folder) == {"dä g.py": save(expected)}

    write_files(folder, {"dä g.py": save(DAG)})
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=folder, check=True)
    assert read_files(folder) == {"dä g.py": save(expected)}


def test_mixed_newlines_stay_as_they_are(tmp_path):
    write_files(
        tmp_path, {"dag.py": b"import os\r\nimport sys\nfrom airflow import DAG\r\nprint(os, sys, DAG)\n"}
    )
    invoke(tmp_path, "fix", ".")
    assert (
        read_files(tmp_path)["dag.py"]
        == b"import os\r\nimport sys\nfrom airflow.sdk import DAG\r\nprint(os, sys, DAG)\n"
    )


def test_the_mode_is_kept(tmp_path):
    write_files(tmp_path, {"dag.py": DAG})
    (tmp_path / "dag.py").chmod(0o751)
    invoke(tmp_path, "fix", ".")
    assert (tmp_path / "dag.py").stat().st_mode & 0o777 == 0o751
    assert "airflow.sdk" in (tmp_path / "dag.py").read_text()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"def broken(:\n", "cannot parse"),
        (b"from airflow import DAG\nwith DAG({{ name }}):\n    {% for t in tasks %}\n", "code template"),
        (b"from airflow import DAG\ndef f[T: (int, *str)](x) ->: pass\n", "not meant to run"),
        (b"from airflow import DAG\n\n\nname = '\xe9'\n", "cannot decode"),
        (b"# coding: no-such-codec\n", "cannot decode"),
        (b"from airflow import DAG\0\n", "cannot parse"),
        (b"x = " + b"[" * 5000 + b"]" * 5000, "nested too deeply"),
        (b"x = 1" + b" + 1" * 200_000, "nested too deeply"),
        (b"#" * (MAX_BYTES + 1), "larger than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("name", ["fix", "diff", "check"])
def test_a_bad_file_is_named_and_left_while_the_rest_are_handled(tmp_path, name, content, cause):
    write_files(tmp_path, {"bad.py": (content := content + b"  # airflow\n"), "good.py": DAG})
    result = invoke(tmp_path, name, ".")
    assert result.exit_code == 2
    assert any("bad.py" in line and cause in line for line in result.stderr.splitlines())
    assert "good.py" in result.stdout
    files = read_files(tmp_path)
    assert files["bad.py"] == content
    assert (b"airflow.sdk" in files["good.py"]) == (name == "fix")


def test_a_dag_that_does_not_parse_still_counts_as_a_user_of_its_helpers(tmp_path):
    write_files(tmp_path, {"helper.py": HELPER, "user.py": USER, "newer.py": USER + "type Size[ = int\n"})
    assert invoke(tmp_path, "fix", ".").exit_code == 2
    assert read_files(tmp_path)["helper.py"] == HELPER.encode()


def test_a_read_only_file_holds_back_the_files_that_share_its_rewrite(tmp_path):
    write_files(tmp_path, {"helper.py": HELPER, "user.py": USER, "other.py": DAG})
    (tmp_path / "user.py").chmod(0o444)
    result = invoke(tmp_path, "fix", ".")
    assert result.exit_code == 2 and "user.py" in result.stderr and "read-only" in result.stderr
    files = read_files(tmp_path)
    assert (files["helper.py"], files["user.py"]) == (HELPER.encode(), USER.encode())
    assert b"airflow.sdk" in files["other.py"] and len(files) == 3

    (tmp_path / "user.py").chmod(0o644)
    assert invoke(tmp_path, "fix", ".").exit_code == 0
    assert 'context["params"]["size"]' in (tmp_path / "helper.py").read_text()


def test_a_file_that_is_edited_during_the_run_keeps_the_edit(tmp_path):
    write_files(tmp_path, {"helper.py": HELPER, "user.py": USER})
    outcome = plan(tmp_path)
    write_files(tmp_path, {"helper.py": HELPER + "# just now\n"})
    outcome = stages.apply(outcome)
    assert [Path(problem.path).name for problem in outcome.problems] == ["helper.py", "user.py"]
    assert not outcome.changes and not outcome.fixable
    assert read_files(tmp_path) == {"helper.py": f"{HELPER}# just now\n".encode(), "user.py": USER.encode()}


def test_a_failed_replacement_takes_back_the_files_before_it(tmp_path, monkeypatch):
    write_files(tmp_path, {"helper.py": HELPER, "user.py": USER})
    outcome, replace, order = plan(tmp_path), os.replace, []

    def failing_for_the_helper(source, target):
        order.append(Path(target).name)
        if order[-1] == "helper.py":
            raise OSError(errno.EIO, "Input/output error")
        replace(source, target)

    monkeypatch.setattr(os, "replace", failing_for_the_helper)
    assert len(stages.apply(outcome).problems) == 2
    assert order == ["user.py", "helper.py", "user.py"]
    assert read_files(tmp_path) == {"helper.py": HELPER.encode(), "user.py": USER.encode()}


def test_ctrl_c_waits_until_every_file_is_written(tmp_path, monkeypatch):
    write_files(tmp_path, {"helper.py": HELPER, "user.py": USER, "z.py": DAG})
    outcome, replace = plan(tmp_path), os.replace

    def interrupted(source, target):
        replace(source, target)
        signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", interrupted)
        stages.apply(outcome)
    expected = {Path(change.path).name: change.after for change in outcome.changes}
    assert read_files(tmp_path) == expected
    assert len(expected) == 3


def test_a_rerun_finishes_a_rewrite_that_was_killed_between_its_files(tmp_path):
    write_files(tmp_path, {"helper.py": HELPER, "user.py": USER})
    expected = {Path(change.path).name: change.after for change in plan(tmp_path).changes}
    write_files(tmp_path, {"user.py": expected["user.py"]})
    assert invoke(tmp_path, "fix", ".").exit_code == 0
    assert read_files(tmp_path) == expected


def test_a_full_disk_loses_nothing(tmp_path):
    write_files(tmp_path, {"dag.py": DAG})

    def with_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    result = subprocess.run(
        command("fix", "."), cwd=tmp_path, capture_output=True, text=True, preexec_fn=with_little_room
    )
    assert result.returncode == 2 and "dag.py" in result.stderr and "cannot write" in result.stderr
    assert read_files(tmp_path) == {"dag.py": DAG.encode()}


def test_links_that_loop_or_leave_the_tree_are_not_followed(tmp_path):
    write_files(tmp_path, {"outside/dag.py": DAG, "project/dag.py": DAG, "project/pyproject.toml": ""})
    project = tmp_path / "project"
    (project / "loop").symlink_to(project)
    (project / "self.py").symlink_to(project / "self.py")
    (project / "away").symlink_to(tmp_path / "outside")
    (project / "away.py").symlink_to(tmp_path / "outside" / "dag.py")
    invoke(project, "fix", ".")
    assert "airflow.sdk" in (project / "dag.py").read_text()
    assert (tmp_path / "outside" / "dag.py").read_text() == DAG and (project / "away.py").is_symlink()


def test_code_without_airflow_stays_byte_for_byte(tmp_path):
    library = Path(sysconfig.get_path("stdlib"))
    for package in ("asyncio", "email", "logging", "concurrent"):
        shutil.copytree(library / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    before = read_files(tmp_path)
    assert invoke(tmp_path, "fix", ".").exit_code == 0
    assert findings(tmp_path) == [] and read_files(tmp_path) == before and len(before) > 50


def test_long_chains_and_large_dags_are_handled(tmp_path):
    tasks = "".join(f'    t{n} = DummyOperator(task_id="t{n}")\n' for n in range(2000))
    chain = " >> ".join(f"t{n}" for n in range(1000))
    imports = "from airflow import DAG\nfrom airflow.operators.dummy import DummyOperator\n"
    result = fixed(tmp_path, f'{imports}with DAG("big", schedule=None):\n{tasks}    {chain}\n')
    assert result.count("EmptyOperator(") == 2000 and chain in result


def test_fix_reports_the_lines_of_the_rewritten_file(tmp_path):
    write_files(
        tmp_path,
        {
            "dag.py": DAG
            + '    BashOperator(task_id="back", bash_command="echo {{ prev_execution_date_success }}")\n'
        },
    )
    report = invoke(tmp_path, "fix", ".").stdout
    [left] = findings(tmp_path)
    assert "prev_execution" in (tmp_path / "dag.py").read_text().splitlines()[left["line"] - 1]
    assert left["line"] > 8 and f"dag.py:{left['line']}:{left['column']}" in report
