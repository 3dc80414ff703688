"""Compare DAGs before and after migration by loading and running them on real Airflow."""
