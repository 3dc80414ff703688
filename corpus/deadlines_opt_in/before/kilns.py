"""One SLA for a whole run carries over. One for a task in the middle does not."""

from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator


def tell_potters(dag, task_list, blocking_task_list, slas, blocking_tis):
    print(f"{dag.dag_id} is late: {task_list}")


with DAG(
    "deadlines_firing",
    start_date=datetime(2024, 1, 1),
    schedule="@daily",
    default_args={"sla": timedelta(hours=6), "email": ["potters@example.org"], "email_on_failure": False},
    sla_miss_callback=tell_potters,
):
    BashOperator(task_id="heat", bash_command="true") >> BashOperator(task_id="cool", bash_command="true")

with DAG("deadlines_glazing", start_date=datetime(2024, 1, 1), schedule="@daily"):
    dip = BashOperator(task_id="dip", bash_command="true", sla=timedelta(minutes=5))
    dip >> BashOperator(task_id="dry", bash_command="true")
