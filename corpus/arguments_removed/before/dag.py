"""Removed arguments, wherever they are written: call, `**` dict, default_args and subclass."""

from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
from airflow.utils.trigger_rule import TriggerRule

SHARED = {"provide_context": True, "task_concurrency": 3}
DEFAULTS = dict(owner="ledger", task_concurrency=2, provide_context=True)


class PostOperator(PythonOperator):
    def __init__(self, **kwargs):
        super().__init__(python_callable=lambda: "posted", provide_context=True, **kwargs)


with DAG(
    "arguments_removed",
    "Posts the ledger",
    None,
    start_date=datetime(2024, 1, 1),
    concurrency=4,  # wins over max_active_tasks
    max_active_tasks=6,
    max_active_runs=1,
    default_view="graph",  # the tree was too long
    orientation="TB",
    default_args=DEFAULTS,
):
    read = PythonOperator(task_id="read", python_callable=lambda: "read", **SHARED)
    post = PostOperator(task_id="post", task_concurrency=1, trigger_rule="none_failed_or_skipped")
    always = BashOperator(task_id="always", bash_command="echo 1", trigger_rule=TriggerRule.DUMMY)
    aligned = PythonOperator(task_id="aligned",
                             provide_context=True,
                             python_callable=lambda: 1)
    trailing = PythonOperator(task_id="trailing", python_callable=lambda: 2,
                              provide_context=True)
    read >> post >> [aligned, trailing]

with DAG("arguments_fail_stop", start_date=datetime(2024, 1, 1), schedule=None, fail_stop=True, default_args={"provide_context": True}):
    BashOperator(task_id="only", bash_command="echo 1")
