"""Writing DAGs as they are before and after, and verifying them."""

import json
import subprocess
from pathlib import Path
from textwrap import dedent, indent

from click.testing import CliRunner

from codemods.cli.verify import verify

# These imports work on Airflow 2 and 3, so that a test's two sides differ only where it says.
HEADER = """\
import os, subprocess, sys, time, uuid
from datetime import datetime, timedelta
import pendulum
from airflow import DAG
import airflow
Dataset = airflow.Dataset if airflow.__version__ < "3" else __import__("airflow.sdk").sdk.Asset
from airflow.decorators import task
from airflow.models import Param, Variable
from airflow.operators.bash import BashOperator as Bash
from airflow.operators.empty import EmptyOperator as Empty
from airflow.operators.python import BranchPythonOperator, PythonOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.timetables.interval import CronDataIntervalTimetable as Cron
"""
ONE_TASK = 'Empty(task_id="a")'


def dag(body=ONE_TASK, arguments="schedule=None", start="datetime(2024, 3, 4)", top=""):
    opening = f"with DAG(DAG_ID, start_date={start}, {arguments}):\n"
    return HEADER + dedent(top) + "\n" + opening + indent(dedent(body), "    ") + "\n"


def one_task(arguments="", command="true"):
    return dag(f'Bash(task_id="a", bash_command={command!r}, {arguments})')


def sensor(kind, arguments=""):
    body = f'{kind}(task_id="a", target_time=pendulum.time(6), {arguments})'
    return dag(body, top=f"from airflow.sensors.time_sensor import {kind}")


def scheduled(schedule, catchup=True, body=ONE_TASK):
    return dag(body, f"schedule={schedule}, catchup={catchup}")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text.replace("DAG_ID", repr(Path(name).stem)))


def write_pairs(folder, pairs):
    for index, side in enumerate(("old", "new")):
        files = {f"dags/{name}.py": pair[index] for name, pair in pairs.items() if pair[index] is not None}
        write(folder / side, files)


def invoke(*arguments, env=None):
    return CliRunner().invoke(verify, list(map(str, arguments)), env=env, catch_exceptions=False)


def verify_pairs(folder, *arguments, env=None):
    """The exit code, and the entries by file name."""
    result = invoke(folder / "new", "--before", folder / "old", "--format=json", *arguments, env=env)
    assert result.stdout, result.stderr
    return result.exit_code, {Path(entry["path"]).stem: entry for entry in json.loads(result.stdout)["dags"]}


def messages(entry):
    return [difference["message"] for difference in entry["differences"]]


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return bool(state.strip()) and not state.strip().startswith("Z")


DAILY = 'Cron("@daily", timezone="UTC")'
PRINT_DATE = 'Bash(task_id="a", bash_command="load --day {{ ds }} --all")'
CHAIN = """
create, work = Bash(task_id="create_vat", bash_command="true"), Empty(task_id="work")
delete = Bash(task_id="delete_vat", bash_command="true"{})
create >> work >> delete
"""
ALL_DONE = CHAIN.format(', trigger_rule="all_done"')
TEARDOWN = """
create, work = Bash(task_id="create_vat", bash_command="true"), Empty(task_id="work")
delete = Bash(task_id="delete_vat", bash_command="true")
delete.as_teardown(setups=create, on_failure_fail_dagrun=True)
delete.trigger_rule = "all_done"
create >> work >> delete
work >> Empty(task_id="work_done")
"""
FUNCTIONS = """
LIMIT = 2
def rows(): return [1, 2, 3][:LIMIT]
def keep(): return rows()
def purge(): return rows()
"""
CALLS = 'PythonOperator(task_id="a", python_callable={})'
READS = """
@task
def a(dag_run=None, params=None):
    return {}
a()
"""
MAPPED = 'Bash.partial(task_id="a", {}).expand(bash_command={})'
