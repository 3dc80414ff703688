from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import BranchPythonOperator
from airflow.sdk import DAG
def pick(ti):
    return "a"
with DAG("by_type", start_date=datetime(2024, 1, 1), schedule=None) as dag:
    br = BranchPythonOperator(task_id="pick", python_callable=pick)
    a, b = EmptyOperator(task_id="a"), EmptyOperator(task_id="b")
    br >> [a, b]
    BashOperator(task_id="say", bash_command=f"echo {br.task_id}")
for t in dag.tasks:
    if type(t) is BranchPythonOperator or t.task_type == "BranchPythonOperator":
        t.retries = 3
