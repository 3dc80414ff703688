"""Report SLAs, which Airflow 3 accepts and ignores.

No miss is recorded, no e-mail is sent and `sla_miss_callback` is never called. Deadline alerts, from 3.1,
watch a whole run and not one task, so the choice of a replacement is left to a person. The opt-in rule
`deadlines` makes it where the meaning carries over, and removes the other SLAs.
"""

from collections import defaultdict
from collections.abc import Iterator

from codemods.core.findings import Finding, finding
from codemods.core.spans import Site
from codemods.facts.pipeline import Given
from codemods.model.project import Project
from codemods.rules.shared import causes

BEFORE = 'BashOperator(task_id="post", bash_command="post.sh", sla=timedelta(hours=2))'

_CONSEQUENCES = {
    "sla": "sla is ignored, so nobody is told when this is late.",
    "sla_miss_callback": "sla_miss_callback is never called.",
}
_DEADLINE = "Give the DAG deadline=DeadlineAlert(...), which watches the whole run"
_BEFORE_DEADLINES = (
    "Deadline alerts replace SLAs from Airflow 3.1. Until then, watch the run from another DAG"
)
_TIMEOUT = "or set execution_timeout and on_failure_callback if a late task may be stopped."
_OPT_IN = "--extend-select deadlines does the first where it can, and else removes the SLA."


def find(project: Project) -> Iterator[Finding]:
    is_left_to_deadlines = "deadlines" in project.rules and project.reaches("3.0")
    dag_names: dict[tuple[str, Site], set[str]] = defaultdict(set)
    for keyword, given, at, names in _arguments(project):
        if given and given.value is not None and not (names and is_left_to_deadlines):
            dag_names[keyword, _origin(given) or at].update(names)
    way_out = _BEFORE_DEADLINES if project.target == "3.0" else _DEADLINE
    for (keyword, site), found in dag_names.items():
        message = f"{_CONSEQUENCES[keyword]} {way_out}, {_TIMEOUT} {_OPT_IN}"
        part = finding(site, "changes", message, dags=tuple(sorted(found)))
        yield causes.part_of(project, "sla", part, keyword)


def _arguments(project: Project) -> Iterator[tuple[str, Given | None, Site, tuple[str, ...]]]:
    for dag in project.dags:
        yield "sla_miss_callback", dag.given("sla_miss_callback"), dag.fact.site, (dag.name,)
        yield "sla", dag.default_args.entries.get("sla"), dag.fact.site, (dag.name,)
    for task in project.tasks:
        if given := task.given("sla") or task.defaults.entries.get("sla"):
            yield "sla", given, task.fact.site, task.dag_names


def _origin(given: Given) -> Site | None:
    """Where the value is written, beyond the factories that only pass it on."""
    return given.written.origin.site if given.written else None
