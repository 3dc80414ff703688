services:
  ui: {image: "apache/airflow:3.3.2", command: api-server, environment: {AIRFLOW__API_AUTH__JWT_SECRET: "${AIRFLOW__API_AUTH__JWT_SECRET:?set it to a long random string}", AIRFLOW__CORE__EXECUTION_API_SERVER_URL: "http://ui:8080/execution/", }}
  clock: {image: "apache/airflow:3.3.2", command: scheduler, environment: {AIRFLOW__API_AUTH__JWT_SECRET: "${AIRFLOW__API_AUTH__JWT_SECRET:?set it to a long random string}", AIRFLOW__CORE__EXECUTION_API_SERVER_URL: "http://ui:8080/execution/", }}
  dag-processor: {image: "apache/airflow:3.3.2", command: dag-processor, environment: {AIRFLOW__API_AUTH__JWT_SECRET: "${AIRFLOW__API_AUTH__JWT_SECRET:?set it to a long random string}", AIRFLOW__CORE__EXECUTION_API_SERVER_URL: "http://ui:8080/execution/", }}
