"""Pulls that name their tasks, and still give something else on Airflow 3."""

from collections.abc import Iterator

from msgspec.structs import replace

from codemods.core.edits import Code, DropItem, Edit, Quote, Replace, literal
from codemods.core.edits import call as call_of
from codemods.core.findings import Finding
from codemods.facts.flows import IN_LIST, SIFTER
from codemods.facts.syntax import Expr
from codemods.model.graph import DagNode, TaskNode
from codemods.model.project import Project
from codemods.model.things import NO_TEXT
from codemods.rules.shared.era import is_airflow2, statement_of
from codemods.rules.shared.helpers import ANY, Helper, provide
from codemods.rules.xcom.calls import RESULT, XComCall, is_none
from codemods.rules.xcom.pushers import Pushers

_AS_AN_ARGUMENT = "Pass the task's output as an argument instead."
_PUSHED_NONE = "A None that a task pushed on purpose is now left out too."
_WITHOUT_GAPS = Helper(
    SIFTER,
    {"pulled": (ANY,)},
    (
        (1, ('"""Airflow 3 gives None for each task that has no value."""',)),
        (1, ("return [each for each in pulled if each is not None]",)),
    ),
    turn=5,
)


def find(project: Project, pull: XComCall, ids: Expr, key: str | None, pushers: Pushers) -> Iterator[Finding]:
    indexes = pull.get("map_indexes")
    if ids.kind == "list" or _is_collection(project, pull, ids):
        yield from _from_several(project, pull, ids, key, pushers)
    elif key == "trigger_logical_date_iso":
        message = "TriggerDagRunOperator no longer pushes trigger_logical_date_iso, so this is None."
        yield pull.finding("changes", f"{message} Give it a logical_date, and use that.")
    elif not indexes or is_none(indexes):
        sources = named_by(project, pull, ids)
        if any(task.is_expanded for task in sources) or (indexes and not sources):
            yield _from_mapped(project, pull, ids, sources, key)
        elif key == RESULT and any(task.is_branch or task.is_short_circuit for task in sources):
            message = "A task that skips others no longer stores its return value, so this is None."
            yield pull.finding("changes", f'{message} Pull key="skipmixin_key", or push the value yourself.')
        elif not indexes:
            yield from one_value(pull, sources)


def _is_collection(project: Project, pull: XComCall, ids: Expr) -> bool:
    things = project.types.at(pull.typed.path, ids.span)
    return _is_of_the_graph(ids) or any(each == NO_TEXT or each.around[:1] == (IN_LIST,) for each in things)


def _is_of_the_graph(ids: Expr) -> bool:
    return ids.kind == "name" and str(ids.constant).endswith("stream_task_ids")


def _dags_asked(project: Project, pull: XComCall) -> list[DagNode] | None:
    """None if it may be any."""
    other = pull.get("dag_id", 1)
    if other and not is_none(other):
        dag_id = pull.text(project, other)
        return project.dags_by_id.get(dag_id, []) if dag_id else None
    return list(pull.users.dags) if pull.users.complete and pull.users.dags else None


def named_by(project: Project, pull: XComCall, expr: Expr) -> list[TaskNode]:
    """The tasks that an id may name: as a string, or as the `task_id` of a variable."""
    dags, typed = _dags_asked(project, pull), pull.typed
    variable, _, attribute = str(expr.constant).partition(".")
    if expr.kind == "name" and attribute == "task_id" and not typed.template:
        file, scope = project.files[typed.path], typed.use.scope
        while scope and variable not in file.definitions[scope].names:
            scope = file.definitions[scope].parent
        of_file = project.tasks_by_file.get(file.path, [])
        tasks = of_file if dags is None else [task for dag in dags for task in dag.tasks]
        held = (task for task in tasks if task.fact.site.path == file.path)
        return [
            each
            for each in held
            if (each.fact.placement.scope, each.fact.placement.variable) == (scope, variable)
        ]
    task_id = pull.text(project, expr) or ""
    return [task for task in project.tasks_by_id.get(task_id, ()) if dags is None or task.dag in dags]


def _from_several(
    project: Project, pull: XComCall, ids: Expr, key: str | None, pushers: Pushers
) -> Iterator[Finding]:
    # Unpacking failed on a gap, so it differs only where it did not work.
    if pull.typed.position.setting.ending in ("filtered", "unpacked"):
        return
    sources = [named_by(project, pull, part.value) for part in ids.parts]
    tasks = [task for each in sources for task in each]
    if len(sources) == 1 and not (
        key == RESULT and any(_may_return_nothing(project, each) for each in tasks)
    ):
        return
    pullers = pull.users.tasks if pull.users.complete and not pull.users.callback_tasks else []
    is_waited_for = pullers and all(each.trigger_rule == "all_success" for each in pullers)
    is_waited_for = is_waited_for and all(each.surely_follows(task) for each in pullers for task in tasks)
    if (
        key == RESULT
        and sources
        and all(sources)
        and is_waited_for
        and all(map(pushers.surely_returns, tasks))
    ):
        return
    message = "A pull from several tasks now holds None for each that has no value, where it left it out."
    things = project.types.at(pull.typed.path, ids.span)
    is_plain = all(each == NO_TEXT or each.around[:1] == (IN_LIST,) for each in things) or _is_of_the_graph(
        ids
    )
    is_plain = is_plain and not (pull.get("map_indexes") or _looks_back(pull))
    yield _filtering(project, pull, message, "Filter those out.", key, [] if is_plain else None)


def _may_return_nothing(project: Project, task: TaskNode) -> bool:
    function = task.fact.function
    results = project.types.returned_by(function.symbol) if function else None
    return results is not None and (not results or any(each.name == "none" for each in results))


def _from_mapped(
    project: Project, pull: XComCall, ids: Expr, sources: list[TaskNode], key: str | None
) -> Finding:
    typed, call, default = pull.typed, pull.call, pull.get("default")
    if pull.get("map_indexes"):
        message = "map_indexes=None now pulls as from a task that is not mapped, where it pulled every index."
    else:
        message = "A pull from a mapped task that ran once now gives the bare value, not a sequence of one."
        message += " With no value it gives None, not its default." * _has_default(pull)
    dropped = [index for keyword in ("default", "map_indexes") if (index := call.index(keyword)) is not None]
    is_mapped = sources and all(task.is_expanded for task in sources)
    if not is_mapped or _looks_back(pull) or (dropped and typed.position.is_in_string):
        return pull.finding("changes", f"{message} {_AS_AN_ARGUMENT}")
    edits: list[Edit] = [Replace(typed.path, ids.span, ("[", Quote(ids.span, "items"), "]"))]
    edits += (DropItem(typed.path, call.span, index, call.arguments[index].value.span) for index in dropped)
    otherwise: Code = (" or ", "none" if typed.template else "None")
    if default and not is_none(default):
        is_loose = default.kind in ("loose", "choice", "lambda")
        otherwise = (" or ", *(("(", Quote(default.span), ")") if is_loose else (Quote(default.span),)))
        otherwise = () if default.kind == "list" and not default.parts else otherwise
    return _filtering(project, pull, message, _AS_AN_ARGUMENT, key, edits, otherwise)


def _filtering(
    project: Project,
    pull: XComCall,
    message: str,
    advice: str,
    key: str | None,
    edits: list[Edit] | None,
    otherwise: Code = (),
) -> Finding:
    """Code for Airflow 3 may count on the gaps, so only Airflow 2's is rewritten."""
    typed, dags = pull.typed, pull.users.possible_dags
    setting = typed.position.setting
    if edits is None or pull.on_operator or not (setting.editable and dags and typed.is_proven):
        return pull.finding("changes", f"{message} {advice}")
    if not all(is_airflow2(project, dag, "xcom") for dag in dags):
        return pull.finding("changes", f"{message} {advice}")
    values, room = Quote(pull.call.span, "items"), project.files[typed.path].flows.room
    if typed.template:
        code: Code = (values, " | reject(", literal("none", setting.quote), ") | list", *otherwise)
    elif room:
        name, definition = provide(project, typed.path, room, _WITHOUT_GAPS)
        code, edits = (*call_of(name, (values,)), *otherwise), [*definition, *edits]
    else:
        return pull.finding("changes", f"{message} {advice}")
    if (otherwise or typed.template) and setting.takes != "conditional":
        code = ("(", *code, ")")
    whole = Replace(typed.path, pull.call.span, code, breakable=not typed.position.is_in_string)
    made = pull.finding("changes", message, *edits, whole)
    differs = f"{_PUSHED_NONE * (key != RESULT)} {made.differs}".strip()
    return replace(made, differs=differs, evidence=statement_of(dags[0]), turn=-1)


def one_value(pull: XComCall, sources: list[TaskNode]) -> Iterator[Finding]:
    """Only a pull that names a map index still gives the default, or the latest of the earlier values."""
    if _looks_back(pull):
        message = "With include_prior_dates, xcom_pull now returns every earlier value, not the latest."
    elif _has_default(pull):
        message = "xcom_pull now returns None, not its default, when there is no value."
    else:
        return
    is_plain = sources and not any(task.is_expanded for task in sources)
    edits = pull.adding({"map_indexes": ("-1",)}) if is_plain else []
    yield pull.finding(
        "changes", message + " Add map_indexes=-1 if the task is not mapped." * (not edits), *edits
    )


def needs_an_index(pull: XComCall) -> bool:
    return (_has_default(pull) or _looks_back(pull)) and not pull.get("map_indexes")


def _looks_back(pull: XComCall) -> bool:
    given = pull.get("include_prior_dates", 3)
    return given is not None and (given.kind != "constant" or bool(given.constant))


def _has_default(pull: XComCall) -> bool:
    default = pull.get("default")
    return default is not None and not is_none(default)
