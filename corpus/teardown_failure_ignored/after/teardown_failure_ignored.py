"""Airflow's default for a failed teardown needs neither the flag nor a leaf."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

with DAG("teardown_failure_ignored", start_date=datetime(2024, 1, 1), schedule=None):
    create_vat = BashOperator(task_id="create_vat", bash_command="echo")
    delete_vat = BashOperator(task_id="delete_vat", bash_command="echo").as_teardown(
        setups=create_vat
    )
    # Clean up even if the setup failed, as it may have left something behind.
    delete_vat.trigger_rule = "all_done"
    (
        create_vat
        >> BashOperator(task_id="dye", bash_command="echo")
        >> delete_vat
    )
