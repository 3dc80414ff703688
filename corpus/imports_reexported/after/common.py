"""Other files take these names from here, so they keep their names and their signatures."""

from airflow.models import Variable
from airflow.providers.standard.operators.empty import EmptyOperator as DummyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG
