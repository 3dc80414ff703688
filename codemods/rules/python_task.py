"""Turn PythonOperator into `@task`.

It follows the branch rule in every respect, and covers the virtualenv and external-python variants. Run
it with `--extend-select python-task`.
"""

from collections.abc import Iterator

from codemods.core.findings import Finding
from codemods.model.project import Project
from codemods.rules.branch.conversion import convert

OPT_IN = True
BEFORE = """
def weigh(crate):
    print(crate)

weigh_crate = PythonOperator(task_id="weigh_crate", python_callable=weigh, op_kwargs={"crate": 7})
"""
AFTER = """
@task(task_id="weigh_crate")
def weigh(crate):
    print(crate)

weigh_crate = weigh(crate=7)
"""
DEPENDS_ON = ("context",)

_DECORATORS = {
    "PythonOperator": "",
    "PythonVirtualenvOperator": ".virtualenv",
    "ExternalPythonOperator": ".external_python",
}


def find(project: Project) -> Iterator[Finding]:
    return convert(project, _DECORATORS)
