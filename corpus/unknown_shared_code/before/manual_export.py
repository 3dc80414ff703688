from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
from jobs import export

with DAG("manual_export", start_date=datetime(2024, 1, 1), schedule=None):
    PythonOperator(task_id="export", python_callable=export)
    BashOperator(task_id="orders", bash_command="scripts/orders.sh")
    BashOperator(task_id="window", bash_command="scripts/window.sh")
