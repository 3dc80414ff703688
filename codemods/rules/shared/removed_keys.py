"""The context keys that Airflow 3 dropped, and the code that gives each one's value."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from codemods.airflow.context_keys import REMOVED_KEYS
from codemods.core.edits import (
    AddItem,
    AddLines,
    Code,
    DropItem,
    Edit,
    NameItem,
    Replace,
    Use,
    listed,
    literal,
)
from codemods.core.spans import Site, Symbol
from codemods.facts.syntax import Definition, Parameter
from codemods.model.project import Project
from codemods.model.usage import Users
from codemods.rules.shared.reach import Looseness, Read, bracketed
from codemods.rules.shared.ticks import step_of
from codemods.rules.shared.timing import keeps_intervals, kinds_of

ADVICE = {
    "prev_execution_date_success": (
        "Use prev_data_interval_start_success, which is the same only if that run was scheduled."
    ),
    "triggering_dataset_events": "Use triggering_asset_events, whose keys are Asset objects, not URIs.",
    "conf": "Read it in Python with `from airflow.configuration import conf`, which a test has to patch.",
    "test_mode": "Tell a test by an environment variable or a Param of your own.",
    "expanded_ti_count": "Count the list that the task is mapped over, and pass that in.",
    "execution_date": "Use logical_date.",
    **dict.fromkeys(("yesterday_ds", "yesterday_ds_nodash"), "Use macros.ds_add(ds, -1)."),
    **dict.fromkeys(("tomorrow_ds", "tomorrow_ds_nodash"), "Use macros.ds_add(ds, 1)."),
    **dict.fromkeys(
        ("next_ds", "next_ds_nodash", "next_execution_date"),
        "It was data_interval_end in a scheduled run, and the logical date in a manual one.",
    ),
    **dict.fromkeys(
        ("prev_ds", "prev_ds_nodash", "prev_execution_date"),
        "It was the schedule's previous tick, or the logical date in a manual run: "
        "work it out from data_interval_start.",
    ),
}


class Replacement(NamedTuple):
    keys: tuple[str, ...]  # that it reads
    build: Callable[[Read, str], Code]  # given the quote to use
    looseness: Looseness = "operand"

    def tight(self, read: Read, quote: str) -> Code:
        return bracketed(self.build(read, quote), self.looseness)


_LOGICAL_DATE = Replacement(("logical_date",), lambda read, quote: read("logical_date"))


def replacement(
    project: Project, key: str, users: Users, in_template: bool, may_be_triggered: bool = True
) -> Replacement | None:
    """An expression with exactly the removed key's value."""
    if key == "execution_date":
        return _LOGICAL_DATE
    if key == "conf" and not in_template and not _is_given_by_a_test(project, key):
        return Replacement((), lambda read, quote: (Use("airflow.configuration.conf"),))
    if key.startswith(("yesterday_", "tomorrow_")):
        return _shifted_day(key, in_template)
    if key.startswith(("next_", "prev_ds")) or key == "prev_execution_date":
        date = _neighbouring_date(project, key, users, may_be_triggered)
        return _as_day(date, key, in_template) if date and not key.endswith("execution_date") else date
    return None


def _is_given_by_a_test(project: Project, key: str) -> bool:
    """Code that no longer reads the context would ignore what the test passes."""
    return any(
        key in each.keys and not each.renders for file in project.files.values() for each in file.supplies
    )


def _shifted_day(key: str, in_template: bool) -> Replacement:
    is_earlier = key.startswith("yesterday_")
    if in_template and not key.endswith("_nodash"):
        return Replacement(("ds",), lambda read, quote: (f"macros.ds_add(ds, {-1 if is_earlier else 1})",))
    shift = f".{'subtract' if is_earlier else 'add'}(days=1)"
    date = Replacement(("logical_date",), lambda read, quote: (*read("logical_date"), shift))
    return _as_day(date, key, in_template)


def _as_day(date: Replacement, key: str, in_template: bool) -> Replacement:
    has_dashes = not key.endswith("_nodash")
    name = "ds" if has_dashes else "ds_nodash"
    if date is _LOGICAL_DATE and in_template:
        return Replacement((name,), lambda read, quote: read(name))
    if in_template:
        return Replacement(
            date.keys, lambda read, quote: (*date.tight(read, quote), f" | {name}"), "comparison"
        )
    pattern = "%Y-%m-%d" if has_dashes else "%Y%m%d"
    return Replacement(
        date.keys, lambda read, quote: (*date.tight(read, quote), ".strftime(", literal(pattern, quote), ")")
    )


def _neighbouring_date(
    project: Project, key: str, users: Users, may_be_triggered: bool
) -> Replacement | None:
    """In a triggered run, the previous and the next date were both the run's own."""
    if not (users.dags and users.complete):
        return None
    scheduled = [dag for dag in users.dags if kinds_of(project, dag) != {"none"}]
    if not scheduled:
        return _LOGICAL_DATE
    if not all(keeps_intervals(project, dag) for dag in scheduled):
        return None
    if key.startswith("next_"):
        tick = Replacement(("data_interval_end",), lambda read, quote: read("data_interval_end"))
    elif len(steps := {step_of(project, dag) for dag in scheduled}) == 1 and (step := steps.pop()):
        tick = Replacement(
            ("logical_date",), lambda read, quote: (*read("logical_date"), f".subtract({step})")
        )
    else:
        return None
    if not may_be_triggered:
        return tick

    def build(read: Read, quote: str) -> Code:
        kinds = listed((literal("scheduled", quote),), (literal("backfill", quote),))
        is_scheduled = (*read("dag_run"), ".run_type in (", *kinds, ")")
        return (*tick.build(read, quote), " if ", *is_scheduled, " else ", *read("logical_date"))

    return Replacement(tuple(dict.fromkeys((*tick.keys, "dag_run", "logical_date"))), build, "conditional")


def can_edit_signature(project: Project, path: str, function: Definition) -> bool:
    """Not if other code passes its arguments, or if `locals()` may read them by name."""
    uses_locals = "locals" in project.files[path].definitions[""].names
    return not uses_locals and project.context.is_only_injected(Symbol(path, function.key))


def parameter_edits(project: Project, path: str, function: Definition) -> dict[str, list[Edit]]:
    """For each parameter that Airflow 2 filled and Airflow 3 will not, the edits that give it its value."""
    if not function.signature or not can_edit_signature(project, path, function):
        return {}
    symbol = Symbol(path, function.key)
    roles = {each.name: project.context.role(symbol, each.name) for each in function.parameters}
    filled = {name: role for name, role in roles.items() if role and role.key == name and role.is_certain}
    removed = [each for each in function.parameters if each.name in REMOVED_KEYS]
    at_hand = {each.name for each in function.parameters if each.name in filled and not each.rebound}
    # A new parameter would take its key out of `**context`, where other code may look for it.
    unpacked = [each for each in function.parameters if each.kind == "**" and not each.name.startswith("_")]
    if any(each.rebound for each in unpacked):
        return {}
    rest = unpacked[0].name if unpacked else None
    taken = set(roles) if rest else _names_within(project, path, function)

    def read(key: str) -> Code:
        return (rest, "[", literal(key), "]") if rest and key not in at_hand else (key,)

    found: dict[str, list[Edit]] = {}
    for parameter in (each for each in removed if each.name in filled and filled[each.name].is_injected):
        index = function.parameters.index(parameter)
        edits: list[Edit] = [DropItem(path, function.signature, index, parameter.annotation)]
        if parameter.rebound and _is_one_liner(function):
            continue
        if parameter.uses:
            new = replacement(project, parameter.name, project.usage.of_code(symbol), in_template=False)
            if not new or (not new.keys and project.is_isolated(path, function.key)):
                continue
            missing = [key for key in new.keys if key not in at_hand]
            if not (taken | filled[parameter.name].hidden).isdisjoint(missing):
                continue
            if not rest and missing == ["logical_date"] and len(removed) == 1:
                edits = [NameItem(path, function.signature, index, "logical_date")]
            elif not rest:
                edits += (AddItem(path, function.signature, key, ("None",)) for key in missing)
            edits += _substitute(path, function, parameter, new.build(read, ""))
        found[parameter.name] = edits
    return found


def _names_within(project: Project, path: str, function: Definition) -> set[str]:
    """The names that a function, or one nested in it or around it, binds or reads."""
    scopes = (
        each for each in project.files[path].definitions.values() if each.kind in ("function", "lambda")
    )
    related = [each for each in scopes if function.span.holds(each.span) or each.span.holds(function.span)]
    mentioned = {mention.lstrip("@").rpartition(".")[2] for each in related for mention in each.mentions}
    return mentioned.union(*(each.names for each in related))


def _is_one_liner(function: Definition) -> bool:
    """Whether its body starts on the line of its signature, so that no line can go before it."""
    return bool(function.body and function.signature and function.body.line == function.signature.end_line)


def _substitute(path: str, function: Definition, parameter: Parameter, code: Code) -> list[Edit]:
    is_name = len(code) == 1
    if function.body and (parameter.rebound or not (is_name or _is_one_liner(function))):
        return [AddLines(path, function.body, ((f"{parameter.name} = ", *code),))]
    return [Replace(path, use, code if is_name else ("(", *code, ")")) for use in parameter.uses]


def unparsed_templates(project: Project) -> Iterator[tuple[Site, Users, set[str]]]:
    """Each template that Jinja cannot parse, with the context keys that its tags mention."""
    for path, file in project.files.items():
        for template in file.templates:
            if template.unparsed and not file.is_test:
                site = Site(path, template.span)
                yield site, project.usage.of_template(site, template.scope), set(template.unparsed)
