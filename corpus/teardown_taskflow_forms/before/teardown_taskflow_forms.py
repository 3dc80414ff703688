"""TaskFlow tasks with no variable, a function called `setup`, an override, and a mapped cleanup."""

from datetime import datetime

from airflow.decorators import dag, task
from airflow.models.baseoperator import chain


@task
def noop():
    return 1


@dag(start_date=datetime(2024, 1, 1), schedule=None)
def teardown_unnamed():
    @task
    def create_mill():
        return 1

    @task
    def grind():
        return 2

    @task(trigger_rule="all_done")
    def delete_mill():
        return 3

    chain(create_mill(), grind(), delete_mill())


@dag(start_date=datetime(2024, 1, 1), schedule=None)
def teardown_data_flow():
    @task
    def setup():
        return "jug"

    @task
    def pour(jug):
        return 2

    @task(trigger_rule="all_done")
    def cleanup(jug, poured):
        return jug

    jug = setup()
    cleanup(jug, pour(jug))


@dag(start_date=datetime(2024, 1, 1), schedule=None)
def teardown_override():
    pot = noop.override(task_id="create_pot")()
    pot >> noop.override(task_id="stir")() >> noop.override(task_id="delete_pot", trigger_rule="all_done")()


@dag(start_date=datetime(2024, 1, 1), schedule=None)
def teardown_mapped_function():
    @task
    def create_cups():
        return ["tea", "mocha"]

    @task
    def fill():
        return 1

    @task(trigger_rule="all_done")
    def delete_cups(cup):
        return cup

    cups = create_cups()
    filled = fill()
    deleted = delete_cups.expand(cup=cups)
    cups >> filled >> deleted


teardown_unnamed()
teardown_data_flow()
teardown_override()
teardown_mapped_function()
