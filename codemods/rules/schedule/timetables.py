"""The edits that put a schedule inside the timetable that gives it Airflow 2's data intervals."""

from codemods.core.edits import Code, Edit, Fit, Quote, Use, Wrap, call, listed, literal
from codemods.core.spans import Span
from codemods.facts.pipeline import Value, Written, shown
from codemods.facts.syntax import Expr
from codemods.rules.shared.schedule_kinds import Kind, kind_of

CRON, DELTA = Use("airflow.sdk.CronDataIntervalTimetable"), Use("airflow.sdk.DeltaDataIntervalTimetable")

DAILY = call(DELTA, call(Use("datetime.timedelta"), ("days=1",)))


def wrapping(written: Written, values: list[Value], shifted: set[Kind], zone: Code) -> list[Edit]:
    """Wrap the `values` of a `shifted` kind that the expression may have. Empty if that cannot be done."""
    expr, kinds = written.value, {kind_of(value) for value in values}
    assert expr

    def wrap(span: Span, kind: Kind, rest: Code = ()) -> Wrap:
        if kind == "cron":
            return Wrap(written.path, span, (CRON, "("), (", timezone=", *zone, ")", *rest))
        return Wrap(written.path, span, (DELTA, "("), (")", *rest))

    wraps: list[Edit] = []
    if len(kinds) == 1:
        wraps = [wrap(expr.span, min(kinds))]
    elif expr.kind == "choice" and (sides := _sides(expr, kinds)):
        wraps = [wrap(span, kind) for span, kind in sides if kind in shifted]
    elif can_repeat(expr) and (rest := _telling_apart(Quote(expr.span, "items"), values, shifted)):
        wraps = [wrap(expr.span, min(kinds & shifted), rest)]
    return [*wraps, Fit(written.path, written.holder)] if wraps else []


def _sides(choice: Expr, kinds: set[Kind]) -> list[tuple[Span, Kind]]:
    """The kind of each side of `a if condition else b`, where a constant on one side settles both."""
    sides = [part.value for part in choice.parts]
    known = {side.span: kind_of(side.constant) for side in sides if side.kind == "constant"}
    others = kinds.difference(known.values())
    if not known or (len(known) == 1 and len(others) != 1):
        return []
    return [(side.span, known.get(side.span) or min(others)) for side in sides]


def can_repeat(expr: Expr) -> bool:
    """Whether it is a variable or a look-up in one, such as `config["cron"]` or `crons.get(name)`."""
    return expr.kind in ("name", "other") or (expr.kind == "call" and str(expr.constant).endswith(".get"))


def _telling_apart(again: Quote, values: list[Value], shifted: set[Kind]) -> Code:
    """What follows the wrapped variable when it serves several kinds of schedule: `if ... else ...`."""
    kinds = {kind_of(value) for value in values}
    if len(kinds - {"none"}) == 1:
        return (" if ", again, " else None")
    if "cron" not in kinds & shifted:
        return ()
    if_text: Code = (" if isinstance(", again, ", str)")
    if "delta" in kinds:
        unless_none: Code = (again, " and ") if "none" in kinds else ()
        otherwise = (" else ", *unless_none, *call(DELTA, (again,)))
        return (*if_text, *otherwise) if kinds <= {"cron", "delta", "none"} else ()
    fixed = sorted({shown(value) for value in values if isinstance(value, str) and kind_of(value) == "fixed"})
    if not fixed:
        return (*if_text, " else ", again)
    unwrapped = listed(*((literal(each),) for each in fixed))
    return (*if_text, " and ", again, " not in [", *unwrapped, "] else ", again)
