"""Snowflake's session arguments, renamed cloud arguments, and operators that only a person can port."""

from datetime import datetime

from airflow.providers.amazon.aws.operators.batch import BatchOperator
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.google.cloud.operators import kubernetes_engine
from airflow.providers.google.cloud.operators.bigquery import BigQueryInsertJobOperator
from airflow.providers.snowflake.operators.snowflake import SnowflakeOperator
from airflow.sdk import DAG

with DAG("ledger", start_date=datetime(2024, 1, 1), schedule=None, default_args={"role": "loader"}):
    SQLExecuteQueryOperator(
        task_id="load",
        conn_id="lake",
        sql="CALL load()",
        hook_params={"warehouse": "small", "database": "books", "role": "loader"},
        # the cheapest
    )
    totals = SnowflakeOperator(task_id="totals", sql="SELECT total FROM books")
    SQLExecuteQueryOperator(
        task_id="copy",
        sql="SELECT %s",
        parameters=totals.output,
        hook_params={"schema": "books"},
        conn_id="mysql_default",
    )
    BatchOperator(
        task_id="batch",
        job_name="j",
        job_definition="d",
        job_queue="q",
        container_overrides={"vcpus": 2},
    )
    kubernetes_engine.GKEDeleteClusterOperator(task_id="drop", location="north", cluster_name="ledger")
    BigQueryInsertJobOperator(
        task_id="report",
        configuration={"query": {"query": "SELECT 1", "useLegacySql": True}},
    )
