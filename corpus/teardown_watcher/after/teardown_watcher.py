"""A one_failed watcher hangs off every task, so marking a setup makes the DAG invalid."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

with DAG("teardown_watcher", start_date=datetime(2024, 1, 1), schedule=None) as dag:
    create = BashOperator(task_id="create_fixture", bash_command="echo create")
    check = BashOperator(task_id="check_fixture", bash_command="echo check")
    delete = BashOperator(task_id="delete_fixture", bash_command="echo delete").as_teardown(
        on_failure_fail_dagrun=True
    )
    create >> check >> delete

    watched = list(dag.tasks)
    watched >> BashOperator(task_id="watcher", bash_command="exit 1", trigger_rule="one_failed")
