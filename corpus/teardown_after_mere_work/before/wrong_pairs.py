from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator

with DAG("run_container", start_date=datetime(2024, 1, 1), schedule=None):
    # stands for: docker run --name etl etl:latest (the job inside exits 1)
    run = BashOperator(task_id="run_container", bash_command="false")
    remove = BashOperator(task_id="remove_container", bash_command="echo docker rm etl", trigger_rule="all_done")
    run >> remove

with DAG("final_table", start_date=datetime(2024, 1, 1), schedule=None):
    stage = BashOperator(task_id="load_staging", bash_command="echo 'create table stg_orders ...'")
    final = BashOperator(task_id="create_final_table", bash_command="false")
    drop = BashOperator(task_id="drop_table", bash_command="echo 'drop table stg_orders'", trigger_rule="all_done")
    stage >> final >> drop
