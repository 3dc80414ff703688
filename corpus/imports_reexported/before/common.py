"""Other files take these names from here, so they keep their names and their signatures."""

from airflow import DAG
from airflow.models import Variable
from airflow.operators.dummy import DummyOperator
from airflow.operators.python import PythonOperator
