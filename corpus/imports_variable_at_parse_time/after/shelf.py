from datetime import datetime
from airflow.sdk import DAG
from airflow.providers.standard.operators.bash import BashOperator
from airflow.models import Variable

SHELF = Variable.get("shelf", default_var="fallback")
with DAG("shelf", start_date=datetime(2024, 1, 1), schedule=None, catchup=False):
    BashOperator(task_id="a", bash_command=f"echo {SHELF}")
