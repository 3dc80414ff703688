"""Keep Airflow 2's run times, data intervals and catchup by writing them out.

On Airflow 3 a cron string, preset or timedelta starts runs with an empty data interval, so `ds` moves one
period later; no schedule means never, where it meant daily; and catchup is off. This rule renames
`schedule_interval` and `timetable`, wraps the value in the interval timetable with the DAG's own time
zone, and adds `catchup=True` where the old site had it on. A schedule that is known only at run time goes
through a small function, `with_intervals`, which the file gains; such a zone comes from `timezone_of`. What
is still out of reach is reported, and so is an ExternalTaskSensor between DAGs whose dates would differ.

Catchup is never guessed: where nothing states the old site's setting, `fix` asks, or leaves one finding. So
it does where the project has signs of both Airflows. Code for Airflow 3 keeps its schedule.
`--schedules site` writes the settings that keep the dates into the site's configuration, and leaves cron
strings as they are. `--schedules airflow3` only renames.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from codemods.core.edits import AddItem, Edit
from codemods.core.findings import Finding, finding
from codemods.core.grouping import grouped
from codemods.core.spans import Site
from codemods.model.graph import DagNode
from codemods.model.project import Project
from codemods.model.reminders import QUESTION
from codemods.rules.schedule import site as on_the_site
from codemods.rules.schedule.intervals import Unsettled, keeping_intervals
from codemods.rules.schedule.timetables import DAILY
from codemods.rules.shared import causes
from codemods.rules.shared.era import is_airflow2, shifted_kinds, statement_of
from codemods.rules.shared.keywords import drop, editable, rename
from codemods.rules.shared.questions import CATCHUP, IN_DEFAULT_ARGS, asking
from codemods.rules.shared.schedule_kinds import Kind, is_kept, kind_of
from codemods.rules.shared.subdags import subdags
from codemods.rules.shared.timing import (
    keeps_intervals,
    kinds_of,
    schedules_of,
    shift_example,
    start_dates,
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
NEEDS_EVIDENCE = True

_BY_HAND = (
    "Wrap a cron string in CronDataIntervalTimetable(..., timezone=...) and a timedelta in "
    "DeltaDataIntervalTimetable(...)."
)
_NOTE = (
    "Interval timetables keep Airflow 2's dates. To keep them through create_cron_data_intervals on the new "
    "site instead, use --schedules site. To take Airflow 3's dates, use --schedules airflow3."
)
_CRON_INTERVALS = "create_cron_data_intervals"
_MAY_BE_CRON = {"cron", "unknown"}
_SENSORS = ("ExternalTaskSensor", "ExternalTaskMarker")
_LAST = ("params",)  # with ours ahead of it, the order does not depend on which rule runs first


def find(project: Project) -> Iterator[Finding]:
    for dag in project.dags:
        yield from _renames(project, dag)
    if project.settings.schedules == "airflow3":
        return
    # A SubDAG ran only when its parent started it.
    scheduled = [dag for dag in project.dags if dag not in project.shared(subdags)]
    dags = [dag for dag in scheduled if is_airflow2(project, dag, "schedule")]
    doubtful = (dag for dag in scheduled if is_airflow2(project, dag, "schedule") is None)
    yield from (asking(QUESTION, dag) for dag in doubtful if _is_read_differently(project, dag))
    if project.settings.schedules == "site":
        yield from _through_the_site(project, [dag for dag in dags if not project.files[dag.file].is_test])
        return
    unsettled: set[DagNode] = set()
    for group in grouped((dag for dag in dags if dag.schedule), _place_of_schedule).values():
        if found := _timetable(project, group):
            unsettled.update(() if found.fixable else group)
            yield found
    real = (dag for dag in dags if not project.files[dag.file].is_test)
    for group in grouped(real, lambda dag: dag.fact.inlets[-1]).values():
        if project.old_site.catches_up(group[0].file) is None:
            yield from (asking(CATCHUP, dag) for dag in group if _depends_on_catchup(project, dag))
        elif found := _catchup(project, group):
            yield found
        if found := _implicit_schedule(project, group):
            yield found
    yield from _sensors(project, unsettled)


def _through_the_site(project: Project, dags: list[DagNode]) -> Iterator[Finding]:
    depending = [dag for dag in dags if _depends_on_catchup(project, dag)]
    answers = grouped(depending, lambda dag: project.old_site.catches_up(dag.file))
    yield from (asking(CATCHUP, dag) for dag in answers.pop(None, ()))
    yield from on_the_site.find(project, dags, [dag for group in answers.values() for dag in group])
    for dag in answers.get(True, ()):
        if _is_started(dag) and not _has_start_date(dag):
            yield _change(
                dag.fact.site, [dag], "Where catchup is on, Airflow 3 needs a start_date on the DAG."
            )
    for group in grouped(dags, lambda dag: dag.fact.inlets[-1]).values():
        if found := _implicit_schedule(project, group):
            yield found


def _change(site: Site, dags: list[DagNode], message: str, *edits: Edit) -> Finding:
    names = tuple(sorted({dag.name for dag in dags}))
    return finding(site, "changes", message, *edits, dags=names, evidence=statement_of(dags[0]))


def _is_read_differently(project: Project, dag: DagNode) -> bool:
    kinds = kinds_of(project, dag)
    is_shifted = not is_kept(dag) and kinds & {*shifted_kinds(project, dag), "unknown"}
    has_runs = dag.schedule or _is_started(dag) or dag.value("catchup") is False
    may_catch_up = _depends_on_catchup(project, dag) and project.old_site.catches_up(dag.file) is not False
    return not project.files[dag.file].is_test and bool(has_runs and (is_shifted or may_catch_up))


def _renames(project: Project, dag: DagNode) -> Iterator[Finding]:
    entries, at, foreign = dag.fact.arguments.entries, dag.fact.site, dag.fact.foreign
    for old in ("schedule_interval", "timetable"):
        if (given := entries.get(old)) is None:
            continue
        if given is not dag.schedule:
            yield drop(given, at, f"DAG no longer takes {old}.", foreign=foreign)
            continue
        renamed = rename(given, at, old, "schedule", entries.get("schedule"), foreign=foreign)
        is_shifted = kind_of(given.value) in ("cron", "delta")
        takes_new_dates = is_shifted and project.settings.schedules == "airflow3"
        if renamed.fixable and takes_new_dates:
            differs = f"Unless the site sets create_cron_data_intervals, {shift_example(given.value)}."
            renamed = replace(renamed, differs=differs)
        yield renamed


def _place_of_schedule(dag: DagNode) -> Site:
    assert dag.schedule
    return dag.schedule.site_or(dag.fact.site)


def _timetable(project: Project, dags: list[DagNode]) -> Finding | None:
    """For the DAGs whose schedule is written in one place."""
    first, site = dags[0], _place_of_schedule(dags[0])
    kinds = {kind for dag in dags for kind in kinds_of(project, dag)}
    shifted: set[Kind] = {"delta"}
    if kinds & _MAY_BE_CRON and project.old_site.consult(_CRON_INTERVALS, first.file).value == "True":
        shifted.add("cron")
    written = editable(first.schedule) if first.schedule else None
    is_told_apart = "interval" in kinds and written and written.value and written.value.kind == "choice"
    if is_kept(first) or is_told_apart or not kinds & {*shifted, "unknown"}:
        return None
    values = (value for dag in dags for value in schedules_of(dag))
    consequence = f"On Airflow 3, {shift_example(next((v for v in values if kind_of(v) in shifted), None))}."
    try:
        if kinds & _MAY_BE_CRON and project.old_site.setting(_CRON_INTERVALS, first.file).disputed:
            raise Unsettled(f"The repository does not settle {_CRON_INTERVALS}: give that option.")
        edits = keeping_intervals(project, dags, kinds, shifted)
    except Unsettled as problem:
        is_test = project.files[first.file].is_test
        return None if is_test else _change(site, dags, f"{problem} {consequence} {_BY_HAND}")
    project.notes[_NOTE] = None
    return _change(site, dags, consequence, *edits)


def _has_start_date(dag: DagNode) -> bool:
    return start_dates(dag) != [None, None]


def _is_started(dag: DagNode) -> bool:
    return _has_start_date(dag) or any(task.given("start_date") for task in dag.tasks)


def _finds_first_run(project: Project, dag: DagNode) -> bool:
    """With no start date and catchup on, Airflow 2 never did."""
    if _is_started(dag):
        return True
    if dag.given("catchup"):
        return dag.value("catchup") is False
    return project.old_site.catches_up(dag.file) is False


def _depends_on_catchup(project: Project, dag: DagNode) -> bool:
    """Whether the site's default decides which runs are made, or with no schedule whether any are."""
    given = dag.given("catchup")
    has_a_clock = not kinds_of(project, dag) <= {"none", "fixed", "assets"}
    return not (given and given.certain) and has_a_clock and (_is_started(dag) or not dag.schedule)


def _is_open(dags: list[DagNode]) -> bool:
    return any(dag.fact.arguments.open or dag.fact.foreign for dag in dags)


def _implicit_schedule(project: Project, dags: list[DagNode]) -> Finding | None:
    """For the DAGs that take their keywords from one call."""
    site, unscheduled = dags[0].fact.inlets[-1], [dag for dag in dags if not dag.schedule]
    if not any(_finds_first_run(project, dag) for dag in unscheduled):
        return None
    message = "With no schedule, a DAG ran daily on Airflow 2 and never runs on Airflow 3."
    if _is_open(dags):
        way_out = f"Where the data gives one, pass it as schedule. {_BY_HAND}"
        found = _change(site, dags, f"This DAG's arguments cannot all be resolved. {message} {way_out}")
        return causes.part_of(project, dags[0].fact.site, found)
    if len(unscheduled) < len(dags):
        return _change(
            site, dags, f"{message} Give those that lack one DeltaDataIntervalTimetable(timedelta(days=1))."
        )
    return _change(site, dags, message, AddItem(site.path, site.span, "schedule", DAILY, ("catchup", *_LAST)))


def _catchup(project: Project, dags: list[DagNode]) -> Finding | None:
    """For the DAGs that take their keywords from one call."""
    if not any(_depends_on_catchup(project, dag) and _is_started(dag) for dag in dags):
        return None
    site, setting = dags[0].fact.inlets[-1], project.old_site.consult("catchup_by_default", dags[0].file)
    is_lacking = not _is_open(dags) and not any(dag.given("catchup") for dag in dags)
    message = "catchup was on by default and is off on Airflow 3, so missed runs would no longer be made."
    message += f" {IN_DEFAULT_ARGS}" * any("catchup" in dag.default_args.entries for dag in dags)
    if setting.value != "True":
        if not (setting.from_option and is_lacking):
            return None
        edit = AddItem(site.path, site.span, "catchup", ("False",), _LAST)
        return replace(
            _change(site, dags, "Writing catchup=False records your answer.", edit), severity="modernize"
        )
    if not is_lacking:
        problem = "Whether it is set elsewhere cannot be resolved: write catchup=True where it is not."
    elif not all(map(_has_start_date, dags)):
        problem = "Airflow 3 takes catchup=True only with a start_date on the DAG: add both."
    else:
        edit = AddItem(site.path, site.span, "catchup", ("True",), _LAST)
        return replace(_change(site, dags, message, edit), gains="catchup=True")
    return _change(site, dags, f"{message} {problem}")


def _keeps_its_dates(project: Project, dag: DagNode) -> bool | None:
    is_wrapped = (
        dag.schedule and "unknown" in kinds_of(project, dag) and is_airflow2(project, dag, "schedule")
    )
    return is_kept(dag) or bool(is_wrapped) or keeps_intervals(project, dag)


def _sensors(project: Project, unsettled: set[DagNode]) -> Iterator[Finding]:
    """An ExternalTaskSensor matches logical dates, so both DAGs must keep their intervals, or neither."""
    by_id = grouped(project.dags, lambda dag: dag.fact.dag_id)
    for task in project.tasks:
        other = task.value("external_dag_id") if task.kind in _SENSORS else None
        if task.dag and isinstance(other, str) and len(by_id.get(other, ())) == 1:
            pair = (task.dag, by_id[other][0])
            kept = {dag not in unsettled and _keeps_its_dates(project, dag): dag.name for dag in pair}
            if kept.keys() == {True, False}:
                message = (
                    f"This sensor matches logical dates, but {kept[True]} keeps its data intervals and "
                    f"{kept[False]} may not, so it could wait for a run that never comes. "
                    f"Give {kept[False]} an interval timetable too."
                )
                yield finding(task.fact.site, "changes", message, dags=task.dag_names)
