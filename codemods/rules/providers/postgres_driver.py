"""PostgresHook's connections, which are psycopg 3's wherever Airflow has SQLAlchemy 2."""

from collections.abc import Iterator

from codemods.core.findings import Finding, finding
from codemods.core.grouping import grouped
from codemods.core.spans import Site
from codemods.model.project import Project

_HOOK = "airflow.providers.postgres.hooks.postgres.PostgresHook"
_OWN_CONNECTIONS = ("psycopg2.connect", "psycopg2.pool")
_MESSAGE = (
    "PostgresHook now gives psycopg 3 connections, which psycopg2's helpers and exceptions do not fit. "
    "Import sql and errors from psycopg, and use executemany or copy in place of psycopg2.extras."
)


def find(project: Project) -> Iterator[Finding]:
    if not project.reaches("3.1"):
        return
    with_hook = {file.path for file, *_ in project.references(_HOOK) if not file.is_test}
    for path, uses in grouped(project.references("psycopg2"), lambda use: use.file.path).items():
        if path in with_hook and not any(use.dotted.startswith(_OWN_CONNECTIONS) for use in uses):
            yield finding(Site(path, min(use.reference.span for use in uses)), "breaks", _MESSAGE)
