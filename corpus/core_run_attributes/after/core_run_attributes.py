"""run_type renders differently, and dag_run loses its database methods."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, task

with DAG("core_run_attributes", start_date=datetime(2024, 1, 1), schedule=None):
    kind = BashOperator(task_id="kind", bash_command="echo {{ dag_run.run_type.value }}")

    @task
    def siblings(dag_run=None):
        return sorted(ti.task_id for ti in dag_run.get_task_instances())

    kind >> siblings()
