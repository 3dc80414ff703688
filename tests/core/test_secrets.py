import pytest

from codemods.core.secrets import masked, masked_parts


@pytest.mark.parametrize(
    "line",
    [
        'Connection(login="etl", password="LEAK")',
        "{'api_key': 'LEAK', 'region': 'eu'}",
        'SECRET_KEY: str = "LEAK"',
        'os.environ["DB_PASS"] = f"LEAK"',
        'os.getenv("SLACK_TOKEN", "LEAK")',
        'Variable.get("db_password", default_var="LEAK")',
        'password=(\n    "LEAK"',
        "PGPASSWORD=LEAK psql",
        "  fernet_key: LEAK",
        "mysql://root:LE@AK@db/x",
        "airflow users create --username a --password LEAK",
        "mysql -u root -pLEAK sales",
        "curl --user admin:LEAK host",
        'requests.get(url, auth=("admin", "LEAK"))',
        'HTTPBasicAuth("admin", "LEAK")',
        '{"X-Auth": "Bearer LEAK.LEAK"}',
        "https://hooks.slack.com/services/T0/B0/LEAK",
        "https://maps.example.com/find?q=1&key=LEAK",
        "CREATE USER etl PASSWORD 'LEAK'",
        'x = "xoxb-LEAK-LEAK-LEAK"',
        'x = "a1b2c3d4e5f6a1b2c3d4e5f6LEAK"',
    ],
)
def test_a_secret_is_masked(line):
    assert "***" in masked(line) and "AK" not in masked(line)


@pytest.mark.parametrize(
    "line",
    [
        'ti.xcom_pull(key="rows", task_ids="load_2024_01_sales_into_the_warehouse")',
        'SlackHook(token_conn_id="slack", secret_name="prod/slack")',
        "connect(password=conn.password, token=get_token())",
        "from airflow.providers.slack.hooks.slack_webhook import SlackWebhookHook",
        "S3ToRedshiftOperatorWithS3Manifest(",
        'url = "https://example.com:8080/api/v1/dags"',
    ],
)
def test_ordinary_code_is_not(line):
    assert masked(line) == line


def test_a_part_is_masked_by_what_stands_before_it():
    assert list(masked_parts('password="LEAK" # x', (0, 12, 12, 19))) == ['password="***', "", '***" # x']
