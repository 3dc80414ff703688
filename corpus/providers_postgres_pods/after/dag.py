"""Arguments that moved into hook_params, are now ignored, or changed their type."""

import os
from datetime import datetime

from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.docker.operators.docker import DockerOperator
from airflow.providers.http.operators.http import HttpOperator
from airflow.sdk import DAG

DEBUGGING = os.environ.get("LEDGER_DEBUG", "yes") == "yes"


def container(name, tidy=False):
    return DockerOperator(task_id=name, image="ledger", auto_remove="success" if tidy else "never")


with DAG(
    "ledger",
    start_date=datetime(2024, 1, 1),
    schedule=None,
    default_args={"postgres_conn_id": "warehouse", "on_finish_action": "keep_pod"},
):
    SQLExecuteQueryOperator(
        task_id="post",
        sql="SELECT 1",
        hook_params={"database": "books"},  # not the connection's own
        conn_id="warehouse",
    )
    SQLExecuteQueryOperator(task_id="check", conn_id="replica", sql="SELECT 2")
    KubernetesPodOperator(task_id="kept", name="kept", image="ledger")
    KubernetesPodOperator(task_id="deleted", name="deleted", image="ledger", on_finish_action="delete_pod")
    KubernetesPodOperator(
        task_id="either",
        name="either",
        image="ledger",
        on_finish_action="delete_pod" if not DEBUGGING else "keep_pod",
    )
    DockerOperator(task_id="render", image="ledger", auto_remove="success", skip_on_exit_code=9)
    container("scratch", tidy=True)
    container("evidence")
    HttpOperator(task_id="ping", endpoint="health")
