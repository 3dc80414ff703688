"""The small functions that a file gains where a schedule or its time zone is known only at run time."""

from codemods.core.edits import Code, Quote, Use, literal
from codemods.facts.pipeline import Given, Keyed, Written
from codemods.facts.syntax import Expr
from codemods.model.graph import DagNode
from codemods.rules.schedule.timetables import CRON, DELTA, can_repeat
from codemods.rules.shared.helpers import ANY, Helper
from codemods.rules.shared.schedule_kinds import KEEPER

_DURATIONS = ("(", Use("datetime.timedelta"), ", ", Use("dateutil.relativedelta.relativedelta"), ")")
_MAKERS_OF_DATES = ("datetime", "dt", "pendulum", "timezone", "days_ago")


_DOCSTRING = ('"""Give a schedule the data intervals that it had on Airflow 2."""',)
_OF_DURATIONS = (
    (1, ("if isinstance(schedule, ", *_DURATIONS, "):")),
    (2, ("return ", DELTA, "(schedule)")),
    (1, ("return schedule",)),
)
_NO_CLOCK = ("(", literal("@once"), ", ", literal("@continuous"), ")")
WITH_INTERVALS = Helper(
    KEEPER,
    {"schedule": (ANY,), "timezone": (ANY,)},
    (
        (1, _DOCSTRING),
        (1, ("if isinstance(schedule, str) and schedule not in ", *_NO_CLOCK, ":")),
        (2, ("return ", CRON, "(schedule, timezone=timezone)")),
        *_OF_DURATIONS,
    ),
    turn=1,
)
# For a site whose cron strings had no intervals.
WITH_DELTA_INTERVALS = Helper(KEEPER, {"schedule": (ANY,)}, ((1, _DOCSTRING), *_OF_DURATIONS), turn=1)
TIMEZONE_OF = Helper(
    "timezone_of",
    {"*start_dates": (ANY,), "default": (ANY,)},
    (
        (1, ('"""The time zone of the first of these dates that has one."""',)),
        (1, ("for each in start_dates:",)),
        (2, ("if isinstance(each, str):",)),
        (3, ("each = ", Use("pendulum.parse"), "(each, tz=default)")),
        (2, ("if each and each.tzinfo:",)),
        (3, ("return ", Use("pendulum.instance"), "(each).timezone")),
        (1, ("return default",)),
    ),
    turn=2,
)


def start_dates_beside(schedule: Written, dag: DagNode) -> tuple[Code, ...] | None:
    """Code for the dates that give a DAG its time zone, if it can be repeated where the schedule is."""
    start, defaults = dag.given("start_date"), dag.given("default_args")
    if dag.fact.arguments.open and not (start and defaults):
        return None
    dates = [_repeated(_beside(schedule, start))] if start and not start.is_literal_none else []
    table = dag.default_args
    if defaults and (table.open or "start_date" in table.entries):
        dates.append(_start_date_in(_beside(schedule, defaults), defaults))
    return tuple(dates) if all(dates) else None


def _beside(schedule: Written, given: Given) -> Expr | None:
    written = given.written
    is_beside = (
        written and given.certain and (written.path, written.holder) == (schedule.path, schedule.holder)
    )
    return written.value if written and is_beside else None


def _start_date_in(table: Expr | None, given: Given) -> Code:
    if table and table.kind == "dict" and not any(each.keyword in ("**", "?") for each in table.parts):
        entry = given.value.entries.get("start_date") if isinstance(given.value, Keyed) else None
        return _repeated(entry.written.value if entry and entry.written else None)
    if not (table and can_repeat(table)):
        return ()
    holder: Code = (Quote(table.span, "items"),)
    return (*(holder if isinstance(given.value, Keyed) else ("(", *holder, " or {})")), *_GET)


_GET = (".get(", literal("start_date"), ")")


def _repeated(date: Expr | None) -> Code:
    if date is None:
        return ()
    makes_a_date = date.kind == "call" and str(date.constant).partition(".")[0] in _MAKERS_OF_DATES
    return (Quote(date.span),) if date.kind == "constant" or makes_a_date or can_repeat(date) else ()
