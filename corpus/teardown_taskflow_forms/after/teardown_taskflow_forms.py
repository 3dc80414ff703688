"""TaskFlow tasks with no variable, a function called `setup`, an override, and a mapped cleanup."""

from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import chain, dag, task, teardown
from airflow.sdk import setup as airflow_setup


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

    @task
    def delete_mill():
        return 3

    create_mill_task = create_mill()
    delete_mill_task = delete_mill().as_teardown(setups=create_mill_task, on_failure_fail_dagrun=True)
    # Clean up even if the setup failed, as it may have left something behind.
    delete_mill_task.operator.trigger_rule = "all_done"
    chain(create_mill_task, grind(), delete_mill_task)
    # work_done fails the run when the work failed but its teardown succeeded.
    [each for each in delete_mill_task.operator.upstream_list if not each.is_setup] >> EmptyOperator(
        task_id="work_done", trigger_rule="none_failed"
    )


@dag(start_date=datetime(2024, 1, 1), schedule=None)
def teardown_data_flow():
    @airflow_setup
    @task
    def setup():
        return "jug"

    @task
    def pour(jug):
        return 2

    @teardown(on_failure_fail_dagrun=True)
    @task
    def cleanup(jug, poured):
        return jug

    jug = setup()
    cleanup_task = cleanup(jug, pour(jug))
    # Clean up even if the setup failed, as it may have left something behind.
    cleanup_task.operator.trigger_rule = "all_done"
    # work_done fails the run when the work failed but its teardown succeeded.
    [each for each in cleanup_task.operator.upstream_list if not each.is_setup] >> EmptyOperator(
        task_id="work_done", trigger_rule="none_failed"
    )


@dag(start_date=datetime(2024, 1, 1), schedule=None)
def teardown_override():
    pot = noop.override(task_id="create_pot")()
    delete_pot = noop.override(task_id="delete_pot")().as_teardown(setups=pot, on_failure_fail_dagrun=True)
    # Clean up even if the setup failed, as it may have left something behind.
    delete_pot.operator.trigger_rule = "all_done"
    # work_done fails the run when the work failed but its teardown succeeded.
    pot >> noop.override(task_id="stir")() >> [delete_pot, EmptyOperator(task_id="work_done")]


@dag(start_date=datetime(2024, 1, 1), schedule=None)
def teardown_mapped_function():
    @task
    def create_cups():
        return ["tea", "mocha"]

    @task
    def fill():
        return 1

    @task
    def delete_cups(cup):
        return cup

    cups = create_cups()
    filled = fill()
    deleted = delete_cups.expand(cup=cups).as_teardown(setups=cups, on_failure_fail_dagrun=True)
    # Clean up even if the setup failed, as it may have left something behind.
    deleted.operator.trigger_rule = "all_done"
    cups >> filled >> deleted
    # work_done fails the run when the work or this mapped teardown failed.
    [filled, deleted] >> EmptyOperator(task_id="work_done", trigger_rule="none_failed")


teardown_unnamed()
teardown_data_flow()
teardown_override()
teardown_mapped_function()
