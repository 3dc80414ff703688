"""The dates around a run, in scheduled runs and in one that another DAG starts."""

from datetime import datetime, timedelta

from airflow import DAG
from airflow.operators.python import PythonOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from notes import note

MARCH = datetime(2024, 3, 1)


def six_hourly(text, **context):
    run = context["dag_run"]
    following = context["dag"].following_schedule(context["execution_date"])
    values = [text, context["prev_execution_date"].isoformat(), following.isoformat()]
    values.append(context["dag"].previous_schedule(following + timedelta(minutes=1)).isoformat())
    values.append(context["dag"].schedule_interval)
    note(f"six_hourly-{'started' if run.external_trigger else 'scheduled'}", values)


def monthly(prev_ds, dag_run):
    note("monthly", [prev_ds, not dag_run.external_trigger, dag_run.is_backfill, dag_run.dag.dag_id])


def every_90_minutes(**context):
    dag = context["dag"]
    later = dag.following_schedule(context["ti"].execution_date)
    note("every_90_minutes", [context["prev_execution_date"].isoformat(), later.isoformat()])


with DAG("six_hourly", schedule_interval="30 */6 * * *", start_date=MARCH, end_date=MARCH + timedelta(hours=1)):
    PythonOperator(
        task_id="work",
        python_callable=six_hourly,
        op_args=["{{ prev_ds }} {{ 'by hand' if dag_run.external_trigger else next_execution_date.hour }}"],
    )

with DAG("monthly", schedule_interval="@monthly", start_date=MARCH, end_date=MARCH):
    PythonOperator(task_id="work", python_callable=monthly)
    TriggerDagRunOperator(task_id="start", trigger_dag_id="six_hourly", execution_date="2024-03-01T00:45:00+00:00")

with DAG("every_90_minutes", schedule_interval=timedelta(minutes=90), start_date=MARCH, end_date=MARCH):
    PythonOperator(task_id="work", python_callable=every_90_minutes)
