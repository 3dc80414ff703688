"""SubDAGs as people build them: filled through `dag=`, or in a `with` block."""

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator


def regions(parent: str, child: str, args: dict) -> DAG:
    inner = DAG(dag_id=f"{parent}.{child}", default_args=args, schedule_interval="@daily", catchup=False)
    for region in ("north", "south"):
        BashOperator(task_id=region, bash_command=f"echo {region}", dag=inner)
    return inner


def total(ti):
    return ti.xcom_pull(task_ids="count") * 2


def sums(name, args):
    with DAG(name, default_args=args, concurrency=1) as inner:
        PythonOperator(task_id="count", python_callable=lambda: 4) >> PythonOperator(
            task_id="total", python_callable=total
        )
    return inner
