"""Imported, bound, decorated and nested callables, a group, and an operator that goes into a wrapper."""

import functools
from datetime import datetime

import routing
from airflow import DAG
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import BranchPythonOperator
from airflow.utils.task_group import TaskGroup
from routing import Router, Step, by_weight, traced


@traced
def with_tracing():
    return "van"


@functools.cache
def with_cache() -> str:
    return "van"


def make_nested(target):
    def choose():
        return target

    return BranchPythonOperator(task_id="nested", python_callable=choose)


def in_lane():
    return "lane.fast"


with DAG("branch_callables", start_date=datetime(2024, 1, 1), schedule=None):
    step = Step(BranchPythonOperator(task_id="wrapped", python_callable=by_weight, op_args=[1]))
    [
        BranchPythonOperator(task_id="imported", python_callable=by_weight, op_args=[5]),
        BranchPythonOperator(task_id="by_module", python_callable=routing.by_weight, op_kwargs={"kilos": 7}),
        BranchPythonOperator(task_id="method", python_callable=Router("van").choose),
        BranchPythonOperator(task_id="class_method", python_callable=Router.default),
        BranchPythonOperator(task_id="traced", python_callable=with_tracing),
        BranchPythonOperator(task_id="cached", python_callable=with_cache),
        make_nested("van"),
        step.operator,
    ] >> EmptyOperator(task_id="van")

    with TaskGroup("lane"):
        pick = BranchPythonOperator(task_id="pick", python_callable=in_lane)
        pick >> [EmptyOperator(task_id="fast"), EmptyOperator(task_id="slow")]
