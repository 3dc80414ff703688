"""The arguments that provider operators have lost, ignore or read differently."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from codemods.data.moves import removed_arguments
from codemods.facts.pipeline import Given, Keyed, Made, Unknown, options_of
from codemods.facts.syntax import Site
from codemods.findings import Finding, Severity, finding
from codemods.model.graph import TaskNode
from codemods.model.project import Project
from codemods.model.site import pinned_versions
from codemods.rewrite.edits import Edit, Replace, Wrap, literal
from codemods.rules._installed import PROVIDER
from codemods.rules._keywords import drop, editable, rename

# Each applies to the operators that have lost the old name.
RENAMED = {
    "await_result": "wait_for_completion",
    "bigquery_conn_id": "gcp_conn_id",
    "google_cloud_storage_conn_id": "gcp_conn_id",
    "max_tries": "max_polling_attempts",
    "node_selectors": "node_selector",
    "s3_conn_id": "aws_conn_id",
    "skip_exit_code": "skip_on_exit_code",
}
RENAMED_IN = {
    ("BatchOperator", "overrides"): "container_overrides",
    ("DynamoDBToS3Operator", "aws_conn_id"): "source_aws_conn_id",
    ("GCSToS3Operator", "bucket"): "gcs_bucket",
    ("GKEDeleteClusterOperator", "name"): "cluster_name",
}
_UNUSED = {
    ("GKEStartPodOperator", "regional"),
    ("EksPodOperator", "pod_context"),
    ("EksPodOperator", "pod_username"),
}
_WAYS_OUT = {
    "channel": "Use channels.",
    "delegate_to": "Use impersonation_chain.",
    "delimiter": "Use match_glob.",
    "hook_params": "Give region_name, verify and botocore_config to the operator itself.",
    "http_conn_id": "Use slack_webhook_conn_id, with the token as that connection's password.",
    "ssh_hook": "Use sftp_hook or ssh_conn_id.",
    "timeout": "Use conn_timeout and cmd_timeout.",
    "token": "Put the token in a connection, and give slack_conn_id.",
    "truncate_table": 'Use method="REPLACE".',
    "volumes": "Use mounts, a list of docker.types.Mount.",
    "waiter_check_interval_seconds": "Use waiter_delay.",
    "waiter_countdown": "Use waiter_max_attempts: the countdown divided by the delay.",
    "webhook_token": "Put the token in a connection, and give slack_webhook_conn_id.",
}
_OF_THE_ARGUMENTS_RULE = ("provide_context", "use_dill")

_CLOUD_PODS = ("GKEStartPodOperator", "EksPodOperator")
_PODS = (
    *_CLOUD_PODS,
    "KubernetesPodOperator",
    "KubernetesJobOperator",
    "SparkKubernetesOperator",
    "kubernetes",
)
_CONTAINERS = ("DockerOperator", "DockerSwarmOperator", "docker")
_IS_DELETE, _ON_FINISH = "is_delete_operator_pod", "on_finish_action"
_EDITED = {*RENAMED, *(old for _, old in RENAMED_IN), _IS_DELETE, "auto_remove", "resources"}
_RESOURCES_OF_ANY_TASK = {"cpus", "ram", "disk", "gpus"}
_CLOUD_POD_NOTE = (
    "GKEStartPodOperator and EksPodOperator now delete a finished pod by default. "
    f'To keep it, as older providers did, give them {_ON_FINISH}="keep_pod".'
)


def find(project: Project) -> Iterator[Finding]:
    found = [(task, each) for task in project.tasks for each in _findings(project, task)]
    fixes = {(task, each.path, each.line, each.column): each.edits for task, each in found}
    takers = _takers(project) if any(fixes.values()) else {}
    for _, each in found:
        place = (each.path, each.line, each.column)
        if all(fixes.get((task, *place)) == each.edits for task in takers.get(place, ())) or not each.edits:
            yield each
        else:
            message = f"{each.message} Other tasks take it from here too, so change it by hand."
            yield replace(each, message=message, fixable=False, edits=(), differs="")


def _takers(project: Project) -> dict[tuple[str, int, int], list[TaskNode]]:
    """The tasks that take an argument from each place. One place may serve operators of several kinds."""
    takers = defaultdict(list)
    for task in project.tasks:
        entries = task.fact.arguments.entries
        givens = [entries[keyword] for keyword in _EDITED.intersection(entries)]
        if task.fact.subclass:
            # Its constructor may take the argument from default_args and pass it on.
            givens += (
                task.defaults.entries[key] for key in _EDITED & entries.keys() & task.defaults.entries.keys()
            )
        for site in (given.written.site for given in givens if given.written):
            takers[site.path, site.span.line, site.span.column + 1].append(task)
    return takers


def _findings(project: Project, task: TaskNode) -> Iterator[Finding]:
    operator = task.fact.operator
    if not operator.startswith("airflow.") or operator.startswith("airflow.providers.standard."):
        return
    if operator.startswith("airflow.providers."):
        yield from _removed(task)
    if task.kind in _PODS:
        yield from _pod_deletion(project, task)
        yield from _pod_resources(task)
    elif task.kind in _CONTAINERS:
        yield from _auto_remove(task)


def _site(task: TaskNode, given: Given) -> Site:
    return given.written.site if given.written else task.fact.site


def _argument(task: TaskNode, keyword: str) -> Given | None:
    return task.given(keyword) or task.defaults.entries.get(keyword)


def _removed(task: TaskNode) -> Iterator[Finding]:
    lost = [name for name in removed_arguments(task.fact.operator) if name not in _OF_THE_ARGUMENTS_RULE]
    successors = {old: RENAMED_IN.get((task.kind, old)) or RENAMED.get(old) for old in lost}
    for old, new in successors.items():
        if given := task.given(old):
            rivals = [name for name in lost if name != old and successors[name] == new and task.given(name)]
            yield _refused(task, given, old, None if rivals else new)
        elif new and (given := task.defaults.entries.get(old)) and not _argument(task, new):
            message = f"{task.kind} now ignores {old} in default_args. Give its tasks {new}."
            yield finding(_site(task, given), "changes", message)


def _refused(task: TaskNode, given: Given, old: str, new: str | None) -> Finding:
    at, message = task.fact.site, f"{task.kind} no longer takes {old}."
    if (task.kind, old) in _UNUSED or (given.value is None and given.written and _is_literal(given)):
        return drop(given, at, message)
    if new and given.value is not None and not task.given(new):
        return rename(given, at, old, new)
    successor = new or RENAMED.get(old)
    way_out = (
        f"Give one {successor}." if successor else _WAYS_OUT.get(old, "Check what it did, and remove it.")
    )
    return finding(_site(task, given), "breaks", f"{message} {way_out}")


def _is_literal(given: Given) -> bool:
    return bool(given.written and given.written.value and given.written.value.kind == "constant")


def _as_choice(given: Given, if_true: str, if_false: str) -> Edit | None:
    """The edit that turns a flag into one of two strings."""
    written = given.written
    if not written or not written.value:
        return None
    path, value = written.path, written.value
    if value.kind == "constant":
        return Replace(path, value.span, (literal(if_true if value.constant else if_false),))
    opening, closing = ("(", ")") if value.kind in ("choice", "lambda") else ("", "")
    return Wrap(
        path, value.span, (literal(if_true), f" if {opening}"), (f"{closing} else ", literal(if_false))
    )


def _pod_deletion(project: Project, task: TaskNode) -> Iterator[Finding]:
    given, at = _argument(task, _IS_DELETE), task.fact.site
    if given is None:
        if task.kind in _CLOUD_PODS and task.value(_ON_FINISH) is None:
            project.notes[_CLOUD_POD_NOTE] = None
        return
    if given.value is None and _is_literal(given):
        return
    site, action = _site(task, given), _argument(task, _ON_FINISH)
    severity: Severity = "modernize" if given.value is True and not action else "changes"
    ignored = f"{_IS_DELETE} is ignored, so the pod is deleted unless {_ON_FINISH} says otherwise."
    value = _as_choice(given, "delete_pod", "keep_pod")
    is_overridden = action and task.given(_ON_FINISH) and not task.given(_IS_DELETE)
    if severity == "changes" and _already_ignores_the_flag(project):
        yield finding(site, "modernize", f"{ignored} The pinned provider ignores it already.")
    elif not value or None in options_of(given.value) or is_overridden or not editable(given):
        yield finding(site, severity, f'{ignored} Write {_ON_FINISH}="delete_pod" or "keep_pod".')
    else:
        is_beside = bool(task.given(_IS_DELETE)) == bool(task.given(_ON_FINISH))
        loser = action if is_beside else None
        renamed = rename(given, at, _IS_DELETE, _ON_FINISH, loser, value, severity=severity)
        may_be_none = renamed.fixable and isinstance(given.value, Unknown)
        yield replace(renamed, differs="If this value is ever None, the pod is now kept." * may_be_none)


def _already_ignores_the_flag(project: Project) -> bool:
    files = project.files.values()
    pinned = pinned_versions(files, f"{PROVIDER}cncf-kubernetes")
    return bool(pinned) and min(pinned)[0] >= 10 and {major for major, _ in pinned_versions(files)} == {2}


def _pod_resources(task: TaskNode) -> Iterator[Finding]:
    given = task.given("resources")
    if given is None:
        return
    value = given.value
    if isinstance(value, Made) and value.dotted.endswith("V1ResourceRequirements"):
        yield rename(
            given, task.fact.site, "resources", "container_resources", task.given("container_resources")
        )
    elif isinstance(value, Made | Unknown) or (
        isinstance(value, Keyed) and not value.entries.keys() <= _RESOURCES_OF_ANY_TASK
    ):
        message = (
            "resources no longer sizes the pod, and refuses requests and limits. "
            "Write container_resources=V1ResourceRequirements(requests={...}, limits={...})."
        )
        yield finding(_site(task, given), "breaks", message)


def _auto_remove(task: TaskNode) -> Iterator[Finding]:
    given = _argument(task, "auto_remove")
    options = options_of(given.value) if given else ()
    if given is None or not any(isinstance(option, bool) for option in options):
        return
    message = 'auto_remove no longer takes a bool: True is now "success", and False "never".'
    # A conditional is exact only if the value is never one of the new strings.
    is_flag = all(isinstance(option, bool) for option in options)
    edit = _as_choice(given, "success", "never") if is_flag and editable(given) else None
    yield finding(_site(task, given), "breaks", message, *filter(None, [edit]))
