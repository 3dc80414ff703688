"""Values that Airflow 2 put up with, and that Airflow 3 refuses or reads differently."""

from collections.abc import Iterator

from codemods.airflow.objects import GROUP
from codemods.core.edits import Code, Fit, Replace, Wrap, literal
from codemods.core.findings import Finding, Severity, finding
from codemods.core.spans import Site
from codemods.facts.pipeline import Given, Group, Keyed, Listed, options_of
from codemods.model.graph import DagNode
from codemods.model.project import Project
from codemods.rules.shared.keywords import drop, editable

# What None stood for in each, if that can be written.
_OF_DAGS: dict[str, Code] = {"default_args": ("{}",), "owner_links": ("{}",), "dag_display_name": ()}
_OF_GROUPS: dict[str, Code] = {"default_args": ("{}",), "tooltip": (literal(""),)}
_OF_GROUPS |= dict.fromkeys(("dag", "ui_color", "ui_fgcolor"), ())
_EMPTY_GROUP = (
    "A group with no tasks now joins what comes before it to what comes after, where it kept them apart. "
    "Remove it, or wire its neighbours as they should run."
)


def of_dag(project: Project, dag: DagNode) -> Iterator[Finding]:
    at = dag.fact.site
    if not dag.fact.foreign:
        yield from _refused_nones("DAG", dag.fact.arguments, at, _OF_DAGS)
    start = dag.default_args.entries.get("start_date")
    if start and isinstance(start.value, str) and project.target == "3.0":
        message = "Airflow 3.0 takes no string as the start_date in default_args. Give a datetime."
        yield finding(start.site_or(at), "breaks", message)


def of_groups(project: Project) -> Iterator[Finding]:
    for first in {id(task.trace): task for task in project.tasks}.values():
        filled = {id(group) for task in first.siblings for group in task.groups_around(task.fact.group)}
        for group in first.trace.groups:
            yield from _of_group(group)
            if group.is_bare and group.followed and id(group) not in filled:
                yield finding(group.site, "changes", _EMPTY_GROUP)
    for file, reference, dotted in project.references(GROUP):
        name = reference.call.get("group_id", 0) if dotted == GROUP and reference.call else None
        if name and name.kind == "constant" and {".", " "}.intersection(str(name.constant)):
            yield finding(
                Site(file.path, name.span), "breaks", "A group's id may no longer hold a dot or a space."
            )
        if dotted == GROUP and reference.call and reference.call.positional > 1:
            message = "TaskGroup's arguments have a new order. Give all but its id their keywords."
            yield finding(Site(file.path, reference.call.span), "breaks", message)


def _of_group(group: Group) -> Iterator[Finding]:
    yield from _refused_nones("TaskGroup", group.arguments, group.site, _OF_GROUPS)
    given = group.arguments.entries.get("parent_group")
    if given and given.value is None and group.parent is not None:
        message = "parent_group=None now takes the group out of the one around it, which changes task ids."
        yield _none(given, group.site, "changes", message, ())


def _refused_nones(owner: str, arguments: Keyed, at: Site, meanings: dict[str, Code]) -> Iterator[Finding]:
    for keyword, empty in meanings.items():
        if (given := arguments.entries.get(keyword)) and None in options_of(given.value):
            yield _none(given, at, "breaks", f"{owner} no longer takes None for {keyword}.", empty)


def _none(given: Given, at: Site, severity: Severity, message: str, empty: Code) -> Finding:
    if given.is_literal_none:
        return drop(given, at, message, severity)
    if not (empty and (written := editable(given)) and written.value):
        return finding(given.site_or(at), severity, f"{message} Leave it out where it has no value.")
    opening, closing = ("(", ")") if written.value.kind == "choice" else ("", "")
    edit = Wrap(written.path, written.value.span, (opening,), (f"{closing} or ", *empty))
    return finding(written.site, severity, message, edit, Fit(written.path, written.holder))


def of_task(arguments: Keyed, at: Site) -> Iterator[Finding]:
    """For a task's own arguments, or its default_args."""
    given = arguments.entries.get("retry_exponential_backoff")
    if given and type(given.value) in (int, float) and given.value not in (0, 2):
        message = "From 3.2 a number here is the factor of the backoff, which was 2 for any but 0. Give True."
        written = editable(given)
        is_literal = written and written.value and written.value.kind == "constant"
        edits = (
            [Replace(written.path, written.value.span, ("True",))]
            if written and written.value and is_literal
            else []
        )
        yield finding(given.site_or(at), "changes", message, *edits)
    given = arguments.entries.get("email")
    if given and isinstance(given.value, Listed) and given.value.is_set:
        message = "email no longer takes a set."
        if (written := editable(given)) and written.value:
            yield finding(
                written.site, "breaks", message, Wrap(written.path, written.value.span, ("sorted(",), (")",))
            )
        else:
            yield finding(given.site_or(at), "breaks", f"{message} Give a list.")
