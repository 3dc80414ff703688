"""Task options must stay on @task, and trigger_rule must go or @teardown raises."""

from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import dag, setup, task, teardown


@dag("teardown_taskflow_kwargs", start_date=datetime(2024, 1, 1), schedule=None)
def harvest():
    @setup
    @task(task_id="create_scratch", retries=2)
    def create_scratch_table():
        return "scratch_harvest"

    @task
    def weigh_crates(table):
        print("weighing into", table)

    @teardown(on_failure_fail_dagrun=True)
    @task(task_id="drop_scratch", retries=1)
    def drop_scratch_table(table):
        print("dropping", table)

    table = create_scratch_table()
    drop_scratch = drop_scratch_table(table)
    # Clean up even if the setup failed, as it may have left something behind.
    drop_scratch.operator.trigger_rule = "all_done"
    # work_done fails the run when the work failed but its teardown succeeded.
    weigh_crates(table) >> [drop_scratch, EmptyOperator(task_id="work_done")]


harvest()
