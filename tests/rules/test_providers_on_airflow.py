"""The real provider packages, old and new, make the same of a task's arguments before and after `fix`."""

import json
import os
import subprocess

import pytest
from corpus_cases import CORPUS, load_case
from test_corpus_airflow import NEW, OLD, shared_requirements

from codemods.verify.environments import airflow_python

pytestmark = pytest.mark.airflow

ATTRIBUTES = ("conn_id", "database", "hook_params", "on_finish_action", "auto_remove", "skip_on_exit_code")
DESCRIBE = f"""
import gc, json, runpy, sys
from airflow import DAG
module = runpy.run_path(sys.argv[1])
tasks = [task for dag in gc.get_objects() if type(dag) is DAG for task in dag.tasks]
print(json.dumps({{t.task_id: [getattr(t, name, None) for name in {ATTRIBUTES}] for t in tasks}}))
"""


def test_operators_end_up_with_the_same_settings(tmp_path):
    case = load_case(CORPUS / "providers_postgres_pods")

    def described(folder, version):
        python = airflow_python(version, shared_requirements(case, version))
        environment = {**os.environ, "AIRFLOW_HOME": str(tmp_path / version)}
        command = [python, "-B", "-c", DESCRIBE, folder / "dag.py"]
        output = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout
        return json.loads(output.splitlines()[-1])

    before = described(case.before, OLD)
    assert before["kept"][ATTRIBUTES.index("on_finish_action")] == "keep_pod"
    assert described(case.after, NEW) == before
