"""Removed arguments, wherever they are written: call, `**` dict, default_args and subclass."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, TriggerRule

SHARED = {"max_active_tis_per_dag": 3}
DEFAULTS = dict(owner="ledger", max_active_tis_per_dag=2, provide_context=True)


class PostOperator(PythonOperator):
    def __init__(self, **kwargs):
        super().__init__(python_callable=lambda: "posted", **kwargs)


with DAG(
    "arguments_removed",
    description="Posts the ledger",
    schedule=None,
    start_date=datetime(2024, 1, 1),
    max_active_tasks=4,  # wins over max_active_tasks
    max_active_runs=1,
    # the tree was too long
    default_args=DEFAULTS,
):
    read = PythonOperator(task_id="read", python_callable=lambda: "read", **SHARED)
    post = PostOperator(
        task_id="post",
        max_active_tis_per_dag=1,
        trigger_rule="none_failed_min_one_success",
    )
    always = BashOperator(task_id="always", bash_command="echo 1", trigger_rule=TriggerRule.ALWAYS)
    aligned = PythonOperator(task_id="aligned",
                             python_callable=lambda: 1)
    trailing = PythonOperator(task_id="trailing", python_callable=lambda: 2)
    read >> post >> [aligned, trailing]

with DAG(
    "arguments_fail_stop",
    start_date=datetime(2024, 1, 1),
    schedule=None,
    fail_fast=True,
    default_args={},
):
    BashOperator(task_id="only", bash_command="echo 1")
