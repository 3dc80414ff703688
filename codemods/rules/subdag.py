"""Report SubDAGs, which Airflow 3 does not have.

A TaskGroup takes their place, but not mechanically: a SubDAG had its own runs, `default_args` and
concurrency limit, it was retried as one task, and its tasks had a DAG id of their own.
"""

from collections.abc import Iterator

from codemods.core.findings import Finding, finding
from codemods.core.spans import Site
from codemods.model.project import Project

BEFORE = 'SubDagOperator(task_id="regions", subdag=build_regions("ledger.regions"))'
HANDLES = ("airflow.operators.subdag.SubDagOperator",)

_MESSAGE = (
    "SubDagOperator is gone, so this file does not import. Make the SubDAG's tasks inside "
    "`with TaskGroup(...)` in the parent DAG, which gives them new ids. If it needs runs of its own, "
    "make it a DAG and start it with TriggerDagRunOperator(wait_for_completion=True)."
)


def find(project: Project) -> Iterator[Finding]:
    for file, reference, _ in project.references(*HANDLES):
        yield finding(Site(file.path, reference.span), "breaks", _MESSAGE)
