"""Turn ShortCircuitOperator into `@task.short_circuit`.

It follows the branch rule in every respect. Run it with `--extend-select short-circuit`.
"""

from collections.abc import Iterator

from codemods.core.findings import Finding
from codemods.model.project import Project
from codemods.rules.branch.conversion import convert

OPT_IN = True
BEFORE = """
def is_open():
    return True

gate = ShortCircuitOperator(task_id="gate", python_callable=is_open)
"""
AFTER = """
@task.short_circuit(task_id="gate")
def is_open():
    return True

gate = is_open()
"""
DEPENDS_ON = ("context",)


def find(project: Project) -> Iterator[Finding]:
    return convert(project, {"ShortCircuitOperator": ".short_circuit"})
