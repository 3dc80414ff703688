"""Remove `@apply_defaults`, which did nothing on Airflow 2 and is gone from Airflow 3."""

from collections.abc import Iterator

from codemods.core.edits import Quote, Remove, Replace
from codemods.core.findings import Finding, finding
from codemods.core.spans import Site
from codemods.model.project import Project

BEFORE = """
class WeighOperator(BaseOperator):
    @apply_defaults
    def __init__(self, scale, **kwargs):
        super().__init__(**kwargs)
"""
AFTER = """
class WeighOperator(BaseOperator):
    def __init__(self, scale, **kwargs):
        super().__init__(**kwargs)
"""
HANDLES = ("airflow.utils.decorators.apply_defaults", "airflow.utils.apply_defaults")


def find(project: Project) -> Iterator[Finding]:
    for file, reference, _ in project.references(*HANDLES):
        site, call = Site(file.path, reference.span), reference.call
        message = "apply_defaults is gone; every operator applies default_args by itself."
        if reference.role == "decorator":
            yield finding(site, "breaks", message, Remove(file.path, reference.span))
        elif call and call.positional == len(call.arguments) == 1:
            yield finding(
                site, "breaks", message, Replace(file.path, call.span, (Quote(call.arguments[0].value.span),))
            )
        else:
            yield finding(site, "breaks", f"{message} Use the function that it was applied to.")
