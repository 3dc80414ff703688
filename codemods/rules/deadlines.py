"""Turn SLAs into deadline alerts where the meaning carries over, and remove the rest.

A deadline watches a whole run, so it carries over where a scheduled DAG has one SLA, on all its last
tasks. It counts from when the run is queued, which for a run that is on time is the end of its data
interval. From 3.3, the `sla_miss_callback` is called through a small function, if it reads only the DAG's id
and the two lists of tasks as text. From 3.1, the tasks' `email` is told through SmtpNotifier.

Every other `sla` and `sla_miss_callback` is removed, since Airflow 3 ignores them, and the rewrite says which
alert is lost. Without this rule, `sla` reports them.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from codemods.core.edits import AddItem, Code, Edit, Use, call, listed, literal
from codemods.core.findings import Finding, finding
from codemods.core.grouping import grouped
from codemods.facts.pipeline import Given, Listed, Made, Value, Written, is_known
from codemods.model.graph import DagNode
from codemods.model.project import Project
from codemods.rules.shared.helpers import ANY, Helper, provide
from codemods.rules.shared.keywords import drop
from codemods.rules.shared.timing import kinds_of

OPT_IN = True
BEFORE = """
with DAG("post", schedule=CronDataIntervalTimetable("0 6 * * *", "UTC"), catchup=False):
    BashOperator(task_id="post", bash_command="post", sla=timedelta(hours=2), email="books@example.org")
"""
AFTER = """
with DAG(
    "post",
    schedule=CronDataIntervalTimetable("0 6 * * *", "UTC"),
    catchup=False,
    deadline=DeadlineAlert(
        reference=DeadlineReference.DAGRUN_QUEUED_AT,
        interval=timedelta(hours=2),
        callback=AsyncCallback(
            SmtpNotifier,
            kwargs={
                "to": "books@example.org",
                "subject": "[airflow] SLA miss on DAG={{ dag_run.dag_id }}",
                "html_content": "The run {{ dag_run.dag_run_id }} is late.",
            },
        ),
    ),
):
    BashOperator(task_id="post", bash_command="post", email="books@example.org")
"""

_CALLBACK = "sla_miss_callback"
_SUPPLIED = {"0.dag_id", "1", "2"}  # of the callback's parameters: the DAG's id, and the two texts
_MAIL = {"subject": "[airflow] SLA miss on DAG={{ dag_run.dag_id }}"}
_MAIL |= {"html_content": "The run {{ dag_run.dag_run_id }} is late."}
_DIFFERS = (
    "A deadline alert now watches each run as a whole, manual ones too, and counts from when it is queued. "
    "A run that fails in time, or never starts, raises no alert. A callback gets the run's id for its tasks."
)


class _Lost(Exception):
    """The message completes "No deadline takes its place, because"."""


def find(project: Project) -> Iterator[Finding]:
    """An SLA that several DAGs share goes only together with all that takes its place."""
    found = list(_findings(project))
    for each in found:
        edits, size = dict.fromkeys(each.edits), 0
        while size < (size := len(edits)):
            edits |= {one: None for other in found if edits.keys() & other.edits for one in other.edits}
        yield replace(each, edits=tuple(edits))


def _findings(project: Project) -> Iterator[Finding]:
    for call_site, dags in grouped(project.dags, lambda dag: dag.fact.site).items():
        written = [each for dag in dags for each in _written_slas(dag)]
        if not written or not project.reaches("3.0"):
            continue
        dropped = [drop(given, call_site, "Airflow 3 ignores this.", "changes") for given in written]
        if stuck := [each for each in dropped if not each.fixable]:
            yield from stuck
            continue
        edits = [edit for each in dropped for edit in each.edits]
        try:
            alerts, *rivals = {_alerts(project, dag) for dag in dags}
            if rivals:
                raise _Lost("the DAGs that are made here differ in their SLAs")
            message, differs = "These SLAs can be a deadline alert.", _DIFFERS
            edits += alerts
        except _Lost as reason:
            message = "Airflow 3 ignores these SLAs, so they can go."
            differs = (
                f"Nobody is told when this is late. No deadline takes the SLA's place, because {reason}."
            )
        names = tuple(sorted({dag.name for dag in dags}))
        yield finding(call_site, "changes", message, *dict.fromkeys(edits), differs=differs, dags=names)


def _written_slas(dag: DagNode) -> Iterator[Given]:
    of_tasks = (each for task in dag.tasks for each in (task.given("sla"), task.defaults.entries.get("sla")))
    givens = (dag.given(_CALLBACK), dag.default_args.entries.get("sla"), *of_tasks)
    return (each for each in givens if each and each.value is not None)


def _alerts(project: Project, dag: DagNode) -> tuple[Edit, ...]:
    site, interval = dag.fact.site, _interval(project, dag)
    if not project.reaches("3.1"):
        raise _Lost("deadline alerts came with Airflow 3.1")
    if dag.fact.foreign or dag.fact.arguments.open or dag.given("deadline"):
        raise _Lost("the DAG's arguments cannot all be seen")
    callbacks, edits = _mail(dag), list[Edit]()
    if (given := dag.given(_CALLBACK)) and given.value is not None:
        name, edits = _adapter(project, dag, given.written)
        callbacks.append(call(Use("airflow.sdk.SyncCallback"), (name,)))
    if not callbacks:
        raise _Lost("a miss told nobody: there is no sla_miss_callback and no email")
    reference = ("reference=", Use("airflow.sdk.DeadlineReference"), ".DAGRUN_QUEUED_AT")
    alerts = [
        call(Use("airflow.sdk.DeadlineAlert"), reference, ("interval=", *interval), ("callback=", *each))
        for each in callbacks
    ]
    code = alerts[0] if len(alerts) == 1 else ("[", *listed(*alerts), "]")
    return AddItem(site.path, site.span, "deadline", code), *edits


def _interval(project: Project, dag: DagNode) -> Code:
    if kinds_of(project, dag) <= {"none", "fixed", "assets"}:
        raise _Lost("SLAs were checked only for runs on a clock")
    slas = [task.value("sla") for task in dag.tasks]
    last = [task.value("sla") for task in dag.tasks if not task.downstream]
    if dag.fact.escaped or not last or None in last or any(each not in (None, last[0]) for each in slas):
        raise _Lost("it watched single tasks, and a deadline watches the whole run")
    sla = last[0]
    numbers = (*sla.arguments, *sla.keywords.values()) if isinstance(sla, Made) else (None,)
    if not isinstance(sla, Made) or sla.dotted != "datetime.timedelta" or not all(map(_is_number, numbers)):
        raise _Lost("its length is not a timedelta of known numbers")
    amounts = [*map(repr, sla.arguments), *(f"{name}={each!r}" for name, each in sla.keywords.items())]
    return call(Use(sla.dotted), *((each,) for each in amounts))


def _is_number(value: Value) -> bool:
    return isinstance(value, int | float)


def _mail(dag: DagNode) -> list[Code]:
    """A miss was mailed to the addresses of its task."""
    values = [task.value("email") for task in dag.tasks if task.value("sla")]
    if any(isinstance(each, Listed) and each.open for each in values):
        raise _Lost("its email addresses cannot be resolved")
    entries = [one for each in values for one in (each.items if isinstance(each, Listed) else [each]) if one]
    addresses = [each for each in entries if isinstance(each, str) and is_known(each)]
    if len(addresses) < len(entries):
        raise _Lost("its email addresses cannot be resolved")
    if not (unique := sorted(set(addresses))):
        return []
    options = literal({"to": unique[0] if len(unique) == 1 else unique, **_MAIL})
    notifier = Use("airflow.providers.smtp.notifications.smtp.SmtpNotifier")
    return [call(Use("airflow.sdk.AsyncCallback"), (notifier,), ("kwargs=", options))]


def _adapter(project: Project, dag: DagNode, callback: Written | None) -> tuple[str, list[Edit]]:
    """A function that calls the old callback as Airflow 2 did, and the edits that define it."""
    site, room, reads = dag.fact.site, dag.fact.own_room, dag.fact.sla_reads
    if not project.reaches("3.3"):
        raise _Lost("a deadline can call a function in a DAG file only from Airflow 3.3")
    if reads is None or not all(each in _SUPPLIED or each.partition(".")[0] in _SUPPLIED for each in reads):
        raise _Lost(f"its {_CALLBACK} needs more than a deadline's callback is given, which is the run")
    definitions, expr = project.files[site.path].definitions, callback.value if callback else None
    function = str(expr.constant) if expr and expr.kind == "name" else ""
    scopes = (each for each in definitions.values() if each.span.holds(site.span))
    homes = {each.key for each in scopes if function.partition(".")[0] in each.names}
    if not (room and callback and callback.path == site.path and homes == {""}):
        raise _Lost(f"its {_CALLBACK} is no function that the DAG's module can name")
    name = f"{function.rpartition('.')[2]}_at_deadline"
    the_dag = call(Use("types.SimpleNamespace"), ("dag_id=run[", literal("dag_id"), "]"))
    body: list[Code] = [
        ("run = context[", literal("dag_run"), "]"),
        ("late = run[", literal("dag_run_id"), "]"),
        call(function, the_dag, ("late",), (literal(""),), ("[]",), ("[]",)),
    ]
    return provide(
        project, site.path, room, Helper(name, {"context": (ANY,)}, tuple((1, each) for each in body), 4)
    )
