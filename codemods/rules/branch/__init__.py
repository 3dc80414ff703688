"""Turn BranchPythonOperator into `@task.branch`.

The function is decorated where this operator is its only use and the options can be evaluated at the
`def`. Otherwise the decorator is applied in place, as `task.branch(function, ...)(...)`. The task id never
changes, and `.operator` is added where the code needs more of the task than its edges. The virtualenv and
external-python variants are handled alike.

An operator stays, with advice, where the decorator would behave differently: a subclass, a mapped or
partial callable, a parameter that default_args would fill, or a signature that it rejects.
"""

from collections.abc import Iterator

from codemods.core.findings import Finding
from codemods.model.project import Project
from codemods.rules.branch.conversion import convert

BEFORE = """
def choose(day):
    return "full" if day.endswith("01") else "delta"

pick = BranchPythonOperator(task_id="pick", python_callable=choose, op_args=["{{ ds }}"])
"""
AFTER = """
@task.branch(task_id="pick")
def choose(day):
    return "full" if day.endswith("01") else "delta"

pick = choose("{{ ds }}")
"""
DEPENDS_ON = ("context",)  # it mends parameters that the decorator would refuse

_DECORATORS = {
    "BranchPythonOperator": ".branch",
    "BranchPythonVirtualenvOperator": ".branch_virtualenv",
    "BranchExternalPythonOperator": ".branch_external_python",
}


def find(project: Project) -> Iterator[Finding]:
    return convert(project, _DECORATORS)
