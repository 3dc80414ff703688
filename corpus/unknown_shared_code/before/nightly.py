from datetime import datetime

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
import pathlib

import yaml
from airflow.utils.module_loading import import_string

HERE = pathlib.Path(__file__).parent
config = yaml.safe_load((HERE / "nightly.yaml").read_text())

with DAG("nightly", start_date=datetime(2024, 1, 1), schedule="@daily", catchup=False):
    PythonOperator(task_id="export", python_callable=import_string(config["callable"]))
    for script in sorted((HERE / "scripts").glob("*.sh")):
        BashOperator(task_id=script.stem, bash_command=f"scripts/{script.name}")
