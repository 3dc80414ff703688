"""The read sits in a template file next to the DAG."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Param

with DAG(
    "params_template_file",
    start_date=datetime(2024, 1, 1),
    schedule=None,
    params={"vat": Param("steel")},
):
    BashOperator(task_id="ferment", bash_command="params_template_file.sh")
