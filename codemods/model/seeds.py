"""What Airflow itself gives to a function's parameters."""

from collections.abc import Iterator

from codemods.airflow.context_keys import AIRFLOW2_KEYS
from codemods.facts.pipeline import Callee, Keyed, Listed, Value
from codemods.facts.syntax import Definition, Parameter
from codemods.model.graph import TaskNode
from codemods.model.things import CONTEXT, UNKNOWN, Thing, of_key

_OBJECTS_BY_NAME = {"dag_run": "dag_run", "dagrun": "dag_run", "ti": "ti", "task_instance": "task_instance"}


def from_task(task: TaskNode, definition: Definition, parameter: Parameter) -> Iterator[Thing]:
    """For the task's own function."""
    function = task.fact.function
    assert function
    arguments, keywords = (_given(task, name) for name in ("op_args", "op_kwargs"))
    supplied = keywords.entries if isinstance(keywords, Keyed) else {}
    items = arguments.items if isinstance(arguments, Listed) else ()
    if function.partial or any(
        each is not None and getattr(each, "open", True) for each in (arguments, keywords)
    ):
        yield UNKNOWN
    position = definition.parameters.index(parameter) - function.bound
    if parameter.kind == "**":
        yield CONTEXT._replace(hidden=frozenset(supplied), is_injected=True)
    elif parameter.kind != "keyword" and position < len(items):
        yield _traced(items[position] if position >= 0 else None)
    elif parameter.name in supplied:
        yield _traced(supplied[parameter.name].value)
    else:
        is_key = parameter.name in AIRFLOW2_KEYS
        yield (
            of_key(parameter.name)._replace(hidden=frozenset(supplied), is_injected=True)
            if is_key
            else UNKNOWN
        )


def _traced(value: Value) -> Thing:
    return Thing("function", "", value.symbol) if isinstance(value, Callee) else UNKNOWN


def _given(task: TaskNode, keyword: str) -> Value:
    """Unknown default_args and keywords hardly ever hold a function's arguments."""
    if task.fact.arguments.open or task.defaults.open:
        return given.value if (given := task.given(keyword)) else None
    return task.value(keyword)


def takes_the_context(callback: Definition, parameter: Parameter) -> bool:
    """A callback is given one positional argument. Any other has a default or comes from a `partial`."""
    positional = [each for each in callback.parameters if each.kind == "positional" and each.name != "self"]
    if len(positional) > 1 and not all(each.default for each in positional[1:]):
        return parameter.name == "context"
    return parameter in positional[:1]


def by_convention(parameter: Parameter, is_called: bool) -> set[Thing]:
    """The last resort, for callers that are out of sight: Airflow's own names for what it passes."""
    name = parameter.name
    if name == "context" and not is_called:
        return {CONTEXT}
    if name in _OBJECTS_BY_NAME:
        return {of_key(_OBJECTS_BY_NAME[name])._replace(is_guess=True), UNKNOWN}
    is_likely = "context" in name or name == "ctx" or (name.endswith("kwargs") and not is_called)
    return {CONTEXT._replace(is_guess=True), UNKNOWN} if is_likely else {UNKNOWN}
