"""Report the uses of Variables and Connections that behave differently on Airflow 3.

In a task, a missing Variable raises AirflowRuntimeError, whichever import is used, so `except KeyError`
no longer catches it. `Variable.set` refuses a value that is no string unless it is told to serialise it.
`BaseHook.get_connections` is gone.
"""

from collections.abc import Iterator

from codemods.facts.syntax import Site
from codemods.findings import Finding, finding
from codemods.model.project import Project

BEFORE = """
try:
    colour = Variable.get("colour")
except KeyError:
    colour = "ochre"
"""


def find(project: Project) -> Iterator[Finding]:
    for file, reference, _ in project.references("airflow.sdk.Variable.get"):
        call = reference.call
        if call and reference.caught and not (call.get("default_var", 1) or call.get("default")):
            message = (
                "A missing Variable now raises AirflowRuntimeError, which this handler does not catch. "
                "Give Variable.get a default, or also catch airflow.sdk.exceptions.AirflowRuntimeError."
            )
            yield finding(Site(file.path, reference.caught[0]), "breaks", message)
    for file, reference, _ in project.references("airflow.sdk.Variable.set"):
        call = reference.call
        value = call and call.get("value", 1)
        if call and value and not call.unpacks and not call.get("serialize_json", 3):
            if value.kind in ("dict", "list") or (
                value.kind == "constant" and not isinstance(value.constant, str)
            ):
                message = "Variable.set now refuses a value that is no string. Wrap it in str(), or pass serialize_json=True."
                yield finding(Site(file.path, value.span), "breaks", message)
    for file, reference, _ in project.references("airflow.sdk.BaseHook.get_connections"):
        yield finding(
            Site(file.path, reference.span), "breaks", "BaseHook.get_connections is gone. Use get_connection."
        )
