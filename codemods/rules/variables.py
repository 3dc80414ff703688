"""Keep Variables and Connections working where Airflow 3 treats them differently.

`Variable.set` no longer turns its value into a string, so a number, date or list gets `str(...)`. A
connection's `get_password()` and `get_extra()` become `password` and `extra`. Reported: `except KeyError`
around `Variable.get`, since a missing Variable now raises AirflowRuntimeError whichever import is used;
a connection's other removed methods; and `BaseHook.get_connections`.
"""

from collections.abc import Iterator

from codemods.airflow.objects import CONNECTION_METHODS
from codemods.core.edits import Replace, Wrap
from codemods.core.findings import Finding, finding
from codemods.core.spans import Site, Span
from codemods.facts.syntax import Reference
from codemods.model.project import Project

BEFORE = """
Variable.set("trays", 12)
password = BaseHook.get_connection("kiln").get_password()
"""
AFTER = """
Variable.set("trays", str(12))
password = BaseHook.get_connection("kiln").password
"""


def find(project: Project) -> Iterator[Finding]:
    found = (*_missing_variables(project), *_stored_values(project), *_connections(project))
    # Tests run outside a task, against the database.
    return (each for each in found if not project.files[each.path].is_test)


def _missing_variables(project: Project) -> Iterator[Finding]:
    for file, reference, _ in project.references("airflow.sdk.Variable.get"):
        call = reference.call
        if (
            call
            and (caught := _key_error_handler(reference))
            and not (call.get("default_var", 1) or call.get("default"))
        ):
            message = (
                "A missing Variable now raises AirflowRuntimeError, which this handler does not catch. "
                "Give Variable.get a default, or also catch airflow.sdk.exceptions.AirflowRuntimeError."
            )
            yield finding(Site(file.path, caught), "breaks", message)


def _key_error_handler(reference: Reference) -> Span | None:
    """The errors that a handler names, if it catches a KeyError and would miss Airflow 3's error."""
    for each in reference.enclosures:
        is_handler = each.kind == "except" or (each.manager.endswith("suppress") and len(each.names) == 1)
        if each.catches({"Exception", "BaseException", "AirflowRuntimeError"}):
            break
        if is_handler and not {"KeyError", "LookupError"}.isdisjoint(each.names):
            return each.span
    return None


def _stored_values(project: Project) -> Iterator[Finding]:
    for file, reference, _ in project.references("airflow.sdk.Variable.set"):
        call = reference.call
        if not call or call.unpacks or not (value := call.get("value", 1)):
            continue
        as_json = call.get("serialize_json", 3)
        if any(each.value is value and each.is_never_text for each in call.arguments) and (
            as_json is None or as_json.constant is False
        ):
            message = "Variable.set now refuses a value that is no string, where it stored its str()."
            yield finding(
                Site(file.path, value.span), "breaks", message, Wrap(file.path, value.span, ("str(",), (")",))
            )


def _connections(project: Project) -> Iterator[Finding]:
    for file, reference, _ in project.references("airflow.sdk.BaseHook.get_connections"):
        message = "BaseHook.get_connections is gone. Use get_connection."
        yield finding(Site(file.path, reference.span), "breaks", message)
    for path, file in project.files.items():
        for access in (each for each in file.accesses if each.origin == "connection" and each.links):
            method, *rest = access.links
            if method.name not in CONNECTION_METHODS or not method.name_span:
                continue
            site, message = Site(path, method.span), f"A connection has no {method.name} on Airflow 3."
            verb, _, attribute = method.name.partition("_")
            if verb == "get" and rest and rest[0].kind == "call":
                edit = Replace(path, method.name_span.through(rest[0].span), (attribute,))
                yield finding(site, "breaks", message, edit)
            else:
                yield finding(site, "breaks", f"{message} Use its attributes, such as password and extra.")
