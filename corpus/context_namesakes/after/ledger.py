"""Variables that merely share a removed key's name stay as they are."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, CronDataIntervalTimetable
from jinja2 import Template

LINE = "paid on {{ execution_date }}"
NOTES = "Uses {{ next_ds }}."


def describe(execution_date):
    next_ds = "soon"
    return Template(LINE).render(execution_date=execution_date) + next_ds


with DAG(
    "ledger",
    start_date=datetime(2024, 1, 1),
    schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
    catchup=False,
    doc_md=NOTES,
):
    PythonOperator(task_id="given", python_callable=describe, op_kwargs={"execution_date": "Monday"})
    BashOperator(
        task_id="own",
        bash_command="{% set yesterday_ds = 1 %}echo {{ yesterday_ds }} '{% raw %}{{ next_ds }}{% endraw %}'",
    )
    BashOperator(task_id="included", bash_command="{% set tomorrow_ds = 2 %}{% include 'line.sh' %}")
