"""PostgresHook's connections, which are psycopg 3's wherever Airflow has SQLAlchemy 2."""

from collections.abc import Iterator

from codemods.core.findings import Finding, finding
from codemods.core.grouping import grouped
from codemods.core.spans import Site, Symbol
from codemods.model.project import Project
from codemods.rules.shared import causes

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
    running = (use for use in project.references("psycopg2") if use.reference.role != "annotation")
    for path, uses in grouped(running, lambda use: use.file.path).items():
        if path in with_hook and not any(use.dotted.startswith(_OWN_CONNECTIONS) for use in uses):
            users = (project.usage.of_code(Symbol(path, use.reference.scope)) for use in uses)
            dags = tuple(sorted({name for each in users for name in each.dag_names}))
            found = finding(
                Site(path, min(use.reference.span for use in uses)), "breaks", _MESSAGE, dags=dags
            )
            yield causes.part_of(project, _MESSAGE, found)
