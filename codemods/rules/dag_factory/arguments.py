"""The operators and arguments of a DAG in YAML."""

from collections.abc import Iterator

from codemods.airflow import successors
from codemods.airflow.moves import canonical, lookup, removed_arguments
from codemods.core.edits import Amend, Code, Quote
from codemods.core.findings import Finding
from codemods.core.spans import Site, Span
from codemods.facts.deployment import Argument, Described
from codemods.model.project import Project
from codemods.rules.shared.deployment import airflow3, report, swap

_OF_DAGS = {"concurrency": "max_active_tasks", "default_view": "", "orientation": ""}
_OF_TASKS = {"task_concurrency": "max_active_tis_per_dag", "provide_context": ""}
_TRIGGER_RULES = {"dummy": "always", "none_failed_or_skipped": "none_failed_min_one_success"}
_IN_SECONDS = ("dagrun_timeout_sec", "retry_delay_sec", "execution_timeout_secs", "execution_delta_secs")
_SLAS = ("sla", "sla_secs", "sla_miss_callback", "sla_miss_callback_name")
_EACH_RUN = "max_active_tasks now limits each run, not the whole DAG."


def typed(path: str, argument: Argument, name: str, dotted: str, keyword: str, *more: str) -> list[Amend]:
    """Rename an argument, and hand its value to a class. Empty unless it is a scalar on a line of its own."""
    key, value = argument.key, argument.span
    if not argument.lines or key.line != value.end_line:
        return []
    indent = "\n" + " " * (key.column + 2)
    code: Code = (
        f"{name}:{indent}__type__: {dotted}{indent}{keyword}: ",
        Quote(value),
        *(indent + each for each in more),
    )
    return [Amend(path, key.through(value), code, sets=(name, keyword))]


def value_text(argument: Argument) -> Span | None:
    """Where its value is written, within any quotes."""
    span, size = argument.span, len(argument.value or "")
    spare = span.end_column - span.column - size
    is_plain = span.line == span.end_line and spare in (0, 2)
    return (
        Span(span.line, span.column + spare // 2, span.line, span.end_column - spare // 2)
        if is_plain
        else None
    )


def find(project: Project, path: str, dag: Described) -> Iterator[Finding]:
    yield from _renamed(project, path, dag, _OF_DAGS)
    for holder in filter(None, (dag.defaults, *dag.tasks)):
        yield from _renamed(project, path, holder, _OF_TASKS)
        yield from _values(project, path, holder)


def _renamed(project: Project, path: str, holder: Described, names: dict[str, str]) -> Iterator[Finding]:
    for old, given in holder.arguments.items():
        site, new = Site(path, given.key), names.get(old)
        if old in _IN_SECONDS:
            new = old.rpartition("_")[0]
            edits = typed(path, given, new, "datetime.timedelta", "seconds") * (new not in holder.arguments)
            yield report(
                project, site, "breaks", f"dag-factory 1 takes {new} as a timedelta, not {old}.", *edits
            )
        elif old in _SLAS:
            yield report(
                project, site, "changes", f"SLAs are gone, so {old} does nothing. Use a deadline alert."
            )
        elif new:
            is_alone = (
                old != "concurrency" or getattr(holder.arguments.get("max_active_runs"), "value", "") == "1"
            )
            edits = [swap(path, given.key, new)] * (new not in holder.arguments)
            yield report(
                project, site, "changes", f"{old} is now {new}.", *edits, differs=_EACH_RUN * (not is_alone)
            )
        elif new == "":
            edits = [swap(path, given.lines)] if given.lines and len(holder.arguments) > 1 else []
            yield report(
                project,
                site,
                "breaks" if "operator" in holder.arguments else "modernize",
                f"{old} is gone.",
                *edits,
            )


def _values(project: Project, path: str, task: Described) -> Iterator[Finding]:
    for keyword in ("operator", "decorator", "trigger_rule"):
        if not ((given := task.arguments.get(keyword)) and (old := given.value)):
            continue
        move, span = lookup(old, airflow3(project)), value_text(given)
        new = (move and move.new and move.new + old.removeprefix(move.old)) or _TRIGGER_RULES.get(old)
        site, is_gone = Site(path, given.span), not move or move.status == "fails"
        if new:
            edits = [swap(path, span, new)] if span else []
            yield report(project, site, "breaks" if is_gone else "modernize", f"{old} is now {new}.", *edits)
        elif move and is_gone:
            way_out = (
                f"Its successor {move.hint} is no drop-in." if move.hint else successors.way_out(move.old)
            )
            yield report(project, site, "breaks", f"{old} does not exist on Airflow 3. {way_out}")
        for name in sorted({*removed_arguments(canonical(old))} & task.arguments.keys() - _OF_TASKS.keys()):
            message = f"{old.rpartition('.')[2]} no longer takes {name}."
            yield report(project, Site(path, task.arguments[name].key), "breaks", message)
