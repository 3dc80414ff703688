"""The attribute tables of the context and variables rules, against real installs."""

import json
import subprocess

import pytest

from codemods.airflow.attributes import GONE_FROM_DAG, SINCE
from codemods.airflow.objects import CONNECTION_METHODS
from codemods.verify.environments import airflow_python

pytestmark = pytest.mark.airflow

PROBE = """
import json
from pydantic import BaseModel
from airflow.sdk import DAG, Connection
from airflow.sdk.api.datamodels._generated import DagRun
from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance

def own(model):
    names = {*dir(model), *model.model_fields} - {*dir(BaseModel)}
    return [name for name in names if not name.startswith("_")]

found = {"dag_run": own(DagRun), "ti": own(RuntimeTaskInstance), "dag": dir(DAG("probe"))}
print(json.dumps({**found, "connection": dir(Connection)}))
"""


@pytest.mark.parametrize("version", ["3.0", "3.1", "3.2", "3.3"])
def test_tables_list_what_the_objects_have(version, tmp_path):
    command = [airflow_python(version), "-c", PROBE]
    output = subprocess.check_output(command, env={"AIRFLOW_HOME": str(tmp_path)}, text=True)
    real = json.loads(output.splitlines()[-1])

    for owner in ("dag_run", "ti"):
        listed = {name for (of, name), since in SINCE.items() if of == owner and since <= version}
        assert listed == set(real[owner])
    assert GONE_FROM_DAG.isdisjoint(real["dag"])
    assert set(CONNECTION_METHODS).isdisjoint(real["connection"])
