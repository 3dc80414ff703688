"""Removed context keys, some read in ways that give None instead of an error."""

from datetime import datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG, DeltaDataIntervalTimetable


def stamps(**context):
    execution_date = context["logical_date"]
    return [execution_date.isoformat() if execution_date else "missing", str(context["logical_date"].add(days=1).strftime(
        "%Y-%m-%d"
    ))]


with DAG(
    "core_removed_context",
    start_date=datetime(2024, 1, 1),
    schedule=DeltaDataIntervalTimetable(timedelta(hours=6)),
    catchup=False,
):
    PythonOperator(task_id="stamps", python_callable=stamps)
    BashOperator(task_id="days", bash_command="echo {{ logical_date.subtract(days=1) | ds_nodash }} {{ logical_date.strftime('%H%M') }}")
    BashOperator(task_id="neighbours", bash_command="echo {{ (logical_date.subtract(hours=6) if dag_run.run_type in ('scheduled', 'backfill') else logical_date) | ds }} {{ (data_interval_end if dag_run.run_type in ('scheduled', 'backfill') else logical_date) | ds }}")
