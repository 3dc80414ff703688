"""Imported, bound, decorated and nested callables, a group, and an operator that goes into a wrapper."""

import functools
from datetime import datetime

import routing
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, TaskGroup, task
from routing import Router, Step, by_weight, traced


@traced
def with_tracing():
    return "van"


@functools.cache
def with_cache() -> str:
    return "van"


def make_nested(target):
    @task.branch(task_id="nested")
    def choose():
        return target

    return choose().operator


@task.branch(task_id="pick")
def in_lane():
    return "lane.fast"


with DAG("branch_callables", start_date=datetime(2024, 1, 1), schedule=None):
    step = Step(task.branch(by_weight, task_id="wrapped")(1).operator)
    [
        task.branch(by_weight, task_id="imported")(5),
        task.branch(routing.by_weight, task_id="by_module")(kilos=7),
        task.branch(Router("van").choose, task_id="method")(),
        task.branch(Router.default, task_id="class_method")(),
        task.branch(with_tracing, task_id="traced", multiple_outputs=False)(),
        task.branch(with_cache, task_id="cached", multiple_outputs=False)(),
        make_nested("van"),
        step.operator,
    ] >> EmptyOperator(task_id="van")

    with TaskGroup("lane"):
        pick = in_lane()
        pick >> [EmptyOperator(task_id="fast"), EmptyOperator(task_id="slow")]
