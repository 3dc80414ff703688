"""A mapped cleanup: trigger_rule sits in partial(), the marker goes after expand()."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

QUEUES = ["red", "green"]

with DAG("teardown_mapped", start_date=datetime(2024, 1, 1), schedule=None):
    create = BashOperator.partial(task_id="create_queues").expand(
        bash_command=[f"echo create {name}" for name in QUEUES]
    )
    replay = BashOperator(task_id="replay_orders", bash_command="echo replay")
    delete = BashOperator.partial(task_id="delete_queues").expand(
        bash_command=[f"echo delete {name}" for name in QUEUES]
    ).as_teardown(setups=create, on_failure_fail_dagrun=True)
    # Clean up even if the setup failed, as it may have left something behind.
    delete.trigger_rule = "all_done"

    create >> replay >> delete
    # work_done fails the run when the work or this mapped teardown failed.
    [replay, delete] >> EmptyOperator(task_id="work_done", trigger_rule="none_failed")
