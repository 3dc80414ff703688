"""The questions to the database that a task can put to Airflow 3 instead, and the edits that put them."""

from collections.abc import Callable

from codemods.airflow.objects import DAG, DAG_RUN
from codemods.core.edits import Code, Edit, Quote, Replace, Use, call, literal
from codemods.facts.flows import COUNTED, IN_LIST, LENGTH, WALKED
from codemods.facts.syntax import Expr
from codemods.model.project import Project
from codemods.model.things import Thing
from codemods.model.uses import Typed
from codemods.rules.shared.expressions import TI, replacing
from codemods.rules.shared.helpers import ANY, Helper, provide
from codemods.rules.shared.reach import at_hand, from_current
from codemods.rules.shared.ways_out import Need, is_served

_OPTIONAL = (ANY, " = None")
_TASKS = Helper(
    "tasks_of_run",
    {"ti": (ANY,), "state": _OPTIONAL, "task_id": _OPTIONAL},
    (
        (1, ('"""Each task of this run, with the little that Airflow 3 tells of it."""',)),
        (1, ("states = ti.get_task_states(dag_id=ti.dag_id, run_ids=[ti.run_id])",)),
        (1, ("wanted = [state] if isinstance(state, str) else state",)),
        (
            1,
            (
                "page = (ti.log_url or ",
                literal(""),
                ").partition(",
                literal("/tasks/"),
                ")[0] + ",
                literal("/tasks/"),
            ),
        ),
        (1, ("tasks = []",)),
        (1, ("for key, found in states[ti.run_id].items():",)),
        (2, ("# A mapped task is listed once for each index.",)),
        (2, ("name = key if ti.task.dag.has_task(key) else key.rpartition(", literal("_"), ")[0]")),
        (2, ("if (not wanted or found in wanted) and task_id in (None, key):",)),
        (3, ("each = ", Use("types.SimpleNamespace"), "(task_id=name, state=found, log_url=page + name)")),
        (3, ("each.dag_id, each.run_id = ti.dag_id, ti.run_id",)),
        (3, ("tasks.append(each)",)),
        (1, ("return tasks",)),
    ),
    turn=3,
)
_TOLD = {"task_id", "state", "current_state", "log_url", "dag_id", "run_id"}
_Writer = Callable[[Project, Typed, Code], list[Edit]]


def query_for(project: Project, typed: Typed, owner: str) -> list[Edit]:
    """`owner` is the kind that has lost the method."""
    need, writer = _WRITERS.get((owner, typed.use.name), ("rows", None))
    position, given = typed.position, typed.use.call
    if (
        not (writer and given and typed.is_proven and position.setting.editable)
        or given.unpacks
        or typed.template
    ):
        return []
    # Code that nothing is seen to run may be a DAG's callback, which is served least.
    places = project.places.of(position.function) or frozenset({"DAG callback"})
    if not is_served(project, need, places) or any(
        task.is_isolated for task in project.users_of(typed).tasks
    ):
        return []
    readers = ((key, find(project, position, (key,))) for find in (at_hand, from_current) for key in TI)
    return next((writer(project, typed, read(key)) for key, read in readers if read), [])


def _arguments(typed: Typed, *names: str) -> dict[str, Expr] | None:
    """By name. None if the call has any other, a session aside."""
    given = typed.use.call
    found = {name: each for index, name in enumerate(names) if given and (each := given.get(name, index))}
    return found if given and len(found) + bool(given.get("session")) == len(given.arguments) else None


def _tasks(project: Project, typed: Typed, ti: Code) -> list[Edit]:
    is_one, fields = typed.use.name == "get_task_instance", typed.position.setting.fields
    arguments, room = (
        _arguments(typed, "task_id" if is_one else "state"),
        project.files[typed.path].flows.room,
    )
    if fields is None or arguments is None or not room or not typed.is_own("dag_run"):
        return []
    allowed = _TOLD | (set() if is_one else {COUNTED, LENGTH, WALKED})
    if not allowed.issuperset(each.name for each in fields) or (is_one and not arguments):
        return []
    name, edits = provide(project, typed.path, room, _TASKS)
    asked = call(name, ti, *((f"{keyword}=", Quote(value.span)) for keyword, value in arguments.items()))
    states = (each for each in fields if each.name == "current_state")
    now = (Replace(typed.path, each.holder.end.through(each.whole), (".state",)) for each in states)
    return [*edits, replacing(typed, (*asked, "[0]") if is_one else asked), *now]


def _count(project: Project, typed: Typed, ti: Code) -> list[Edit]:
    fields, arguments = (
        typed.position.setting.fields,
        _arguments(typed, "dag_id", "run_id", "execution_date", "state"),
    )
    if not (fields and arguments and "dag_id" in arguments) or {each.name for each in fields} - {
        COUNTED,
        LENGTH,
    }:
        return []
    for value in arguments.values():
        is_many = any(each.around[:1] == (IN_LIST,) for each in project.types.at(typed.path, value.span))
        if is_many or value.kind not in ("constant", "name") or value.constant is None:
            return []
    plurals = {"run_id": "run_ids", "execution_date": "logical_dates", "state": "states"}
    written = (
        (f"{plurals[name]}=[", Quote(value.span), "]") if name in plurals else (f"{name}=", Quote(value.span))
        for name, value in arguments.items()
    )
    lengths = (
        Replace(typed.path, each.whole, (Quote(each.holder),)) for each in fields if each.name == LENGTH
    )
    return [replacing(typed, (*ti, *call(".get_dr_count", *written))), *lengths]


def _previous_run(project: Project, typed: Typed, ti: Code) -> list[Edit]:
    """From Airflow 2.8 the run is its first argument."""
    arguments, runs = _arguments(typed, "dag_run", "state"), list[Thing]()
    if arguments and (run := arguments.pop("dag_run", None)):
        runs += project.types.of(typed.path, project.types.sources_at(typed.path, run.span))
    is_own = (
        all(each.key == "dag_run" and not each.is_guess for each in runs) if runs else typed.is_own("dag_run")
    )
    state = (("state=", Quote(each.span)) for each in (arguments or {}).values())
    edit = replacing(typed, (*ti, *call(".get_previous_dagrun", *state)))
    return [edit] if is_own and arguments is not None else []


def _paused(project: Project, typed: Typed, ti: Code) -> list[Edit]:
    holder = typed.position.setting.holder
    is_plain = holder and _arguments(typed) is not None
    return (
        [replacing(typed, (*ti, ".get_dag(", Quote(holder), ".dag_id).is_paused"))]
        if holder and is_plain
        else []
    )


_WRITERS: dict[tuple[str, str], tuple[Need, _Writer | None]] = {
    ("dag_run", "get_task_instances"): ("states", _tasks),
    ("dag_run", "get_task_instance"): ("states", _tasks),
    **{(run, "get_previous_dagrun"): ("previous run", _previous_run) for run in ("dag_run", DAG_RUN)},
    (DAG_RUN, "find"): ("runs", _count),
    (DAG, "get_is_paused"): ("paused", _paused),
}
