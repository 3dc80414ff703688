"""The ways out that findings name work on a real site, in each place that they are named for."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from harness import write_files

from codemods.airflow import TARGETS
from codemods.rules.shared.equivalents import MEMBERS
from codemods.rules.shared.ways_out import ROUTES, SERVED
from codemods.verify.environments import airflow_python

sys.path.append(str(Path(__file__).parents[2] / "scripts"))
from inventory.live_site import OPEN_TO_ALL, live_site, wait_for

pytestmark = pytest.mark.airflow

ARGUMENTS = {
    "get_dr_count": "'advice'",
    "get_dagrun_state": "'advice', ti.run_id",
    "get_task_states": "dag_id='advice', run_ids=[ti.run_id]",
    "get_dag": "'advice'",
    "xcom_pull": "task_ids='mark'",
}
DAG = """
import json, os, urllib.request
from datetime import datetime
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, BaseSensorOperator, task
try:
    from airflow.sdk import SkipMixin
except ImportError:
    from airflow.providers.standard.utils.skipmixin import SkipMixin

def rest(route, ti):
    method, path = route.format(dag_id="idle" if "POST" in route else ti.dag_id, dag_run_id=ti.run_id).split()
    site = os.environ["AIRFLOW__CORE__EXECUTION_API_SERVER_URL"].removesuffix("/execution/")
    token = json.load(urllib.request.urlopen(site + "/auth/token"))["access_token"]
    body = b'{"logical_date": null}' if path.endswith("dagRuns") else b"{}"
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    request = urllib.request.Request(site + path, body if method == "POST" else None, headers, method=method)
    return urllib.request.urlopen(request).status

idle = DAG("idle")

def answer(name, expressions, context):
    found = {}
    for expression in expressions:
        try:
            found[expression] = repr(eval(expression, {"context": context, "rest": rest, **context}))
        except Exception as error:
            found[expression] = f"raises {error!r}"
    path = os.path.join(os.environ["ANSWERS"], f"{name}-{context['ds']}")
    with open(path + ".part", "w") as file:
        json.dump(found, file)
    os.rename(path + ".part", path + ".json")

class Gate(BaseSensorOperator, SkipMixin):
    def poke(self, context):
        self.skip(context["ti"], self.downstream_list)
        return True

with DAG(
    "advice", schedule="@daily", start_date=datetime(2024, 1, 1), end_date=datetime(2024, 1, 3), catchup=True,
    max_active_runs=1, on_success_callback=lambda context: answer("callback", IN_CALLBACK, context),
):
    @task
    def mark(**context):
        answer("task", IN_TASK, context)
        return context["ds"]

    @task
    def never():
        raise RuntimeError("the gate did not skip this")

    mark() >> Gate(task_id="gate") >> never()
"""
LATEST = "ti.xcom_pull(task_ids='mark', include_prior_dates=True, map_indexes=-1)"
UNSET = "not prev_start_date_success"


def calls(target, column):
    """The calls that are advised on a target: column 1 for a task, and 2 for a DAG's callback."""
    served = (
        row[0]
        for row in SERVED.values()
        if row[column] and TARGETS.index(row[column]) <= TARGETS.index(target)
    )
    pattern = r"ti\.(\w+)\(\w*\)([.\w]*)"
    return [
        f"ti.{name}({ARGUMENTS.get(name, '')}){rest}"
        for each in served
        for name, rest in re.findall(pattern, each)
    ]


@pytest.mark.parametrize("target", [TARGETS[1], TARGETS[-1]])
def test_each_way_out_works_where_it_is_advised(tmp_path, target):
    of_ti = [f"ti.{new.new}" for (kind, _), new in MEMBERS.items() if kind == "ti"]
    of_dag = [f"dag.{new.new}" for (kind, _), new in MEMBERS.items() if kind == "airflow.sdk.DAG"]
    of_run = ["dag_run.start_date.year", "dag_run.end_date.year", "dag_run.state.value"]
    in_task = [*calls(target, 1), *of_ti, *of_dag, "dag.relative_fileloc", "dag.schedule", LATEST, UNSET]
    # The pinned 3.0 cannot issue a token, since its PyJWT is newer than it.
    routes, settings = (ROUTES.values(), OPEN_TO_ALL) if target == TARGETS[-1] else ((), {})
    by_rest = [f"rest({route!r}, ti)" for route in dict.fromkeys(routes)]
    in_task += [*by_rest, "dag.partial_subset('mark').task_ids"]
    in_callback = [*calls(target, 2), *of_ti, *of_run, *by_rest]
    write_files(tmp_path, {"dags/advice.py": f"IN_TASK = {in_task}\nIN_CALLBACK = {in_callback}\n{DAG}"})

    with live_site(target, tmp_path, {"ANSWERS": str(tmp_path), **settings}):
        wait_for((tmp_path / "callback-2024-01-03.json").exists, "the last run's callback")

    answers = {file.stem: json.loads(file.read_text()) for file in tmp_path.glob("*.json")}
    assert {key: each for found in answers.values() for key, each in found.items() if "raises" in each} == {}
    first, third = answers["task-2024-01-01"], answers["task-2024-01-03"]
    assert (first[LATEST], third[LATEST]) == ("None", "'2024-01-02'")
    assert (first[UNSET], third[UNSET]) == ("True", "False")


IN_A_TEST = """
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

with DAG("paused", is_paused_upon_creation=True) as dag:
    task = BashOperator(task_id="say", bash_command="echo {{ word | default('fig') }}")

if __name__ == "__main__":
    # It stores the DAG, runs it though it is paused, and needs no clearing between two runs.
    assert [dag.test().state, dag.test().state] == ["success", "success"]
    own = BashOperator(task_id="own", bash_command="echo {{ word }}", env={})
    own.render_template_fields({"word": "plum"})
    assert own.execute({}) == "plum"
"""


def test_the_advice_for_tests_works(tmp_path):
    write_files(tmp_path, {"dags/paused.py": IN_A_TEST})
    python = airflow_python(TARGETS[-1])
    environment = {"AIRFLOW_HOME": str(tmp_path), "AIRFLOW__CORE__LOAD_EXAMPLES": "False", "PATH": os.defpath}

    for arguments in (["-m", "airflow", "db", "migrate"], [tmp_path / "dags" / "paused.py"]):
        result = subprocess.run(
            [python, *arguments], env=environment, capture_output=True, text=True, check=False
        )
        assert result.returncode == 0, result.stdout + result.stderr
