"""Pulls without a task id or with a default, and an operator's own XCom methods."""

from datetime import datetime

from airflow import DAG
from airflow.models import BaseOperator
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
from airflow.utils.task_group import TaskGroup

SACKS = "sacks"


class Weigh(BaseOperator):
    def execute(self, context):
        self.xcom_push(context, key=SACKS, value=12)


def count(ti):
    return [ti.xcom_pull(key=SACKS), ti.xcom_pull(task_ids="yard.weigh", key="bran", default="none")]


with DAG("mill", start_date=datetime(2024, 1, 1), schedule=None):
    with TaskGroup("yard"):
        weigh = Weigh(task_id="weigh")
    weigh >> PythonOperator(task_id="count", python_callable=count)
    weigh >> BashOperator(
        task_id="tell", bash_command=f"echo {{{{ ti.xcom_pull(key='{SACKS}', default=0) }}}}"
    )
