"""The guard skips the delete today. Short circuits never skip a teardown, so it would run."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import ShortCircuitOperator
from airflow.sdk import DAG

with DAG("keep_short_circuit_guard", start_date=datetime(2024, 1, 1), schedule=None):
    create = BashOperator(task_id="create_staging", bash_command="echo create")
    approved = ShortCircuitOperator(task_id="is_approved", python_callable=lambda: False)
    promote = BashOperator(task_id="promote_staging", bash_command="echo promote")
    delete = BashOperator(task_id="delete_staging", bash_command="echo delete", trigger_rule="all_done")

    create >> approved >> promote >> delete
