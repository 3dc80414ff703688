"""The default, and the type, under which a Param gives what the conf gave."""

from collections.abc import Iterator

from codemods.facts.pipeline import Keyed, Listed, Named, Unknown, Value, is_known
from codemods.model.graph import DagNode, TaskNode
from codemods.model.project import Project
from codemods.rules._conf_uses import Read
from codemods.rules._declarations import REQUIRED, as_json, type_of
from codemods.rules._timing import kinds_of

_SKIPPING_ARGUMENTS = ("soft_fail", "skip_on_exit_code", "skip_when_already_exists", "pre_execute")


class Declined(Exception):
    """Declaring the key could change a run. The message says why, and what a person can do."""


def default_for(project: Project, reads: list[Read], dags: list[DagNode], existing: set[str | None]) -> str:
    """The one default, as JSON or REQUIRED, under which every read gives what it gave."""
    prints_blank = all(
        dag.value("template_undefined") == Named("jinja2.Undefined") and not _is_native(dag) for dag in dags
    )
    first, *others = (_allowed_defaults(read, prints_blank) for read in reads)
    common = [each for each in first if all(each in allowed for allowed in others)]
    if not common:
        raise Declined("its reads do not agree on a default. Give them the same one.")
    default = next((each for each in common if existing <= {each}), None)
    if default is None:
        raise Declined(
            "a Param of that name is already declared, with a default that is not known to be the same. "
            "Read it from params by hand."
        )
    if default == REQUIRED:
        _check_required(project, reads, dags)
    return default


def _allowed_defaults(read: Read, prints_blank: bool) -> list[str]:
    use = read.use
    if use.kind == "require":
        return ["null" if use.blank_if_missing and prints_blank else REQUIRED]
    return [use.default_json or "null", *(["null"] if use.null_takes_default else [])]


def _is_native(dag: DagNode) -> bool:
    return bool(dag.value("render_template_as_native_obj"))


def _check_required(project: Project, reads: list[Read], dags: list[DagNode]) -> None:
    if any(kinds_of(project, dag) != {"none"} for dag in dags):
        raise Declined(
            "it has no default, and a scheduled DAG cannot have a required Param. Give the read a default."
        )
    if not all(any(_always_fails(project, read, dag) for read in reads) for dag in dags):
        raise Declined(
            "it has no default, and a required Param would refuse runs that do without it. "
            "Give the read a default."
        )
    if None in _sent(project, dags, reads[0].key):
        raise Declined(
            "a TriggerDagRunOperator sends it as None, which a required Param refuses. "
            "Give the read a default."
        )


def _always_fails(project: Project, read: Read, dag: DagNode) -> bool:
    """Whether every run of the DAG gets to this read, and fails there if the key is missing."""
    reading = read.reading
    if not read.use.always or dag.fact.escaped:
        return False
    if any(task.trigger_rule != "all_success" or task.fact.escaped for task in dag.tasks):
        return False
    tasks = [
        task for task in read.users.tasks if task.dag is dag and not task.fact.region and not task.is_expanded
    ]
    if not reading.template:
        direct = project.context.tasks_by_function.get(f"{reading.path}:{reading.access.scope}", ())
        # A decorator may catch the error.
        tasks = [
            each for each in tasks if each in direct and each.fact.function and not each.fact.function.wrapped
        ]
    elif dag.given("template_undefined") or _is_native(dag):
        return False
    skipping = {
        task
        for file, reference, _ in project.references("airflow.sdk.exceptions.AirflowSkipException")
        for task in project.usage.of_code(f"{file.path}:{reference.scope}").tasks
    }
    return any(
        task not in skipping
        and not (task.given("soft_fail") or task.given("pre_execute"))
        and not any(each in skipping or _may_skip(each) for each in task.walk(downwards=False))
        for task in tasks
    )


def _may_skip(task: TaskNode) -> bool:
    is_told_to = any(task.given(name) or name in task.defaults.entries for name in _SKIPPING_ARGUMENTS)
    exits_skipped = "exit 99" in str(task.value("bash_command"))
    return task.is_branch or task.is_short_circuit or task.is_expanded or is_told_to or exits_skipped


def may_type(project: Project, default: str, dags: list[DagNode], reads: list[Read]) -> bool:
    """Whether the default implies a type, and everything that the project sends has it."""
    wanted = type_of(default)
    # The form does not let a typed field stay empty.
    if wanted is None or default in ('""', "[]") or any(read.use.null_takes_default for read in reads):
        return False
    return all(_has_type(value, wanted) for value in _sent(project, dags, reads[0].key))


def _sent(project: Project, dags: list[DagNode], key: str) -> Iterator[Value]:
    """What the project's TriggerDagRunOperators may send to these DAGs under a key."""
    ids = {dag.fact.dag_id for dag in dags}
    for trigger in project.triggers:
        target, conf = trigger.value("trigger_dag_id"), trigger.value("conf")
        is_named = isinstance(target, str) and "{{" not in target and all(map(is_known, (target, *ids)))
        if conf is None or (is_named and target not in ids):
            continue
        if not isinstance(conf, Keyed) or conf.open:
            yield Unknown()
        elif key in conf.entries:
            yield conf.entries[key].value


def _has_type(value: Value, wanted: str) -> bool:
    sent = "[]" if isinstance(value, Listed) else "{}" if isinstance(value, Keyed) else as_json(value)
    # A template may render as anything where native rendering is on.
    if sent is None or "{{" in sent:
        return False
    return type_of(sent) == wanted or (type_of(sent), wanted) == ("integer", "number")
