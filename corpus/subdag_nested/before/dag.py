"""A SubDAG, under its oldest import path."""

from datetime import datetime

from airflow import DAG
from airflow.operators.subdag_operator import SubDagOperator

with DAG("ledger", start_date=datetime(2024, 1, 1), schedule=None):
    SubDagOperator(task_id="regions", subdag=DAG("ledger.regions", schedule=None))
