"""Where and how a DAG's new Params are declared."""

import json
import keyword
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from codemods.core.edits import AddItem, Code, Edit, Fit, Transform, Use, call, listed, literal
from codemods.core.edits import Value as Json
from codemods.core.spans import Span
from codemods.facts.pipeline import Keyed, Listed, Made, Unknown, Value, is_known
from codemods.model.graph import DagNode, TaskNode, value_in
from codemods.model.project import Project

REQUIRED = "required"

_PARAM = Use("airflow.sdk.Param")
_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}


class Slot(NamedTuple):
    """A call that can take `params`, a `{...}` or `dict(...)` to add to, or another value of `params`."""

    how: Literal["argument", "entries", "keywords", "value"]
    path: str
    holder: Span
    keyword: str = ""
    value: Span | None = None
    opening: tuple[Edit, ...] = ()  # what it takes for a factory to pass the argument on


def slot_of(dag: DagNode) -> Slot | None:
    given = dag.given("params")
    if dag.fact.foreign or (given is None and dag.fact.arguments.open):
        return None
    if given is None:
        return Slot("argument", dag.fact.inlets[-1].path, dag.fact.inlets[-1].span, "params")
    written, value = given.written, given.value
    is_shared = written and written.outer_key and written.pinned
    if not written or is_shared or not (value is None or (isinstance(value, Keyed) and not value.open)):
        return None
    while written.outer:
        written = written.outer
    if written.value is None:
        is_empty = not (isinstance(value, Keyed) and value.entries)
        return Slot("argument", written.path, written.holder, written.keyword) if is_empty else None
    expr = written.value
    if expr.kind == "dict":
        return Slot("keywords" if expr.constant else "entries", written.path, written.holder, "", expr.span)
    is_simple = expr.kind in (("constant",) if value is None else ("name", "call"))
    return Slot("value", written.path, written.holder, "", expr.span) if is_simple else None


def slot_through_factory(project: Project, dag: DagNode) -> Slot | None:
    """For a DAG with no params, the call of the function that makes it."""
    factory, site = dag.fact.factory, dag.fact.site
    if not factory or slot_of(dag) != Slot("argument", site.path, site.span, "params"):
        return None
    definitions = project.files[site.path].definitions
    if "params" in definitions[factory.key].names or not {"params", "locals"}.isdisjoint(
        definitions[""].names
    ):
        return None
    opening = (
        AddItem(site.path, factory.signature, "params", ("None",)),
        AddItem(site.path, site.span, "params", ("params",)),
    )
    return Slot("argument", factory.call.path, factory.call.span, "params", opening=opening)


def as_json(value: Value) -> str | None:
    """The JSON of a known value, or of a Param's default."""

    def plain(each: Value) -> object:
        if isinstance(each, Listed) and not (each.open or each.is_set):
            return [plain(item) for item in each.items]
        if isinstance(each, Keyed) and not each.open:
            return {key: plain(given.value) for key, given in each.entries.items()}
        if each is None or isinstance(each, int | float) or (isinstance(each, str) and is_known(each)):
            return each
        raise ValueError

    if isinstance(value, Made) and value.dotted == _PARAM.dotted:
        value = value.arguments[0] if value.arguments else value.keywords.get("default", Unknown())
    try:
        return json.dumps(plain(value))
    except ValueError:
        return None


def declared(dag: DagNode, key: str) -> Iterator[tuple[str | None, bool]]:
    """The default of each declaration of a key (None if unknown), and whether it is the DAG's own.

    Every task counts, since the form would override a task's own value with the DAG's.
    """
    if key in dag.fact.function_params.entries:
        yield None, True
    tables: list[tuple[Value, TaskNode | None]] = [(dag.value("params"), None)]
    if "params" in dag.default_args.entries:
        tables.append((value_in(dag.default_args, "params"), None))
    for each in dag.tasks:
        # Its default_args may be its own or its group's.
        sources = (each.given("params"), each.defaults.entries.get("params"))
        tables += ((given.value, each) for given in sources if given)
        if "params" in each.fact.assigned or each.given("*"):  # the latter is `expand_kwargs`
            tables.append((Unknown(), each))
    for table, task in tables:
        is_open = table is not None and (not isinstance(table, Keyed) or table.open)
        if isinstance(table, Keyed) and key in table.entries:
            yield as_json(value_in(table, key)), task is None
        elif is_open:
            yield None, task is None


def type_of(default: str) -> str | None:
    return None if default == REQUIRED else _TYPES.get(type(json.loads(default)))


def declaring(slot: Slot, defaults: Mapping[str, tuple[str, bool]]) -> list[Edit]:
    """`defaults` gives each key's JSON or REQUIRED, and whether to declare its type."""
    params: dict[str, Code] = {}
    for key, (default, is_typed) in defaults.items():
        if default == REQUIRED:
            # Without the schema, the null of a blank form field would pass for a value.
            params[key] = call(_PARAM, ("schema=", literal({"not": {"type": "null"}})))
        else:
            params[key] = call(
                _PARAM, (Json(default),), *([("type=", literal(type_of(default)))] if is_typed else [])
            )
    if slot.value is None:
        code = ("{", *listed(*((literal(key), ": ", *param) for key, param in params.items())), "}")
        return [*slot.opening, AddItem(slot.path, slot.holder, slot.keyword, code)]
    are_names = all(key.isidentifier() and not keyword.iskeyword(key) for key in params)
    adds = slot.how == "entries" or (slot.how == "keywords" and are_names)
    name = f"codemods.rules.params.transformer:{'Add' if adds else 'Merge'}"
    declared = Transform(slot.path, slot.value, name, tuple(params.items()))
    return [declared] if adds else [declared, Fit(slot.path, slot.holder)]
