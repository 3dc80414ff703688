"""The default filter and `is defined` depend on the key being absent."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Param

with DAG(
    "params_jinja_undefined",
    start_date=datetime(2024, 1, 1),
    schedule=None,
    params={"lane": Param("slow")},
):
    BashOperator(task_id="lane", bash_command="echo {{ params['lane'] }}")
    BashOperator(
        task_id="gate",
        bash_command="echo {% if dag_run.conf.gate is defined %}{{ dag_run.conf.gate }}{% else %}any{% endif %}",
    )
