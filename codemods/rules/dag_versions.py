"""Advise against DAG and task arguments that read the clock or a random value.

Airflow 3 stores a new version of a DAG whenever a parse gives another result. Runs are not affected, so
this never fails a check.
"""

from collections.abc import Iterator

from codemods.core.findings import Finding, finding
from codemods.core.spans import Site
from codemods.model.project import Project

BEFORE = 'DAG("ledger", start_date=datetime.now())'


def find(project: Project) -> Iterator[Finding]:
    for path, file in project.files.items():
        for name, span in () if file.is_test else file.volatile_arguments:
            message = (
                f"{name}() changes between parses, and each change stores a new version of the DAG. "
                "Use a fixed value, or work it out in the task."
            )
            yield finding(Site(path, span), "modernize", message)
