"""The else branch of a dag_run guard is not a default: a missing key fails the task."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

with DAG("params_jinja_guard", start_date=datetime(2024, 1, 1), schedule=None):
    BashOperator(task_id="run_guard", bash_command="echo {{ dag_run.conf['word'] if dag_run else 'moss' }}")
    BashOperator(task_id="conf_guard", bash_command="echo {{ dag_run.conf['word'] if dag_run.conf else 'moss' }}")
