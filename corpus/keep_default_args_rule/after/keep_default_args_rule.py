"""all_done is a DAG-wide keep-going policy here; a setup would make the DAG invalid."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

with DAG("keep_default_args_rule", start_date=datetime(2024, 1, 1), schedule=None, default_args={"trigger_rule": "all_done"}):
    create = BashOperator(task_id="create_snapshot", bash_command="echo snapshot")
    verify = BashOperator(task_id="verify_snapshot", bash_command="echo verify")
    delete = BashOperator(task_id="delete_snapshot", bash_command="echo delete")

    create >> verify >> delete
