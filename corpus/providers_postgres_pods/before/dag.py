"""Arguments that moved into hook_params, are now ignored, or changed their type."""

import os
from datetime import datetime

from airflow import DAG
from airflow.providers.cncf.kubernetes.operators.kubernetes_pod import KubernetesPodOperator
from airflow.providers.docker.operators.docker import DockerOperator
from airflow.providers.http.operators.http import SimpleHttpOperator
from airflow.providers.postgres.operators import postgres

DEBUGGING = os.environ.get("LEDGER_DEBUG", "yes") == "yes"


def container(name, tidy=False):
    return DockerOperator(task_id=name, image="ledger", auto_remove=tidy)


with DAG(
    "ledger",
    start_date=datetime(2024, 1, 1),
    schedule=None,
    default_args={"postgres_conn_id": "warehouse", "is_delete_operator_pod": False},
):
    postgres.PostgresOperator(
        task_id="post",
        sql="SELECT 1",
        database="books",  # not the connection's own
    )
    postgres.PostgresOperator(task_id="check", postgres_conn_id="replica", sql="SELECT 2")
    KubernetesPodOperator(task_id="kept", name="kept", image="ledger")
    KubernetesPodOperator(task_id="deleted", name="deleted", image="ledger", is_delete_operator_pod=True)
    KubernetesPodOperator(task_id="either", name="either", image="ledger", is_delete_operator_pod=not DEBUGGING)
    DockerOperator(task_id="render", image="ledger", auto_remove=True, skip_exit_code=9)
    container("scratch", tidy=True)
    container("evidence")
    SimpleHttpOperator(task_id="ping", endpoint="health")
