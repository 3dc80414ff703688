"""A database's own operator: called, mapped, subclassed, and given its connection in each possible way."""

import os
from datetime import datetime

from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.sdk import DAG

os.environ["AIRFLOW_CONN_BOOKS"] = os.environ["AIRFLOW_CONN_SQLITE_DEFAULT"] = "sqlite:///:memory:"

ON_BOOKS = {"conn_id": "books", "autocommit": True}
GROUP_DEFAULTS = {"sqlite_conn_id": "books"}


class CountOperator(SQLExecuteQueryOperator):
    def __init__(self, *, up_to, **kwargs):
        super().__init__(sql=f"SELECT {up_to}", **kwargs)


def query(name, **kwargs) -> SQLExecuteQueryOperator:
    return SQLExecuteQueryOperator(task_id=name, sql="SELECT 5", **kwargs)


with DAG("ledger", start_date=datetime(2024, 1, 1), schedule=None):
    SQLExecuteQueryOperator(task_id="named", conn_id="books", sql="SELECT ?", parameters=[1])
    SQLExecuteQueryOperator(task_id="unnamed", sql="SELECT 2", conn_id="sqlite_default")
    SQLExecuteQueryOperator(task_id="unpacked", sql="SELECT 3", **ON_BOOKS)
    SQLExecuteQueryOperator.partial(task_id="mapped", conn_id="books").expand(sql=["SELECT 4"])
    query("wrapped", conn_id="books")
    CountOperator(task_id="subclassed", up_to=6, conn_id="books")

with DAG("audit", start_date=datetime(2024, 1, 1), schedule=None, default_args=GROUP_DEFAULTS):
    SQLExecuteQueryOperator(task_id="inherited", sql="SELECT 7", conn_id=GROUP_DEFAULTS["sqlite_conn_id"])
