"""Airflow's default for a failed teardown needs neither the flag nor a leaf."""

from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("teardown_failure_ignored", start_date=datetime(2024, 1, 1), schedule=None):
    (
        BashOperator(task_id="create_vat", bash_command="echo")
        >> BashOperator(task_id="dye", bash_command="echo")
        >> BashOperator(task_id="delete_vat", bash_command="echo", trigger_rule="all_done")
    )
