"""Report uses of Airflow's metadata database from tasks, callbacks and DAG files, which Airflow 3 blocks.

That covers sessions, the engine, and the model methods and functions that open a session themselves, such
as `DagRun.find`. Helpers are followed across files, and the finding names the tasks that get there. Tests,
web views, timetables and scripts that no DAG reaches keep their access and are not reported.
"""

from collections.abc import Iterator

from codemods.core.findings import Finding, finding
from codemods.core.spans import Site, Symbol
from codemods.core.spelling import first_of
from codemods.facts.file import FileFacts
from codemods.facts.syntax import Reference
from codemods.model.project import Project
from codemods.model.usage import Users

BEFORE = """
@task
def count_failures():
    return len(DagRun.find(dag_id="ledger", state="failed"))
"""

_REST = "Use the REST API (apache-airflow-client)."
_RUNS = "Use ti.get_dr_count() or ti.get_dagrun_state(), else the REST API (apache-airflow-client)."
_STATES = "Use ti.get_task_states() or ti.get_ti_count(), else the REST API (apache-airflow-client)."
_QUERY = f"{_REST} For clean-up, run `airflow db clean` outside Airflow's workers."
_XCOMS = "Read values with ti.xcom_pull(), and delete them through the REST API or with `airflow db clean`."
_TRIGGER = "Use TriggerDagRunOperator, or the REST API (apache-airflow-client)."
_XCOM, _DAG_BAG = "airflow.models.XCom", "airflow.models.DagBag"

# Each use of these needs the database.
_SESSIONS = dict.fromkeys(
    (
        *("airflow.settings.Session", "airflow.settings.engine", "airflow.settings.SQL_ALCHEMY_CONN"),
        *("airflow.utils.session.create_session", "airflow.utils.session.provide_session"),
    ),
    _QUERY,
)
# So does a call of one of these, or of something directly on them.
_CALLED = {
    "airflow.models.DagRun": _RUNS,
    "airflow.models.TaskInstance": _STATES,
    _XCOM: _XCOMS,
    _DAG_BAG: f"Take the running DAG from the context. {_REST}",
    "airflow.api.common.trigger_dag": _TRIGGER,
    "airflow.api.client": _TRIGGER,
    "airflow.utils.db_cleanup.run_cleanup": _QUERY,
    **dict.fromkeys(
        (
            *("airflow.api.common", "airflow.models.DagModel", "airflow.models.Pool"),
            *("airflow.models.clear_task_instances", "airflow.models.dag.get_last_dagrun"),
            *("airflow.models.serialized_dag.SerializedDagModel", "airflow.models.dagcode.DagCode"),
            *("airflow.models.RenderedTaskInstanceFields", "airflow.utils.db.merge_conn"),
        ),
        _REST,
    ),
}
# Making a row, naming a run and building a filter open no session.
_HARMLESS = {"DagRun", "DagModel", "Pool", "XCom", "generate_run_id", "serialize_value", "deserialize_value"}
_HARMLESS |= {"in_", "notin_", "not_in", "is_", "isnot", "is_not", "like", "ilike", "notlike", "between"}
_HARMLESS |= {"desc", "asc", "label", "contains", "startswith", "endswith", "distinct", "has", "any", "op"}
_RUN_BY_WORKERS = ("Operator", "Sensor", "Hook", "Notifier", "Trigger")
_RUN_BY_SERVERS = ("View", "Timetable", "AirflowPlugin")
_CLUSTER_POLICIES = ("dag_policy", "task_policy")
_NAMED_AT_MOST = 3


def find(project: Project) -> Iterator[Finding]:
    dag_files = {dag.file for dag in project.dags if not project.files[dag.file].is_test}
    for file, reference, dotted in project.references(*_SESSIONS, *_CALLED):
        way_out = _way_out(reference, dotted)
        if file.is_test or not way_out:
            continue
        symbol = Symbol(file.path, _owner(project, file, reference))
        if project.symbols.is_in_class(symbol, _RUN_BY_SERVERS):
            continue
        users = project.usage.of_code(symbol)
        # Outside a task, a DagBag mostly just reads files.
        who = _who(users) or (dotted != _DAG_BAG and _who_else(project, symbol, dag_files))
        if who:
            name = ".".join(reference.dotted.split(".")[-2 if _is_method(reference) else -1 :])
            message = f"{name} needs the metadata database, which Airflow 3 closes to {who}. {way_out}"
            yield finding(Site(file.path, reference.span), "breaks", message, dags=users.dag_names)


def _is_method(reference: Reference) -> bool:
    return reference.dotted.split(".")[-2][0].isupper()


def _way_out(reference: Reference, dotted: str) -> str | None:
    """What to do instead, if this use needs the database."""
    if reference.role == "annotation":
        return None
    for name, way_out in _SESSIONS.items():
        if f"{dotted}.".startswith(f"{name}."):
            return way_out
    call, (owner, _, member) = reference.call, dotted.rpartition(".")
    if not call or member in _HARMLESS:
        return None
    # These now go through the task's API, which knows a run only by its id.
    is_served = owner == _XCOM and member in ("get_value", "get_one", "set")
    if is_served and not (call.get("execution_date") or call.get("session")):
        return None
    return next(way_out for name, way_out in _CALLED.items() if f"{dotted}.".startswith(f"{name}."))


def _owner(project: Project, file: FileFacts, reference: Reference) -> str:
    """The key of the definition whose use brings this one about."""
    for key, definition in file.definitions.items():
        if any(decorator.holds(reference.span) for decorator in definition.decorators):
            return key
    return reference.scope or project.symbols.variable_at(file.path, reference.span.line)


def _who(users: Users) -> str:
    tasks = sorted({task.name for task in users.tasks})
    if tasks:
        return f"tasks: {first_of(tasks, _NAMED_AT_MOST)} will fail here"
    if users.callback_tasks or users.callback_dags:
        return "callbacks: this one will fail"
    return ""


def _who_else(project: Project, symbol: Symbol, dag_files: set[str]) -> str:
    """Who gets to code that no task or callback is known to run."""
    above = project.symbols.above(symbol)
    if any(project.symbols.is_in_class(each, _RUN_BY_WORKERS) for each in above):
        return "tasks: any that uses this will fail"
    if any(each.key in _CLUSTER_POLICIES for each in above):
        return "cluster policies: no DAG that they inspect will load"
    at_import = (each for each in above if _runs_at_import(project, each))
    for path, key in at_import:
        if path in dag_files or (symbol == Symbol(path, key) and _is_imported(project, path, dag_files)):
            return "DAG files and their tasks: the import or the task will fail here"
    return ""


def _runs_at_import(project: Project, symbol: Symbol) -> bool:
    definition = project.symbols.definition(symbol)
    return definition is not None and definition.kind in ("module", "variable")


def _is_imported(project: Project, path: str, dag_files: set[str]) -> bool:
    """Whether a DAG file leads to anything that a module defines."""
    symbols = (Symbol(path, key) for key in project.files[path].definitions)
    return any(user.path in dag_files for symbol in symbols for user in project.symbols.above(symbol))
