"""Nested resources with `dag=`, a wait after the creator, a list of work, and a creator defined last."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, chain

dag = DAG(
    "teardown_nested",
    start_date=datetime(2024, 1, 1),
    schedule=None,
    default_args={"on_success_callback": print},
)

delete_cluster = BashOperator(
    task_id="delete_cluster", bash_command="echo", dag=dag
)
create_table = BashOperator(task_id="create_table", bash_command="echo", dag=dag)
loads = [BashOperator(task_id=f"load_{side}", bash_command="echo", dag=dag) for side in ("north", "south")]
drop_table = BashOperator(task_id="drop_table", bash_command="echo", dag=dag).as_teardown(
    setups=create_table, on_failure_fail_dagrun=True
)
# Clean up even if the setup failed, as it may have left something behind.
drop_table.trigger_rule = "all_done"
wait = BashOperator(task_id="wait_for_cluster_start", bash_command="echo", dag=dag)
create_cluster = BashOperator(task_id="create_cluster", bash_command="echo", dag=dag)

chain(create_cluster, wait, create_table, loads, drop_table, delete_cluster)
delete_cluster.as_teardown(setups=create_cluster, on_failure_fail_dagrun=True)
# Clean up even if the setup failed, as it may have left something behind.
delete_cluster.trigger_rule = "all_done"
# work_done fails the run when the work failed but its teardown succeeded.
loads >> EmptyOperator(task_id="work_done", trigger_rule="none_failed", on_success_callback=None, dag=dag)
