"""One SLA for a whole run carries over. One for a task in the middle does not."""

from datetime import datetime, timedelta
from types import SimpleNamespace
from typing import Any

from airflow.providers.smtp.notifications.smtp import SmtpNotifier
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import (
    DAG,
    AsyncCallback,
    CronDataIntervalTimetable,
    DeadlineAlert,
    DeadlineReference,
    SyncCallback,
)


def tell_potters_at_deadline(context: Any) -> Any:
    run = context["dag_run"]
    late = run["dag_run_id"]
    tell_potters(SimpleNamespace(dag_id=run["dag_id"]), late, "", [], [])


def tell_potters(dag, task_list, blocking_task_list, slas, blocking_tis):
    print(f"{dag.dag_id} is late: {task_list}")


with DAG(
    "deadlines_firing",
    start_date=datetime(2024, 1, 1),
    schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
    default_args={"email": ["potters@example.org"], "email_on_failure": False},
    deadline=[
        DeadlineAlert(
            reference=DeadlineReference.DAGRUN_QUEUED_AT,
            interval=timedelta(hours=6),
            callback=AsyncCallback(
                SmtpNotifier,
                kwargs={
                    "to": "potters@example.org",
                    "subject": "[airflow] SLA miss on DAG={{ dag_run.dag_id }}",
                    "html_content": "The run {{ dag_run.dag_run_id }} is late.",
                },
            ),
        ),
        DeadlineAlert(
            reference=DeadlineReference.DAGRUN_QUEUED_AT,
            interval=timedelta(hours=6),
            callback=SyncCallback(tell_potters_at_deadline),
        ),
    ],
    catchup=True,
):
    BashOperator(task_id="heat", bash_command="true") >> BashOperator(task_id="cool", bash_command="true")

with DAG(
    "deadlines_glazing",
    start_date=datetime(2024, 1, 1),
    schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
    catchup=True,
):
    dip = BashOperator(task_id="dip", bash_command="true")
    dip >> BashOperator(task_id="dry", bash_command="true")
