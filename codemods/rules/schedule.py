"""Keep Airflow 2's run times, data intervals and catchup by writing them out.

On Airflow 3 a cron string, preset or timedelta starts runs with an empty data interval, so `ds` moves one
period later; no schedule means never, where it meant daily; and catchup is off. This rule renames
`schedule_interval` and `timetable`, wraps the value in the interval timetable with the DAG's own time
zone, and adds `catchup=True` where the old site had it on. A value or zone that cannot be resolved is
reported, and so is an ExternalTaskSensor between DAGs whose dates would no longer agree.

`--schedules airflow3` only renames. A DAG built from airflow.sdk with no Airflow 2 argument is left
alone, unless `--assume-airflow2` is given.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from codemods.facts.pipeline import Value, Written, options_of, shown
from codemods.facts.syntax import Expr, Site
from codemods.facts.trace.dates import LOCAL, NAIVE
from codemods.findings import Finding, finding
from codemods.model.graph import DagNode
from codemods.model.project import Project, grouped
from codemods.rewrite.edits import AddItem, Code, Edit, Fit, Use, Wrap, call, listed, literal
from codemods.rules._evidence import is_airflow2, statement_of
from codemods.rules._keywords import drop, editable, rename
from codemods.rules._timing import (
    Kind,
    keeps_intervals,
    kind_of,
    kinds_of,
    shift_example,
    start_dates,
    zone_of,
)

BEFORE = """
with DAG("sales", schedule_interval="0 6 * * *", start_date=pendulum.datetime(2024, 1, 1, tz="Europe/Oslo")):
    ...
"""
AFTER = """
with DAG(
    "sales",
    schedule=CronDataIntervalTimetable("0 6 * * *", timezone="Europe/Oslo"),
    start_date=pendulum.datetime(2024, 1, 1, tz="Europe/Oslo"),
    catchup=True,
):
    ...
"""

_CRON, _DELTA = Use("airflow.sdk.CronDataIntervalTimetable"), Use("airflow.sdk.DeltaDataIntervalTimetable")
_BY_HAND = "Wrap a cron string in CronDataIntervalTimetable(..., timezone=...) and a timedelta in DeltaDataIntervalTimetable."
_NOTE = (
    "Interval timetables keep Airflow 2's dates. To set [scheduler] create_cron_data_intervals = True on the "
    "new site instead, or to take Airflow 3's dates, use --schedules airflow3."
)


def find(project: Project) -> Iterator[Finding]:
    for dag in project.dags:
        yield from _renames(project, dag)
    if project.settings.schedules == "airflow3":
        return
    dags = [dag for dag in project.dags if is_airflow2(project, dag, "schedule")]
    unsettled: set[str] = set()
    for group in grouped(filter(lambda dag: dag.schedule, dags), _place_of_schedule).values():
        for found in _timetable(project, group):
            unsettled.update(() if found.fixable else found.dags)
            yield found
    real = [dag for dag in dags if not project.files[dag.file].is_test]
    for group in grouped(real, lambda dag: dag.fact.inlets[-1]).values():
        yield from _defaults(project, group)
    yield from _sensors(project, unsettled)


def _renames(project: Project, dag: DagNode) -> Iterator[Finding]:
    entries, at, foreign = dag.fact.arguments.entries, dag.fact.site, dag.fact.foreign
    for old in ("schedule_interval", "timetable"):
        if (given := entries.get(old)) is None:
            continue
        if given is not dag.schedule or (
            given.value is None and "schedule" in entries and old == "timetable"
        ):
            yield drop(given, at, f"DAG no longer takes {old}.", foreign=foreign)
            continue
        renamed = rename(given, at, old, "schedule", entries.get("schedule"), foreign=foreign)
        if (
            project.settings.schedules == "airflow3"
            and renamed.fixable
            and kind_of(given.value) in ("cron", "delta")
        ):
            differs = f"Unless the site sets create_cron_data_intervals, {shift_example(given.value)}."
            renamed = replace(renamed, differs=differs)
        yield renamed


def _place_of_schedule(dag: DagNode) -> Site:
    assert dag.schedule
    return dag.schedule.written.site if dag.schedule.written else dag.fact.site


def _names(dags: list[DagNode]) -> tuple[str, ...]:
    return tuple(sorted({dag.name for dag in dags}))


def _timetable(project: Project, dags: list[DagNode]) -> Iterator[Finding]:
    """For the DAGs whose schedule is written in one place."""
    first, site = dags[0], _place_of_schedule(dags[0])
    values = [(dag, option) for dag in dags if dag.schedule for option in options_of(dag.schedule.value)]
    kinds = {kind for dag in dags for kind in kinds_of(project, dag)}
    shifted: set[Kind] = {"delta"}
    if "cron" in kinds and project.old_site.consult("create_cron_data_intervals").value == "True":
        shifted.add("cron")
    assert first.schedule
    written = editable(first.schedule)
    is_choice = written and written.value and written.value.kind == "choice"
    if not kinds & {*shifted, "unknown"} or (is_choice and "interval" in kinds):
        return
    example = next((value for _, value in values if kind_of(value) in shifted), None)
    consequence = f"On Airflow 3, {shift_example(example)}."
    zones = {zone_of(dag) for dag, value in values if kind_of(value) == "cron" and "cron" in shifted}
    zone = _zone_code(project, next(iter(zones), "UTC"))
    edits = None
    if "unknown" in kinds:
        problem = "The schedule's value cannot be resolved."
    elif len(zones) > 1 or zone is None:
        problem = (
            "The DAG's time zone cannot be resolved from start_date."
            if None in zones
            else "The DAGs made here differ in time zone."
        )
    elif first.fact.foreign:
        problem = "The DAG's class is not in the project."
    else:
        edits = written and _wrapping(written, [value for _, value in values], shifted, zone)
        problem = "The schedule is shared with other code."
    if edits:
        project.notes[_NOTE] = None
        yield finding(site, "changes", consequence, *edits, dags=_names(dags), evidence=statement_of(first))
    elif not project.files[first.file].is_test:
        yield finding(
            site,
            "changes",
            f"{problem} {consequence} {_BY_HAND}",
            dags=_names(dags),
            evidence=statement_of(first),
        )


def _zone_code(project: Project, zone: str | None) -> Code | None:
    if zone == NAIVE:
        setting = project.old_site.consult("default_timezone")
        if setting.disputed or setting.value == "system":
            return (Use("airflow.settings.TIMEZONE"),)
        zone = setting.value
    return (
        None if zone is None else call(Use("pendulum.local_timezone")) if zone == LOCAL else (literal(zone),)
    )


def _wrapping(written: Written, values: list[Value], shifted: set[Kind], zone: Code) -> list[Edit] | None:
    path, expr = written.path, written.value
    assert expr
    around: dict[Kind, tuple[Code, Code]] = {
        "cron": ((_CRON, "("), (", timezone=", *zone, ")")),
        "delta": ((_DELTA, "("), (")",)),
    }
    kinds = {kind_of(value) for value in values}
    wrapped = sorted(kinds & shifted)
    fit = Fit(path, written.holder)
    if len(kinds) == 1:
        return [Wrap(path, expr.span, *around[wrapped[0]]), fit]
    if expr.kind == "choice":
        parts = [(part.value, _kind_of_part(part.value, expr, kinds)) for part in expr.parts]
        if all(kind for _, kind in parts):
            return [*(Wrap(path, part.span, *around[kind]) for part, kind in parts if kind in shifted), fit]
    if expr.kind != "name" or ("other" in kinds and "delta" in kinds):
        return None
    # One variable serves several kinds of schedule, so the code must tell them apart.
    name = str(expr.constant)
    fixed = sorted({shown(value) for value in values if isinstance(value, str) and kind_of(value) == "fixed"})
    if kinds - {"none"} == set(wrapped[:1]):
        test: Code = (name,)
    elif "cron" in shifted:
        test = (f"isinstance({name}, str)",)
        test += (
            (
                f" and {name} not in (",
                *listed(*((literal(each),) for each in fixed)),
                ",)" if len(fixed) == 1 else ")",
            )
            if fixed
            else ()
        )
    else:
        return None
    if wrapped == ["delta"] and test != (name,):
        return None
    rest: Code = (name,)
    if len(wrapped) == 2:
        if kinds - {"cron", "delta", "none"}:
            return None
        rest = (*([name, " and "] if "none" in kinds else []), _DELTA, f"({name})")
    before, after = around[wrapped[0]]
    return [Wrap(path, expr.span, before, (*after, " if ", *test, " else ", *rest)), fit]


def _kind_of_part(part: Expr, choice: Expr, kinds: set[Kind]) -> Kind | None:
    """The kind of one side of `a if condition else b`."""
    if part.kind == "constant":
        return kind_of(part.constant)
    rest = kinds - {kind_of(each.value.constant) for each in choice.parts if each.value.kind == "constant"}
    return (
        rest.pop() if len(rest) == 1 and any(each.value.kind == "constant" for each in choice.parts) else None
    )


def _defaults(project: Project, dags: list[DagNode]) -> Iterator[Finding]:
    """Write out what Airflow 2 assumed, for the DAGs that take their keywords from one call."""
    first = dags[0]
    site, names, evidence = first.fact.inlets[-1], _names(dags), statement_of(first)
    started = [
        dag
        for dag in dags
        if start_dates(dag) != [None, None] or any(t.given("start_date") for t in dag.tasks)
    ]
    unscheduled = [dag for dag in dags if not dag.schedule]
    # With no start date and catchup on, Airflow 2 never found a first run.
    daily = [dag for dag in unscheduled if dag in started or dag.value("catchup") is False]
    catching_up = [dag for dag in started if not dag.given("catchup") and kinds_of(project, dag) != {"none"}]
    is_open = any(dag.fact.arguments.open or dag.fact.foreign for dag in dags)
    if daily:
        message = "With no schedule, this DAG ran daily on Airflow 2 and would never run on Airflow 3."
        if is_open:
            message = (
                "Its arguments cannot all be resolved. With no schedule, it ran daily on Airflow 2 and would never run on Airflow 3. Otherwise: "
                + _BY_HAND
            )
        timetable = call(_DELTA, call(Use("datetime.timedelta"), ("days=1",)))
        edits = (
            []
            if is_open or len(unscheduled) < len(dags)
            else [AddItem(site.path, site.span, "schedule", timetable)]
        )
        way_out = "" if edits or is_open else " Give it DeltaDataIntervalTimetable(timedelta(days=1))."
        yield finding(site, "changes", message + way_out, *edits, dags=names, evidence=evidence)
    if catching_up:
        setting = project.old_site.consult("catchup_by_default")
        message = (
            "catchup was on by default, and is off on Airflow 3, so missed runs would no longer be made."
        )
        if setting.disputed:
            problem = "The repository's files disagree on catchup_by_default: say which holds with --[no-]catchup-by-default."
        elif setting.value != "True":
            return
        elif is_open or any(dag.given("catchup") for dag in dags):
            problem = "Whether it is set elsewhere cannot be resolved: write catchup=True if it is not."
        elif any(start_dates(dag) == [None, None] for dag in dags):
            problem = "Airflow 3 takes catchup=True only with a start_date on the DAG: add both."
        else:
            yield finding(
                site,
                "changes",
                message,
                AddItem(site.path, site.span, "catchup", ("True",)),
                dags=names,
                evidence=evidence,
            )
            return
        yield finding(site, "changes", f"{message} {problem}", dags=names, evidence=evidence)


def _sensors(project: Project, unsettled: set[str]) -> Iterator[Finding]:
    """An ExternalTaskSensor matches logical dates, so both DAGs must keep their intervals, or neither."""
    by_id = grouped(project.dags, lambda dag: dag.fact.dag_id)
    for task in project.tasks:
        other = (
            task.value("external_dag_id")
            if task.kind in ("ExternalTaskSensor", "ExternalTaskMarker")
            else None
        )
        if task.dag and isinstance(other, str) and len(by_id.get(other, ())) == 1:
            pair = (task.dag, by_id[other][0])
            kept = [False if dag.name in unsettled else keeps_intervals(project, dag) for dag in pair]
            if set(kept) == {True, False}:
                keeper, shifter = (pair[kept.index(flag)].name for flag in (True, False))
                message = (
                    f"This sensor matches logical dates, but {keeper} keeps Airflow 2's data intervals and {shifter} "
                    f"may not, so it could wait for a run that never comes. Give {shifter} an interval timetable too."
                )
                yield finding(task.fact.site, "changes", message, dags=task.dag_names)
