from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

# TODO(airflow3): assume-airflow2: say whether this project is Airflow 2's, as `airflow-codemods check` asks.
with DAG("ledger", start_date=datetime(2024, 1, 1), schedule="@daily"):
    BashOperator(task_id="a", bash_command="echo {{ ds }} {{ logical_date }}")
