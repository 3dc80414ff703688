"""Params whose value is not JSON. Airflow 2 took any object, and Airflow 3 refuses the whole file."""

from collections.abc import Iterator

from codemods.core.findings import Finding, finding
from codemods.core.grouping import grouped
from codemods.core.spans import Site
from codemods.facts.pipeline import Callee, Choice, Given, Keyed, Listed, Made, Moment, Value
from codemods.model.graph import DagNode
from codemods.model.project import Project

# A class from anywhere else may derive from one of JSON's types.
_PACKAGES = {"airflow", "datetime", "dateutil", "decimal", "pathlib", "pendulum", "uuid"}


def not_json(project: Project) -> Iterator[Finding]:
    entries = ((site, *each, dag) for site, table, dag in _tables(project) for each in table.entries.items())
    found = ((given.site_or(site), key, dag) for site, key, given, dag in entries if _is_refused(given.value))
    for (site, key), uses in grouped(found, lambda each: each[:2]).items():
        message = (
            f"The value of the Param {key!r} is not JSON, so Airflow 3 does not load the file. "
            "Give it as a string, or hand templates the object through user_defined_macros."
        )
        yield finding(site, "breaks", message, dags=tuple(sorted({dag.name for *_, dag in uses if dag})))


def _tables(project: Project) -> Iterator[tuple[Site, Keyed, DagNode | None]]:
    places: list[tuple[Site, Given | None, DagNode | None]] = []
    for dag in project.dags:
        yield dag.fact.site, dag.fact.function_params, dag
        places += (
            (dag.fact.site, of.entries.get("params"), dag) for of in (dag.fact.arguments, dag.default_args)
        )
    places += ((task.fact.site, task.given("params"), task.dag) for task in project.tasks)
    for site, given, owner in places:
        if given and isinstance(given.value, Keyed):
            yield given.site_or(site), given.value, owner


def _is_refused(value: Value) -> bool:
    match value:
        case Made("airflow.sdk.Param", arguments, keywords):
            return _is_refused(arguments[0] if arguments else keywords.get("default"))
        case Made(dotted):
            return not dotted or dotted.partition(".")[0] in _PACKAGES
        case Listed(items):
            return value.is_set or any(map(_is_refused, items))
        case Keyed(entries):
            return any(_is_refused(given.value) for given in entries.values())
        case Choice(options):
            return any(map(_is_refused, options))
    return isinstance(value, Moment | Callee)
