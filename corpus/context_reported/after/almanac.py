"""Uses of removed keys that have no exact rewrite, and would go unnoticed."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, CronDataIntervalTimetable


def formatted(**context):
    return "day {yesterday_ds}".format(**context)


def tested(**context):
    return "execution_date" in context


with DAG(
    "almanac",
    start_date=datetime(2024, 1, 1),
    schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
    catchup=False,
    user_defined_macros={"next_ds": "ours"},
):
    BashOperator(task_id="macro", bash_command="echo {{ next_ds }}")
    PythonOperator(task_id="formatted", python_callable=formatted)
    PythonOperator(task_id="tested", python_callable=tested)
