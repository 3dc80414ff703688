from datetime import datetime

from airflow import DAG
from airflow.providers.google.cloud.operators.bigquery import BigQueryExecuteQueryOperator
from airflow.providers.slack.operators.slack_webhook import SlackWebhookOperator

with DAG("providers_bigquery", start_date=datetime(2024, 1, 1), schedule=None):
    prune = BigQueryExecuteQueryOperator(task_id="prune", sql="delete from orchard.trees where dead")
    count = BigQueryExecuteQueryOperator(
        task_id="count",
        sql="select kind, count(*) as trees from orchard.trees group by kind",
        use_legacy_sql=False,
        destination_dataset_table="farm:orchard.counts_{{ params.season }}",
        write_disposition="WRITE_TRUNCATE",
        cluster_fields=["kind"],
        labels={"team": "growers"},
        location="EU",
        params={"season": "spring"},
    )
    # The project comes from the connection, and the new operator needs it written out.
    copy = BigQueryExecuteQueryOperator(task_id="copy", sql="select 1", destination_dataset_table="orchard.one")
    tell = SlackWebhookOperator(task_id="tell", http_conn_id="growers", message="Counted", link_names=True)
    prune >> count >> copy >> tell
