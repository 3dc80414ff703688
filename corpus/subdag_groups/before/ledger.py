from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.operators.subdag import SubDagOperator
from sections import regions, sums

ARGS = {"start_date": datetime(2024, 1, 1), "retries": 2}

with DAG("ledger", default_args={**ARGS, "owner": "books"}, schedule_interval="@daily") as ledger:
    debit = SubDagOperator(task_id="debit", subdag=regions("ledger", "debit", ARGS))
    credit = SubDagOperator(task_id="credit", subdag=regions(ledger.dag_id, "credit", ARGS), mode="reschedule")
    EmptyOperator(task_id="open") >> debit >> credit >> EmptyOperator(task_id="close")

audit = DAG("audit", default_args=ARGS, schedule_interval=None)
check = SubDagOperator(
    task_id="check",
    # The sums take a while.
    subdag=sums(
        "audit.check",
        ARGS,
    ),
    dag=audit,
)
check >> EmptyOperator(task_id="sign", dag=audit)
