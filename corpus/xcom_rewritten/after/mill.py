"""Pulls without a task id or with a default, and an operator's own XCom methods."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, BaseOperator, TaskGroup

SACKS = "sacks"


class Weigh(BaseOperator):
    def execute(self, context):
        context["ti"].xcom_push(key=SACKS, value=12)


def count(ti):
    return [ti.xcom_pull(
        key=SACKS,
        task_ids="yard.weigh",
    ), ti.xcom_pull(task_ids="yard.weigh", key="bran", default="none", map_indexes=-1)]


with DAG("mill", start_date=datetime(2024, 1, 1), schedule=None):
    with TaskGroup("yard"):
        weigh = Weigh(task_id="weigh")
    weigh >> PythonOperator(task_id="count", python_callable=count)
    weigh >> BashOperator(
        task_id="tell", bash_command=f"echo {{{{ ti.xcom_pull(key='{SACKS}', default=0, task_ids='yard.weigh', map_indexes=-1) }}}}"
    )
