"""Which Airflow the code is for, and catchup: decided on evidence or asked, and hidden by no rewrite."""

import os
import pty
import subprocess
import sys

import pytest
from harness import findings, fixed, invoke, read_files, write_files

DAG = """\
from datetime import datetime
from airflow import DAG

dag = DAG("sales", start_date=datetime(2024, 1, 1), schedule="@daily")
"""
ON_SDK = DAG.replace("from airflow import", "from airflow.sdk import")
ONLY_ON_2 = DAG.replace("schedule=", "schedule_interval=")
READS_OLD_KEY = ON_SDK.replace("sales", "stock") + (
    "from airflow.providers.standard.operators.bash import BashOperator\n"
    'BashOperator(task_id="a", bash_command="echo {{ execution_date }}", dag=dag)\n'
)
PINS = {
    major: {"requirements.txt": f"apache-airflow=={version}"}
    for major, version in {2: "2.9.3", 3: "3.3.0"}.items()
}
TOLD = "--catchup-by-default"
PROJECTS = {
    "no sign of Airflow 3": ({"dag.py": DAG}, "2"),
    "airflow.sdk": ({"dag.py": ON_SDK}, "3"),
    "airflow.sdk beside an old import": ({"dag.py": DAG + "from airflow.sdk import task\n"}, "3"),
    "airflow.sdk only as an alternative": (
        {"dag.py": DAG + "try:\n    from airflow.sdk import task\nexcept ImportError:\n    task = None\n"},
        "2",
    ),
    "old imports under a pin of 3": ({"dag.py": DAG, **PINS[3]}, "3"),
    "an early bump of the pin": ({"dag.py": DAG, "other.py": ONLY_ON_2, **PINS[3]}, "asks"),
    "ruff's fixes under a pin of 2": ({"dag.py": ON_SDK, **PINS[2]}, "asks"),
    "ruff's fixes, and an old key in another file": ({"dag.py": ON_SDK, "other.py": READS_OLD_KEY}, "asks"),
    "old imports beside a file for 3": ({"dag.py": DAG, "other.py": ON_SDK}, "asks"),
    "code for 2 beside a file for 3": (
        {"dag.py": ONLY_ON_2, "other.py": "from airflow.sdk import task"},
        "2",
    ),
    "a stale second pin": ({"dag.py": ON_SDK, "Dockerfile": "FROM apache/airflow:2.8.3", **PINS[3]}, "3"),
    "another site on 3": (
        {
            "dag.py": DAG,
            **PINS[2],
            "new/dags/other.py": ON_SDK,
            "new/Dockerfile": "FROM apache/airflow:3.3.0",
        },
        "2",
    ),
}


def questions(folder, *options):
    return [each for each in findings(folder, ".", *options) if "--no-" in each["message"]]


@pytest.mark.parametrize("project", PROJECTS)
def test_weighs_pins_and_code(tmp_path, project):
    files, expected = PROJECTS[project]
    write_files(tmp_path, files)
    invoke(tmp_path, "fix", ".", TOLD)

    assert ("DataIntervalTimetable" in (tmp_path / "dag.py").read_text()) == (expected == "2")
    assert ["--assume-airflow2" in each["message"] for each in questions(tmp_path)] == [True] * (
        expected == "asks"
    )


@pytest.mark.parametrize("answer", ["--assume-airflow2", "--no-assume-airflow2"])
@pytest.mark.parametrize("project", [name for name, (_, verdict) in PROJECTS.items() if verdict == "asks"])
def test_a_later_answer_on_the_version_ends_as_an_early_one(tmp_path, project, answer):
    for name, runs in (("late", [[], [answer]]), ("early", [[answer]])):
        write_files(tmp_path / name, PROJECTS[project][0])
        for options in runs:
            invoke(tmp_path / name, "fix", ".", TOLD, *options)

    assert read_files(tmp_path / "late") == read_files(tmp_path / "early")
    assert questions(tmp_path / "late") == []


@pytest.mark.parametrize("target", ["2.11", "3.0", "3.3"])
@pytest.mark.parametrize("answer", [TOLD, "--no-catchup-by-default"])
def test_catchup_is_asked_once_and_never_guessed(tmp_path, answer, target):
    files = {"a.py": DAG, "b.py": ONLY_ON_2.replace("sales", "stock"), **PINS[2]}
    late, early, options = tmp_path / "late", tmp_path / "early", ["--target", target]
    write_files(late, files)
    write_files(early, files)

    assert invoke(late, "fix", ".", *options).exit_code == 1
    assert not any(b"catchup=" in content for content in read_files(late).values())
    [left] = [each for each in findings(late, ".", *options) if each["rule"] != "pins"]
    assert left["dags"] == ["sales", "stock"] and f"{TOLD} or --no-catchup-by-default" in left["message"]

    assert [invoke(folder, "fix", ".", answer, *options).exit_code for folder in (late, early)] == [0, 0]
    assert read_files(late) == read_files(early)
    assert f"catchup={answer == TOLD}" in (late / "a.py").read_text()
    assert [each["rule"] for each in findings(late, ".", *options)] == ["pins"] * (target == "2.11")


@pytest.mark.parametrize("schedule", ["None", '"@once"', '"@daily", catchup=False'])
def test_catchup_is_not_asked_where_it_makes_no_difference(tmp_path, schedule):
    assert "TODO" not in fixed(tmp_path, DAG.replace('"@daily"', schedule))
    assert findings(tmp_path) == []


def test_an_ignored_dag_does_not_silence_the_question_for_others(tmp_path):
    ignored = DAG.replace("dag = ", "# airflow-codemods: ignore[schedule]\ndag = ")
    write_files(tmp_path, {"a.py": ignored, "b.py": DAG.replace("sales", "stock")})
    assert [each["dags"] for each in questions(tmp_path)] == [["stock"]]


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("yes\nyes\n", "catchup=True"),
        ("yes\nno\n", "catchup=False"),
        ("yes\n\n", "TODO"),
        ("\n", 'schedule="@daily"'),
    ],
)
def test_fix_asks_on_a_terminal(tmp_path, typed, written):
    write_files(tmp_path, {"dag.py": ON_SDK, **PINS[2]})
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    command = [sys.executable, "-m", "codemods", "fix", "."]
    subprocess.run(command, cwd=tmp_path, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, timeout=60)
    shown = os.read(ours, 10_000)
    os.close(ours)
    os.close(theirs)

    assert b"signs of both" in shown
    assert written in (tmp_path / "dag.py").read_text()


def test_moving_imports_alone_leaves_a_todo_that_the_schedule_rule_settles(tmp_path):
    moved = fixed(tmp_path / "staged", DAG, "--select", "imports")
    assert "airflow.sdk" in moved and "# TODO(airflow3): schedule:" in moved
    assert {each["rule"] for each in findings(tmp_path / "staged")} == {"schedule"}
    assert fixed(tmp_path / "staged", moved, TOLD) == fixed(tmp_path / "direct", DAG, TOLD)


def test_no_todo_is_left_where_the_other_files_still_show_their_version(tmp_path):
    write_files(tmp_path, {"a.py": DAG, "b.py": DAG.replace("sales", "stock")})
    assert invoke(tmp_path, "fix", "a.py", TOLD).exit_code == 0
    assert not any(b"TODO" in content for content in read_files(tmp_path).values())


def test_a_todo_is_reported_until_it_is_settled_or_deleted(tmp_path):
    unresolved = fixed(tmp_path, DAG.replace('"@daily"', "make(), catchup=False, **input()"))
    assert invoke(tmp_path, "check", ".").exit_code == 1

    assert "TODO" not in fixed(tmp_path, unresolved.replace("make()", "None"))

    fixed(tmp_path, "".join(line for line in unresolved.splitlines(True) if "TODO" not in line))
    assert invoke(tmp_path, "check", ".").exit_code == 0


def test_a_dag_from_the_sdk_is_migrated_only_on_request(tmp_path):
    assert "Timetable" not in fixed(tmp_path, ON_SDK)
    assert fixed(tmp_path, ON_SDK, "--assume-airflow2") == fixed(tmp_path / "direct", DAG)


def test_taking_the_new_dates_only_renames_and_says_what_differs(tmp_path):
    write_files(tmp_path, {"dag.py": ONLY_ON_2})
    assert "2024-03-05 00:00" in invoke(tmp_path, "fix", ".", "--schedules", "airflow3").stdout
    assert (tmp_path / "dag.py").read_text() == ON_SDK
    assert findings(tmp_path) == []


def test_a_cron_string_that_needs_no_timetable_raises_no_question_after_fix(tmp_path):
    site = {"airflow.cfg": "[scheduler]\ncreate_cron_data_intervals = False\n"}
    write_files(tmp_path, {"dag.py": ONLY_ON_2, **PINS[2], **site})

    assert invoke(tmp_path, "fix", ".", TOLD).exit_code == 0
    assert findings(tmp_path, ".") == []
