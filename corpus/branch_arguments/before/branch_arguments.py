"""Every spelling of op_args and op_kwargs, None included, and an operator whose attributes are used."""

import os
from datetime import datetime

from airflow.decorators import dag, task
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import BranchPythonOperator

SHARED = {"size": 2}
SIZES = [3]


def route(size=0, *more, **rest):
    return "small" if size < 10 else "large"


def only_here(size, unit, ti):
    """Compare the size with the limit."""
    return "small" if (size, unit) == (4, "kg") else "large"


def gate(task_id, op_kwargs=None):
    return BranchPythonOperator(task_id=task_id, python_callable=route, op_kwargs=op_kwargs)


@dag(start_date=datetime(2024, 1, 1), schedule=None)
def branch_arguments():
    @task
    def measure():
        return 4

    commented = BranchPythonOperator(
        task_id="commented",  # run history hangs on this
        python_callable=only_here,
        op_kwargs={
            # from the scale
            "size": measure(),
            "unit": "kg",  # never pounds
        },
        provide_context=True,
    )
    tuned = BranchPythonOperator(task_id="tuned", python_callable=route, retries=int(os.getenv("TRIES", "0")))
    tuned.priority_weight = 5
    gates = [
        commented,
        tuned,
        BranchPythonOperator(task_id="as_tuple", python_callable=route, op_args=(1,), op_kwargs=dict(a=1)),
        BranchPythonOperator(task_id="by_name", python_callable=route, op_args=SIZES, op_kwargs=None),
        BranchPythonOperator(task_id="odd_keys", python_callable=route, op_kwargs={"a-b": 1, "class": 2}),
        BranchPythonOperator(task_id="merged", python_callable=route, op_kwargs={**SHARED, "who": "{{ task.task_id }}"}),
        BranchPythonOperator(
            task_id="either", python_callable=route, op_kwargs=SHARED if os.getenv("HEAVY") else None
        ),
        gate("bare"),
        gate("given", {"size": 1}),
    ]
    gates >> EmptyOperator(task_id="small")
    commented >> EmptyOperator(task_id="large")


branch_arguments()
