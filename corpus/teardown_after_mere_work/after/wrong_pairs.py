from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG("run_container", start_date=datetime(2024, 1, 1), schedule=None):
    # stands for: docker run --name etl etl:latest (the job inside exits 1)
    run = BashOperator(task_id="run_container", bash_command="false")
    remove = BashOperator(task_id="remove_container", bash_command="echo docker rm etl").as_teardown(
        on_failure_fail_dagrun=True
    )
    run >> remove
    # work_done fails the run when the work failed but its teardown succeeded.
    run >> EmptyOperator(task_id="work_done")

with DAG("final_table", start_date=datetime(2024, 1, 1), schedule=None):
    stage = BashOperator(task_id="load_staging", bash_command="echo 'create table stg_orders ...'")
    final = BashOperator(task_id="create_final_table", bash_command="false")
    drop = BashOperator(task_id="drop_table", bash_command="echo 'drop table stg_orders'").as_teardown(
        on_failure_fail_dagrun=True
    )
    stage >> final >> drop
    # work_done fails the run when the work failed but its teardown succeeded.
    final >> EmptyOperator(task_id="work_done")
