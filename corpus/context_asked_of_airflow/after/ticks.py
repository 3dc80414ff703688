"""The dates around a run, in scheduled runs and in one that another DAG starts."""

from datetime import datetime, timedelta

import pendulum
from airflow.providers.standard.operators.python import PythonOperator
from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sdk import DAG, CronDataIntervalTimetable, DeltaDataIntervalTimetable
from croniter import croniter
from notes import note

MARCH = datetime(2024, 3, 1)


def six_hourly(text, **context):
    run = context["dag_run"]
    following = pendulum.from_timestamp(croniter("30 */6 * * *", context["logical_date"].timestamp()).get_next())
    values = [text, (
        context["logical_date"].subtract(hours=6)
        if context["dag_run"].run_type in ("scheduled", "backfill")
        else context["logical_date"]
    ).isoformat(), following.isoformat()]
    values.append(pendulum.from_timestamp(
        croniter("30 */6 * * *", (following + timedelta(minutes=1)).timestamp()).get_prev()
    ).isoformat())
    values.append(context["dag"].timetable.expression)
    note(f"six_hourly-{'started' if run.run_type in ('manual', 'operator_triggered') else 'scheduled'}", values)


def monthly(logical_date, dag_run):
    prev_ds = (
        logical_date.subtract(months=1)
        if dag_run.run_type in ("scheduled", "backfill")
        else logical_date
    ).strftime("%Y-%m-%d")
    note("monthly", [prev_ds, dag_run.run_type not in ("manual", "operator_triggered"), dag_run.run_type == "backfill", dag_run.dag_id])


def every_90_minutes(**context):
    later = pendulum.instance(context["logical_date"]).in_timezone("UTC").add(minutes=90)
    note("every_90_minutes", [(
        context["logical_date"].subtract(minutes=90)
        if context["dag_run"].run_type in ("scheduled", "backfill")
        else context["logical_date"]
    ).isoformat(), later.isoformat()])


with DAG(
    "six_hourly",
    schedule=CronDataIntervalTimetable("30 */6 * * *", timezone="UTC"),
    start_date=MARCH,
    end_date=MARCH + timedelta(hours=1),
    catchup=True,
):
    PythonOperator(
        task_id="work",
        python_callable=six_hourly,
        op_args=["{{ (logical_date.subtract(hours=6) if dag_run.run_type in ('scheduled', 'backfill') else logical_date) | ds }} {{ 'by hand' if dag_run.run_type in ('manual', 'operator_triggered') else data_interval_end.hour }}"],
    )

with DAG(
    "monthly",
    schedule=CronDataIntervalTimetable("@monthly", timezone="UTC"),
    start_date=MARCH,
    end_date=MARCH,
    catchup=True,
):
    PythonOperator(task_id="work", python_callable=monthly)
    TriggerDagRunOperator(task_id="start", trigger_dag_id="six_hourly", logical_date="2024-03-01T00:45:00+00:00")

with DAG(
    "every_90_minutes",
    schedule=DeltaDataIntervalTimetable(timedelta(minutes=90)),
    start_date=MARCH,
    end_date=MARCH,
    catchup=True,
):
    PythonOperator(task_id="work", python_callable=every_90_minutes)
