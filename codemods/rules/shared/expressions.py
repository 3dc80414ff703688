"""The lost members whose value another expression gives, and the edits that write it."""

from collections.abc import Callable
from datetime import timedelta

from codemods.airflow.objects import DAG, DAG_RUN
from codemods.core.edits import Code, Quote, Replace, Use, call, listed, literal
from codemods.core.spans import Span
from codemods.model.graph import DagNode
from codemods.model.project import Project
from codemods.model.uses import Typed
from codemods.rules.shared.reach import Looseness, bracketed, reader
from codemods.rules.shared.schedule_kinds import PRESETS
from codemods.rules.shared.ticks import as_keyword, clock_of, cron_in_utc
from codemods.rules.shared.timing import kinds_of

TI = ("ti", "task_instance")
_Writer = Callable[[Project, Typed], Replace | None]


def expression_for(project: Project, typed: Typed, owner: str) -> Replace | None:
    """`owner` is the kind that has lost the member."""
    writer = _WRITERS.get((owner, typed.use.name))
    is_read = typed.use.how in ("read", "with default")
    return writer(project, typed) if writer and is_read and typed.position.setting.editable else None


def replacing(
    typed: Typed, code: Code, looseness: Looseness = "operand", span: Span | None = None
) -> Replace:
    """In place of the use with its call, or of `span`, which needs no brackets."""
    position = typed.position
    code = code if span else bracketed(code, looseness, position.setting)
    return Replace(typed.path, span or typed.whole.span, code, breakable=not position.is_in_string)


def _from_the_context(key: str, *holders: str, is_method: bool = False) -> _Writer:
    def write(project: Project, typed: Typed) -> Replace | None:
        is_plain = (
            not typed.use.call.arguments
            if typed.use.call and is_method
            else not (is_method or typed.use.call)
        )
        read = reader(project, typed.position, (key,)) if is_plain and typed.is_own(*holders) else None
        return replacing(typed, read(key)) if read else None

    return write


def _of_run_type(*types: str) -> _Writer:
    def write(project: Project, typed: Typed) -> Replace | None:
        setting = typed.position.setting
        if not (setting.holder and typed.is_proven) or any(each.form == "class" for each in typed.objects):
            return None
        run_type: Code = (Quote(setting.holder), ".run_type")
        if setting.ending == "defined":
            return replacing(typed, run_type)
        names = listed(*((literal(each, setting.quote),) for each in types))
        operator = ("==", "!=") if len(types) == 1 else ("in", "not in")
        code = (
            *run_type,
            f" {operator[bool(setting.negation)]} ",
            *(names if len(types) == 1 else ("(", *names, ")")),
        )
        return replacing(typed, code, "comparison", setting.negation)

    return write


def _duration(project: Project, typed: Typed) -> Replace | None:
    """A task has an end only in its own callbacks, and had a duration only there."""
    holder, places = typed.position.setting.holder, project.places.of(typed.position.function)
    if typed.template or not (
        holder and typed.is_own(*TI) and places and places <= {"task", "task callback"}
    ):
        return None
    start, end = (Quote(holder), ".start_date"), (Quote(holder), ".end_date")
    return replacing(
        typed, ("(", *end, " - ", *start, ").total_seconds() if ", *end, " else None"), "conditional"
    )


def _dags_of(project: Project, typed: Typed) -> list[DagNode]:
    """Those that the holder may be. Empty unless all are known."""
    users = project.users_of(typed)
    if project.files[typed.path].is_test:
        return []
    if typed.is_own("dag"):
        return list(users.dags) if users.complete else []
    of_file = [dag for dag in project.dags if dag.file == typed.path]
    is_global = all(
        each.root == "name" and each.name[0] != "@" and not each.links for each in typed.use.holder
    )
    return of_file if is_global and typed.is_proven and len(of_file) == 1 else []


def _neighbouring_tick(is_later: bool) -> _Writer:
    def write(project: Project, typed: Typed) -> Replace | None:
        dags, use, quote = _dags_of(project, typed), typed.use, typed.use.quote
        date = use.call.get("dttm", 0) if use.call and len(use.call.arguments) == 1 else None
        if not date or typed.template or project.is_isolated(typed.path, use.scope):
            return None
        moment = bracketed(
            (Quote(date.span),), "conditional" if date.kind in ("loose", "choice") else "operand"
        )
        clocks, crons = {clock_of(project, dag) for dag in dags}, {cron_in_utc(project, dag) for dag in dags}
        if len(clocks) == 1 and isinstance(period := clocks.pop(), timedelta):
            in_utc = (
                *call(Use("pendulum.instance"), (Quote(date.span),)),
                ".in_timezone(",
                literal("UTC", quote),
                ")",
            )
            return replacing(typed, (*in_utc, f".{'add' if is_later else 'subtract'}({as_keyword(period)})"))
        if len(crons) == 1 and (cron := crons.pop()):
            ticks = call(Use("croniter.croniter"), (literal(cron, quote),), (*moment, ".timestamp()"))
            tick = (*ticks, ".get_next()" if is_later else ".get_prev()")
            return replacing(typed, call(Use("pendulum.from_timestamp"), tick))
        return None

    return write


def _schedule_interval(project: Project, typed: Typed) -> Replace | None:
    written = {_schedule_of(project, typed, dag) for dag in _dags_of(project, typed)}
    code = written.pop() if len(written) == 1 and project.reaches("3.0") else None
    return replacing(typed, code) if code else None


def _schedule_of(project: Project, typed: Typed, dag: DagNode) -> Code | None:
    holder, kinds, clock = typed.position.setting.holder, kinds_of(project, dag), clock_of(project, dag)
    stays = {"none", "fixed"} | ({"cron", "delta"} if project.settings.schedules != "airflow2" else set())
    if holder and dag.schedule and kinds <= stays:
        return Quote(holder), ".schedule"
    if clock in PRESETS:  # a timetable keeps only the expression that it stands for
        return (literal(str(clock), typed.use.quote),)
    if holder and isinstance(clock, str):
        return Quote(holder), ".timetable.expression" if project.reaches("3.2") else ".timetable.summary"
    return (Quote(holder), ".timetable.delta") if holder and clock and project.reaches("3.2") else None


_WRITERS: dict[tuple[str, str], _Writer] = {
    **{("ti", name): _from_the_context("logical_date", *TI) for name in ("execution_date", "logical_date")},
    ("ti", "dag_run"): _from_the_context("dag_run", *TI),
    ("ti", "get_dagrun"): _from_the_context("dag_run", *TI, is_method=True),
    ("ti", "duration"): _duration,
    ("dag_run", "dag"): _from_the_context("dag", "dag_run"),
    ("dag_run", "get_dag"): _from_the_context("dag", "dag_run", is_method=True),
    **{
        (run, "external_trigger"): _of_run_type("manual", "operator_triggered")
        for run in ("dag_run", DAG_RUN)
    },
    **{(run, "is_backfill"): _of_run_type("backfill") for run in ("dag_run", DAG_RUN)},
    (DAG, "following_schedule"): _neighbouring_tick(is_later=True),
    (DAG, "previous_schedule"): _neighbouring_tick(is_later=False),
    (DAG, "schedule_interval"): _schedule_interval,
}
