"""The SQL operators that the providers have dropped."""

from typing import NamedTuple


class Database(NamedTuple):
    prefix: str  # of its connection argument and of its default connection
    hook_params: dict[str, str]  # the arguments that it passed to the hook, and under which name
    templated_parameters: bool = False
    differs: str = ""

    @property
    def conn_keyword(self) -> str:
        return f"{self.prefix}_conn_id"


_SNOWFLAKE_SESSION = ("warehouse", "database", "role", "schema", "authenticator", "session_parameters")
_SNOWFLAKE = Database(
    "snowflake",
    {name: name for name in _SNOWFLAKE_SESSION},
    differs="The rows in this task's XCom are now sequences, not dicts.",
)
DATABASES = {
    f"airflow.providers.{path}": database
    for path, database in {
        "amazon.aws.operators.redshift_sql.RedshiftSQLOperator": Database("redshift", {}),
        "jdbc.operators.jdbc.JdbcOperator": Database("jdbc", {}),
        "microsoft.mssql.operators.mssql.MsSqlOperator": Database("mssql", {"database": "schema"}),
        "mysql.operators.mysql.MySqlOperator": Database("mysql", {"database": "schema"}, True),
        "oracle.operators.oracle.OracleOperator": Database("oracle", {}, True),
        "postgres.operators.postgres.PostgresOperator": Database("postgres", {"database": "database"}, True),
        "snowflake.operators.snowflake.SnowflakeOperator": _SNOWFLAKE,
        "sqlite.operators.sqlite.SqliteOperator": Database("sqlite", {}),
        "trino.operators.trino.TrinoOperator": Database(
            "trino", {}, differs="Killing this task no longer cancels its Trino query."
        ),
    }.items()
}
