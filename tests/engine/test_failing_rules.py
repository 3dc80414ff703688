"""A rule that raises costs its own findings and those of the rules that depend on it."""

import json

import pytest
from harness import invoke, write_files

from codemods import rules

DAG = """
from datetime import datetime
from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("d", start_date=datetime(2024, 1, 1), schedule="@daily", default_view="graph"):
    BashOperator(task_id="a", bash_command="echo {{ next_ds }}")
"""


@pytest.fixture
def break_rule(monkeypatch):
    def find(project):
        raise ZeroDivisionError

    def broken(name):
        monkeypatch.setattr(f"codemods.rules.{name}.find", find)
        rules.load.cache_clear()

    yield broken
    rules.load.cache_clear()


@pytest.mark.parametrize(("name", "lost"), [("imports", {"imports"}), ("schedule", {"schedule", "context"})])
def test_the_other_rules_still_report(tmp_path, break_rule, name, lost):
    write_files(tmp_path, {"dag.py": DAG})
    break_rule(name)

    result = invoke(tmp_path, "check", ".", "--format=json", "--no-cache")

    found = {each["rule"] for each in json.loads(result.stdout)["findings"] if "TODO" not in each["message"]}
    assert found == {"imports", "schedule", "context", "arguments"} - lost
    assert result.exit_code == 2
    assert f"the {name} rule did not run" in result.stderr and "ZeroDivisionError" in result.stderr


def test_no_schedule_is_lost_to_the_rewrites_of_the_others(tmp_path, break_rule, monkeypatch):
    write_files(tmp_path, {"dag.py": DAG})
    break_rule("schedule")
    invoke(tmp_path, "fix", ".", "--no-cache")
    assert "from airflow.sdk import DAG" in (tmp_path / "dag.py").read_text()

    monkeypatch.undo()
    rules.load.cache_clear()

    assert invoke(tmp_path, "fix", ".", "--no-cache", "--catchup-by-default").exit_code == 0
    assert "CronDataIntervalTimetable(" in (tmp_path / "dag.py").read_text()
