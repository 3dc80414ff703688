"""The context keys that Airflow 3 dropped, and the code that gives each one's value."""

from collections.abc import Callable
from typing import NamedTuple

from codemods.facts.runtime import REMOVED_KEYS
from codemods.facts.syntax import Definition, Parameter
from codemods.model.context import Reading
from codemods.model.graph import DagNode
from codemods.model.project import Project
from codemods.model.usage import Users
from codemods.rewrite.edits import (
    AddItem,
    AddLines,
    Code,
    DropItem,
    Edit,
    NameItem,
    Quote,
    Replace,
    Use,
    literal,
)
from codemods.rules._timing import keeps_intervals, kinds_of

Read = Callable[[str], Code]  # the code that reads a surviving key

ADVICE = {
    "prev_execution_date_success": "Use prev_data_interval_start_success, which is the same only if that run was scheduled.",
    "triggering_dataset_events": "Use triggering_asset_events, whose keys are Asset objects, not URI strings.",
    "conf": "Read the setting in Python, with `from airflow.configuration import conf`.",
    "test_mode": "It has no replacement.",
    "expanded_ti_count": "It has no replacement.",
    "execution_date": "Use logical_date.",
    **dict.fromkeys(("yesterday_ds", "yesterday_ds_nodash"), "Use macros.ds_add(ds, -1)."),
    **dict.fromkeys(("tomorrow_ds", "tomorrow_ds_nodash"), "Use macros.ds_add(ds, 1)."),
    **dict.fromkeys(
        ("next_ds", "next_ds_nodash", "next_execution_date"),
        "It was data_interval_end in a scheduled run, and the logical date in a manual one.",
    ),
    **dict.fromkeys(
        ("prev_ds", "prev_ds_nodash", "prev_execution_date"),
        "It was the schedule's previous tick, or the logical date in a manual run: work it out from data_interval_start.",
    ),
}


class Replacement(NamedTuple):
    keys: tuple[str, ...]  # that it reads
    build: Callable[[Read, str], Code]  # given the quote to use


def replacement(project: Project, key: str, users: Users, in_template: bool) -> Replacement | None:
    """An expression with exactly the removed key's value, which binds as tightly as a name."""
    pattern = "%Y%m%d" if key.endswith("_nodash") else "%Y-%m-%d"
    if key == "execution_date":
        return Replacement(("logical_date",), lambda read, quote: read("logical_date"))
    if key == "conf" and not in_template:
        return Replacement((), lambda read, quote: (Use("airflow.configuration.conf"),))
    if key.startswith(("yesterday_", "tomorrow_")):
        days = -1 if key.startswith("yesterday_") else 1
        if in_template:
            undash: Callable[[str], Code] = lambda q: (
                (f".replace({q}-{q}, {q}{q})",) if key.endswith("_nodash") else ()
            )  # noqa: E731
            return Replacement(("ds",), lambda read, quote: (f"macros.ds_add(ds, {days})", *undash(quote)))
        shift = f".{'add' if days > 0 else 'subtract'}(days=1).strftime("
        return Replacement(
            ("logical_date",),
            lambda read, quote: (*read("logical_date"), shift, literal(pattern, quote), ")"),
        )
    if key.startswith(("next_", "prev_ds")) or key == "prev_execution_date":
        date = _neighbouring_date(project, key, users)
        if date is None or key.endswith("execution_date"):
            return date
        if in_template:
            return Replacement(
                date.keys, lambda read, quote: ("(", *date.build(read, quote), f" | {key[5:]})")
            )
        return Replacement(
            date.keys,
            lambda read, quote: (*date.build(read, quote), ".strftime(", literal(pattern, quote), ")"),
        )
    return None


def _neighbouring_date(project: Project, key: str, users: Users) -> Replacement | None:
    """In a triggered run, the previous and the next date were both the run's own."""

    def has_intervals(dag: DagNode) -> bool:
        return keeps_intervals(project, dag) is True

    if not (users.dags and users.complete):
        return None
    if all(kinds_of(project, dag) == {"none"} for dag in users.dags):
        return Replacement(("logical_date",), lambda read, quote: read("logical_date"))
    if not key.startswith("next_") or not all(map(has_intervals, users.dags)):
        return None

    def build(read: Read, quote: str) -> Code:
        kinds = ("(", literal("scheduled", quote), ", ", literal("backfill", quote), ")")
        return (
            "(",
            *read("data_interval_end"),
            " if ",
            *read("dag_run"),
            ".run_type in ",
            *kinds,
            " else ",
            *read("logical_date"),
            ")",
        )

    return Replacement(("data_interval_end", "dag_run", "logical_date"), build)


def reader(project: Project, reading: Reading, keys: tuple[str, ...]) -> Read | None:
    """How to read other keys of the context at the place of `reading`, if they are all within reach."""
    access = reading.access
    if reading.template:
        return (lambda key: (key,)) if set(keys).isdisjoint(reading.template.assigned) else None
    symbol = f"{reading.path}:{access.owner}"
    function = project.symbols.definition(symbol)
    parameters = function.parameters if function and access.origin == "parameter" else ()
    roles = {each.name: project.context.role(symbol, each.name) for each in parameters if not each.rebound}
    own = {role.key: name for name, role in roles.items() if role.certainty == "yes"}
    context: Code | None = (own[""],) if "" in own else None
    shadowed = roles[own[""]].shadowed if "" in own else frozenset()
    if reading.key_step:
        index = access.steps.index(reading.key_step)
        context, shadowed = (
            (Quote(access.steps[index - 1].span if index else access.span),),
            reading.root.shadowed,
        )
    if not all(key in own or (context and key not in shadowed) for key in keys):
        return None
    return lambda key: (own[key],) if key in own else (*(context or ()), "[", literal(key, access.quote), "]")


def parameter_edits(project: Project, path: str, function: Definition) -> dict[str, list[Edit]]:
    """For each parameter that Airflow 2 filled and Airflow 3 will not, the edits that give it its value."""
    symbol, context = f"{path}:{function.key}", project.context
    roles = {each.name: context.role(symbol, each.name) for each in function.parameters}
    if not function.signature or not context.is_only_injected(symbol):
        return {}
    nested = [
        each
        for each in project.files[path].definitions.values()
        if function.span.holds(each.span) and each.kind != "variable"
    ]
    taken = {
        name
        for each in nested
        for name in (*each.names, *(m.lstrip("@").rpartition(".")[2] for m in each.mentions))
    }
    present = {name for name, role in roles.items() if role.key == name and role.certainty == "yes"}
    # A new parameter would take its key out of `**context`, where other code may look for it.
    rest = next((each.name for each in function.parameters if each.kind == "**" and not each.rebound), None)
    found: dict[str, list[Edit]] = {}
    for index, parameter in enumerate(function.parameters):
        name, role = parameter.name, roles[parameter.name]
        if name not in REMOVED_KEYS or (role.key, role.certainty, role.injected) != (name, "yes", True):
            continue
        new = replacement(project, name, project.usage.of_code(symbol), in_template=False)
        is_used = bool(parameter.uses)
        edits: list[Edit] = [DropItem(path, function.signature, index, parameter.annotation)]
        if not is_used:
            found[name] = edits
            continue
        missing = [key for key in new.keys if key not in present] if new else []
        if not new or not role.shadowed.isdisjoint(missing) or (not rest and not taken.isdisjoint(missing)):
            continue
        if not new.keys and project.is_isolated(path, function.key):
            continue
        code = new.build(
            lambda key: (key,) if key in present or not rest else (rest, "[", literal(key), "]"), ""
        )
        is_alone = sum(each.name in REMOVED_KEYS for each in function.parameters) == 1
        if missing == ["logical_date"] and not rest and is_alone:
            edits = [NameItem(path, function.signature, index, "logical_date")]
        elif not rest:
            edits += (AddItem(path, function.signature, key, ("None",)) for key in missing)
        found[name] = edits + _substitute(path, function, parameter, code)
    return {name: edits for name, edits in found.items() if edits}


def _substitute(path: str, function: Definition, parameter: Parameter, code: Code) -> list[Edit]:
    if function.body and (parameter.rebound or len(code) > 1):
        return [AddLines(path, function.body, ((f"{parameter.name} = ", *code),))]
    return [Replace(path, use, code) for use in parameter.uses]
