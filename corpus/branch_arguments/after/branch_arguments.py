"""Every spelling of op_args and op_kwargs, None included, and an operator whose attributes are used."""

import os
from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import dag, task

SHARED = {"size": 2}
SIZES = [3]


def route(size=0, *more, **rest):
    return "small" if size < 10 else "large"


@task.branch(
    task_id="commented",  # run history hangs on this
)
def only_here(size, unit, ti):
    """Compare the size with the limit."""
    return "small" if (size, unit) == (4, "kg") else "large"


def gate(task_id, op_kwargs=None):
    return task.branch(route, task_id=task_id)(**(op_kwargs or {})).operator


@dag(start_date=datetime(2024, 1, 1), schedule=None)
def branch_arguments():
    @task
    def measure():
        return 4

    commented = only_here(
        # from the scale
        size=measure(),
        unit="kg",  # never pounds
    ).operator
    tuned = task.branch(route, task_id="tuned", retries=int(os.getenv("TRIES", "0")))().operator
    tuned.priority_weight = 5
    gates = [
        commented,
        tuned,
        task.branch(route, task_id="as_tuple")(1, a=1).operator,
        task.branch(route, task_id="by_name")(*SIZES).operator,
        task.branch(route, task_id="odd_keys")(**{"a-b": 1, "class": 2}).operator,
        task.branch(route, task_id="merged")(**{**SHARED, "who": "{{ task.task_id }}"}).operator,
        task.branch(route, task_id="either")(**((SHARED if os.getenv("HEAVY") else None) or {})).operator,
        gate("bare"),
        gate("given", {"size": 1}),
    ]
    gates >> EmptyOperator(task_id="small")
    commented >> EmptyOperator(task_id="large")


branch_arguments()
