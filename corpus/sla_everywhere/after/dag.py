"""SLAs on a task, in default_args and through a factory, each reported once. None is no SLA."""

from datetime import datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG


def step(name, sla=None):
    return BashOperator(task_id=name, bash_command="true", sla=sla)


with DAG(
    "ledger",
    start_date=datetime(2024, 1, 1),
    schedule=None,
    default_args={"sla": timedelta(hours=1)},
    sla_miss_callback=print,
):
    BashOperator(task_id="open", bash_command="true")
    BashOperator(task_id="post", bash_command="true", sla=timedelta(hours=2))
    step("close", sla=timedelta(hours=3))
    step("tidy")
