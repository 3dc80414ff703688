from datetime import datetime
from airflow.sdk import DAG, Asset, task
with DAG("already3", schedule="@daily", start_date=datetime(2021, 1, 1)):
    pass
