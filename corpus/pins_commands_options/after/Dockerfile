FROM apache/airflow:3.4.1
ENV AIRFLOW__CORE__MAX_ACTIVE_TASKS_PER_DAG=4 AIRFLOW__FAB__AUTH_BACKENDS=airflow.providers.fab.auth_manager.api.auth.backend.basic_auth
CMD ["airflow", "api-server"]
