"""A factory of whole pairs is edited once. A general one is not edited, or all its tasks would be marked."""

from datetime import datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG
from building import render_on_farm, shell

with DAG("teardown_pair_factory", start_date=datetime(2024, 1, 1), schedule=None):
    render_on_farm("maps")
    render_on_farm("charts")

with DAG("teardown_general_factory", start_date=datetime(2024, 1, 1), schedule=None):
    create = shell("create_box")
    pack = shell("pack")
    delete = shell("delete_box", trigger_rule="all_done")
    create >> pack >> delete
    delete.as_teardown(setups=create, on_failure_fail_dagrun=True)
    # Clean up even if the setup failed, as it may have left something behind.
    delete.trigger_rule = "all_done"
    # work_done fails the run when the work failed but its teardown succeeded.
    pack >> EmptyOperator(task_id="work_done")
    shell("count") >> shell("notify", trigger_rule="all_done")
    # work_done_cleanup fails the run when the work failed but its teardown succeeded.
    shell("print_labels") >> [
        shell("cleanup", trigger_rule="all_done").as_teardown(on_failure_fail_dagrun=True),
        EmptyOperator(task_id="work_done_cleanup"),
    ]
