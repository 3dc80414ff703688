from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, CronDataIntervalTimetable
from sections import regions, sums

ARGS = {"start_date": datetime(2024, 1, 1), "retries": 2}

with DAG(
    "ledger",
    default_args={**ARGS, "owner": "books"},
    schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
    catchup=True,
) as ledger:
    debit = regions("ledger", "debit", ARGS)
    credit = regions(ledger.dag_id, "credit", ARGS)
    EmptyOperator(task_id="open") >> debit >> credit >> EmptyOperator(task_id="close")

audit = DAG("audit", default_args=ARGS, schedule=None)
# The sums take a while.
with audit:
    check = sums(
        "audit.check",
        ARGS,
    )
check >> EmptyOperator(task_id="sign", dag=audit)
