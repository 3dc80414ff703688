"""A name with no replacement is reported where it is imported or read."""

from datetime import datetime

import airflow.utils.dates
from airflow import DAG
from airflow.models import SlaMiss
from airflow.operators.empty import EmptyOperator

with DAG("imports_gone", start_date=datetime(2024, 1, 1), schedule=None, doc_md=SlaMiss.__name__):
    EmptyOperator(task_id="start", doc_md=airflow.utils.dates.round_time.__name__)
