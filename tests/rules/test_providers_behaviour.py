"""The checklist has a provider's change of behaviour only for the DAGs that meet it."""

import json

import pytest
from harness import invoke, write_files

HEAD = """
from airflow import DAG
from airflow.decorators import task
from airflow.providers.docker.operators.docker import DockerOperator
from airflow.sensors.external_task import ExternalTaskSensor
"""
WAIT = "ExternalTaskSensor(task_id='t', external_dag_id='a'"


@pytest.mark.parametrize(
    ("words", "meets", "other"),
    [
        ("poke_interval", f"{WAIT}, deferrable=True)", f"{WAIT})"),
        ("DOCKER_HOST", "DockerOperator(task_id='t', image='a')", f"{WAIT})"),
        (
            "second time",
            "@task.bash\n    def run(): pass\n    run()",
            "@task\n    def run(): pass\n    run()",
        ),
    ],
)
def test_an_item_names_the_dags_that_it_concerns(tmp_path, words, meets, other):
    files = {"meets": meets, "other": other}
    write_files(
        tmp_path, {f"{k}.py": f"{HEAD}with DAG('{k}', schedule=None):\n    {v}\n" for k, v in files.items()}
    )

    items = json.loads(invoke(tmp_path, "check", ".", "--format", "json").stdout)["checklist"]

    assert [each["dags"] for each in items if words in each["text"]] == [["meets"]]
