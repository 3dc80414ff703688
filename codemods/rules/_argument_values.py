"""Values that Airflow 2 put up with, and for which Airflow 3 does not load the file."""

from collections.abc import Iterator

from codemods.facts.pipeline import Given, Keyed, Listed, options_of
from codemods.facts.syntax import Site
from codemods.findings import Finding, finding
from codemods.model.graph import DagNode
from codemods.model.project import Project
from codemods.rewrite.edits import Fit, Wrap
from codemods.rules._keywords import drop, editable

# What each means where it is left out, if that can be written.
_NEVER_NONE = {"default_args": "{}", "owner_links": "{}", "dag_display_name": ""}


def of_dag(project: Project, dag: DagNode) -> Iterator[Finding]:
    at = dag.fact.site
    for keyword, empty in _NEVER_NONE.items():
        given = dag.given(keyword)
        if given and None in options_of(given.value) and not dag.fact.foreign:
            yield _none(given, at, f"DAG no longer takes None for {keyword}.", empty)
    start = dag.default_args.entries.get("start_date")
    if start and isinstance(start.value, str) and project.target == "3.0":
        message = "Airflow 3.0 takes no string as the start_date in default_args. Give a datetime."
        yield finding(start.site_or(at), "breaks", message)


def _none(given: Given, at: Site, message: str, empty: str) -> Finding:
    if given.is_literal_none:
        return drop(given, at, message)
    if not (empty and (written := editable(given)) and written.value):
        return finding(given.site_or(at), "breaks", f"{message} Leave it out where it has no value.")
    opening, closing = ("(", ")") if written.value.kind == "choice" else ("", "")
    edit = Wrap(written.path, written.value.span, (opening,), (f"{closing} or {empty}",))
    return finding(written.site, "breaks", message, edit, Fit(written.path, written.holder))


def of_task(arguments: Keyed, at: Site) -> Iterator[Finding]:
    """For a task's own arguments, or its default_args."""
    given = arguments.entries.get("email")
    if given and isinstance(given.value, Listed) and given.value.is_set:
        message = "email no longer takes a set."
        if (written := editable(given)) and written.value:
            yield finding(
                written.site, "breaks", message, Wrap(written.path, written.value.span, ("sorted(",), (")",))
            )
        else:
            yield finding(given.site_or(at), "breaks", f"{message} Give a list.")
