"""Operators that the decorator would change or reject stay, each with its reason."""

import os
from datetime import datetime

from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import BranchPythonOperator


def route(target="ship", **context):
    return target


def starred(**params):
    return "ship"


def gate(task_id, **options):
    return BranchPythonOperator(task_id=task_id, python_callable=route, **options)


with DAG("branch_declined", start_date=datetime(2024, 1, 1), schedule=None):
    late = {"target": "hold"}
    gates = [
        BranchPythonOperator(task_id="changed_later", python_callable=route, op_kwargs=late),
        BranchPythonOperator(task_id="context_name", python_callable=starred),
        BranchPythonOperator(task_id="text_retries", python_callable=route, retries=os.getenv("TRIES", "0")),
        gate("plain"),
        gate("through_stars", op_kwargs={"target": "ship"}),
    ]
    late["target"] = "ship"
    gates >> EmptyOperator(task_id="ship")
