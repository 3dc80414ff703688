"""Code written for Airflow 3 is left alone, so moving an import must not hide what is still open."""

from harness import findings, fixed, invoke

DAG = """
    from datetime import datetime
    from airflow import DAG

    dag = DAG("sales", start_date=datetime(2024, 1, 1), schedule="@daily")
"""
AFTER_RUFF = DAG.replace("from airflow import", "from airflow.sdk import")


def test_moving_imports_alone_leaves_a_todo_that_the_schedule_rule_settles(tmp_path):
    moved = fixed(tmp_path / "staged", DAG, "--select", "imports")
    assert "airflow.sdk" in moved and "# TODO(airflow3): schedule:" in moved
    assert {each["rule"] for each in findings(tmp_path / "staged")} == {"schedule"}
    assert fixed(tmp_path / "staged", moved) == fixed(tmp_path / "direct", DAG)


def test_no_todo_is_left_while_an_old_argument_still_shows_the_version(tmp_path):
    assert "TODO" not in fixed(
        tmp_path, DAG.replace("schedule=", "schedule_interval="), "--select", "imports"
    )
    assert "schedule" in {each["rule"] for each in findings(tmp_path)}


def test_a_todo_is_reported_until_it_is_deleted(tmp_path):
    unresolved = fixed(tmp_path, DAG.replace('"@daily"', "input(), catchup=False"))
    assert invoke(tmp_path, "check", ".").exit_code == 1
    settled = fixed(tmp_path, unresolved.replace("input()", "None"))
    assert [each["rule"] for each in findings(tmp_path)] == ["todo"]
    fixed(tmp_path, "".join(line for line in settled.splitlines(True) if "TODO" not in line))
    assert invoke(tmp_path, "check", ".").exit_code == 0


def test_a_dag_from_the_sdk_is_migrated_only_on_request(tmp_path):
    assert "Timetable" not in fixed(tmp_path, AFTER_RUFF)
    assert fixed(tmp_path, AFTER_RUFF, "--assume-airflow2") == fixed(tmp_path / "direct", DAG)


def test_taking_the_new_dates_only_renames_and_says_what_differs(tmp_path):
    source = DAG.replace("schedule=", "schedule_interval=")
    (tmp_path / "dag.py").write_text(source.replace("    ", ""))
    assert "2024-03-05 00:00" in invoke(tmp_path, "fix", ".", "--schedules", "airflow3").stdout
    assert (tmp_path / "dag.py").read_text() == AFTER_RUFF.replace("    ", "")
    assert findings(tmp_path) == []
