from datetime import datetime

from airflow.providers.google.cloud.operators.bigquery import (
    BigQueryExecuteQueryOperator,
    BigQueryInsertJobOperator,
)
from airflow.providers.slack.operators.slack_webhook import SlackWebhookOperator
from airflow.sdk import DAG

with DAG("providers_bigquery", start_date=datetime(2024, 1, 1), schedule=None):
    prune = BigQueryInsertJobOperator(
        task_id="prune",
        configuration={"query": {"query": "delete from orchard.trees where dead", "useLegacySql": True}},
    )
    count = BigQueryInsertJobOperator(
        task_id="count",
        location="EU",
        params={"season": "spring"},
        configuration={
            "query": {
                "query": "select kind, count(*) as trees from orchard.trees group by kind",
                "useLegacySql": False,
                "clustering": {"fields": ["kind"]},
                "destinationTable": {
                    "projectId": "farm",
                    "datasetId": "orchard",
                    "tableId": "counts_{{ params.season }}",
                },
                "writeDisposition": "WRITE_TRUNCATE",
            },
            "labels": {"team": "growers"},
        },
    )
    # The project comes from the connection, and the new operator needs it written out.
    copy = BigQueryExecuteQueryOperator(task_id="copy", sql="select 1", destination_dataset_table="orchard.one")
    tell = SlackWebhookOperator(task_id="tell", slack_webhook_conn_id="growers", message="Counted")
    prune >> count >> copy >> tell
