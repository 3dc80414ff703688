"""SubDAGs as people build them: filled through `dag=`, or in a `with` block."""

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import TaskGroup


def regions(parent: str, child: str, args: dict) -> TaskGroup:
    inner = TaskGroup(group_id=child, default_args=args)
    for region in ("north", "south"):
        BashOperator(task_id=region, bash_command=f"echo {region}", task_group=inner)
    return inner


def total(ti):
    return ti.xcom_pull(task_ids="count") * 2


def sums(name, args):
    with TaskGroup(name.rpartition(".")[2], default_args=args, prefix_group_id=False) as inner:
        PythonOperator(task_id="count", python_callable=lambda: 4) >> PythonOperator(
            task_id="total", python_callable=total
        )
    return inner
