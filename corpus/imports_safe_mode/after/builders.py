from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

def build_dag(dag_id, start_date):
    with DAG(dag_id, start_date=start_date, schedule=None, catchup=False) as dag:
        EmptyOperator(task_id="e")
    return dag
