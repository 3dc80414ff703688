"""The default, and the type, under which a Param gives what the conf gave."""

from collections.abc import Iterator

from codemods.core.spans import Site, Symbol
from codemods.facts.pipeline import Keyed, Listed, Named, Unknown, Value, is_known, options_of
from codemods.model.graph import DagNode, TaskNode, value_in
from codemods.model.project import Project
from codemods.rules.params.conf_uses import Read
from codemods.rules.params.declarations import REQUIRED, as_json, type_of
from codemods.rules.shared.timing import kinds_of

_SKIPPING_ARGUMENTS = ("soft_fail", "skip_on_exit_code", "skip_when_already_exists", "pre_execute")


class Declined(Exception):
    """Declaring the key could change a run. The message says why, and what a person can do."""


def default_for(project: Project, reads: list[Read], dags: list[DagNode], existing: set[str | None]) -> str:
    """The one default, as JSON or REQUIRED, under which every read gives what it gave."""
    prints_blank = all(
        dag.value("template_undefined") == Named("jinja2.Undefined") and not _is_native(dag) for dag in dags
    )
    first, *others = (_allowed_defaults(read, prints_blank) for read in reads)
    if first[0].startswith(("[", "{")) and _may_share_a_change(project, reads):
        # Each read made a default of its own, so it goes on doing so.
        first, others = ["null"], [each for each in others if REQUIRED in each]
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


def _may_share_a_change(project: Project, reads: list[Read]) -> bool:
    """Whether one read could see what the code did to the value that another, or an earlier turn, gave."""
    is_once = len(reads) == 1 and not reads[0].use.is_repeated
    is_once &= reads[0].position.function in project.context.tasks_by_function
    return not is_once and any(read.use.may_be_changed for read in reads)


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
    for site, value in _sent(project, dags, reads[0].key):
        if any(each is None or isinstance(each, Unknown) for each in options_of(value)):
            raise Declined(
                f"it has no default, and the trigger at {project.where(site, reads[0].path)} may not "
                "send it. A required Param would fail the sender. Give the read a default."
            )


def _always_fails(project: Project, read: Read, dag: DagNode) -> bool:
    """Whether every run of the DAG gets to this read, and fails there if the key is missing."""
    if not read.use.always or dag.fact.escaped:
        return False
    if any(task.trigger_rule != "all_success" or task.fact.escaped for task in dag.tasks):
        return False
    tasks = [
        task for task in read.users.tasks if task.dag is dag and not task.fact.region and not task.is_expanded
    ]
    if not read.position.template:
        direct = project.context.tasks_by_function.get(read.position.function, ())
        # A decorator may catch the error.
        tasks = [
            each for each in tasks if each in direct and each.fact.function and not each.fact.function.wrapped
        ]
    elif dag.given("template_undefined") or _is_native(dag):
        return False
    raising = project.references("airflow.sdk.exceptions.AirflowSkipException")
    symbols = (Symbol(file.path, reference.scope) for file, reference, _ in raising)
    skipping = {task for symbol in symbols for task in project.usage.of_code(symbol).tasks}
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
    sent = _sent(project, dags, reads[0].key, omitted=Named(default))
    return all(value == Named(default) or _has_type(value, wanted) for _, value in sent)


def _sent(
    project: Project, dags: list[DagNode], key: str, omitted: Value = None
) -> Iterator[tuple[Site, Value]]:
    """What each trigger in the project may send to these DAGs under a key."""
    ids = {dag.fact.dag_id for dag in dags}
    for trigger in project.triggers:
        targets, conf = options_of(trigger.value("trigger_dag_id")), trigger.value("conf")
        is_named = all(
            isinstance(each, str) and "{{" not in each and is_known(each) for each in (*targets, *ids)
        )
        if is_named and ids.isdisjoint(targets):
            continue
        is_seen = not trigger.fact.mapped and not trigger.fact.subclass
        if is_seen and (conf is None or isinstance(conf, Keyed)):
            yield trigger.fact.site, value_in(conf, key, omitted) if conf else omitted
        else:
            yield trigger.fact.site, Unknown()
    for phrase in ("trigger_dag", "dags trigger", "/dagRuns"):
        yield from ((site, Unknown()) for site in project.phrases(phrase))


def _has_type(value: Value, wanted: str) -> bool:
    sent = "[]" if isinstance(value, Listed) else "{}" if isinstance(value, Keyed) else as_json(value)
    # A template may render as anything where native rendering is on.
    if sent is None or "{{" in sent:
        return False
    return type_of(sent) == wanted or (type_of(sent), wanted) == ("integer", "number")
