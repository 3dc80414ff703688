"""Snowflake's session arguments, renamed cloud arguments, and operators that only a person can port."""

from datetime import datetime

from airflow import DAG
from airflow.providers.amazon.aws.operators.batch import BatchOperator
from airflow.providers.google.cloud.operators import bigquery, kubernetes_engine
from airflow.providers.mysql.operators.mysql import MySqlOperator
from airflow.providers.snowflake.operators.snowflake import SnowflakeOperator

with DAG("ledger", start_date=datetime(2024, 1, 1), schedule=None, default_args={"role": "loader"}):
    SnowflakeOperator(
        task_id="load",
        snowflake_conn_id="lake",
        sql="CALL load()",
        warehouse="small",  # the cheapest
        database="books",
    )
    totals = SnowflakeOperator(task_id="totals", sql="SELECT total FROM books")
    MySqlOperator(task_id="copy", sql="SELECT %s", parameters=totals.output, database="books")
    BatchOperator(task_id="batch", job_name="j", job_definition="d", job_queue="q", overrides={"vcpus": 2})
    kubernetes_engine.GKEDeleteClusterOperator(task_id="drop", location="north", name="ledger")
    bigquery.BigQueryExecuteQueryOperator(task_id="report", sql="SELECT 1")
