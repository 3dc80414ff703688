"""Advise against DAG and task arguments that read the clock or a random value.

Airflow 3 stores a new version of a DAG whenever a parse gives another result. Runs are not affected, so
this never fails a check.
"""

from collections.abc import Iterator

from codemods.core.findings import Finding, finding
from codemods.core.spans import Site
from codemods.facts.syntax import OuterCall
from codemods.model.project import Project

BEFORE = 'DAG("ledger", start_date=datetime.now())'

_VOLATILE = {"now", "utcnow", "today", "yesterday", "tomorrow", "uuid1", "uuid4", "random", "randint"}
_BUILDERS = ("airflow.sdk.DAG", "airflow.sdk.dag", "airflow.sdk.task")


def find(project: Project) -> Iterator[Finding]:
    for file, reference, dotted in project.references("datetime", "pendulum", "uuid", "random", "airflow"):
        name, call = dotted.rpartition(".")[2], reference.call
        if call and name in _VOLATILE and not file.is_test and any(map(_builds, reference.outer_calls)):
            message = (
                f"{name}() changes between parses, and each change stores a new version of the DAG. "
                "Use a fixed value, or work it out in the task."
            )
            yield finding(Site(file.path, call.span), "modernize", message)


def _builds(call: OuterCall) -> bool:
    return call.callee in _BUILDERS or not {"task_id", "dag_id"}.isdisjoint(call.keywords)
