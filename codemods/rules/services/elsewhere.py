"""What a site needs where no Compose file starts it: in Helm values, manifests, scripts and airflow.cfg."""

from collections.abc import Iterator

from codemods.airflow.deployment import FAB_AUTH_MANAGER
from codemods.core.findings import Finding
from codemods.core.grouping import grouped
from codemods.core.spans import Site
from codemods.facts.deployment import CHART_VALUES
from codemods.model.project import Project
from codemods.rules.services.compose import EXECUTION_API, JWT_SECRET
from codemods.rules.shared.deployment import (
    AUTH_MANAGER,
    add_option,
    deployments,
    report,
    settings_of,
    shown_option,
    signs_of_users,
)
from codemods.rules.shared.stacks import SERVERS, stacks


def find(project: Project) -> Iterator[Finding]:
    yield from _charts(project)
    yield from _schedulers(project)
    yield from _users(project)


def _charts(project: Project) -> Iterator[Finding]:
    for path, file in deployments(project):
        if old := [each for each in file.marks if each.text in CHART_VALUES]:
            changes = ", ".join(f"`{name}` by `{CHART_VALUES[name]}`" for name, _ in old)
            message = f"Airflow 3 needs the official Helm chart at 1.19 or later. There, replace {changes}."
            yield report(project, Site(path, min(each.span for each in old)), "changes", message)


def _schedulers(project: Project) -> Iterator[Finding]:
    """The chart starts a DAG processor by itself."""
    files = ((path, file) for path, file in deployments(project) if file.kind != "helm" or not file.marks)
    calls = [(path, each) for path, file in files for each in file.commands if not each.service]
    for own in grouped(calls, lambda pair: project.sites.folder_served(pair[0])).values():
        processors = [path for path, each in own if each.name == "dag-processor"]
        schedulers = [Site(path, each.span) for path, each in own if each.name == "scheduler"]
        if schedulers and not processors:
            first = schedulers[0]
            lacking = [
                shown_option(each)
                for each in (EXECUTION_API, JWT_SECRET)
                if not any(
                    project.sites.files[path].kind != "compose"
                    for path, _ in settings_of(project, each, first.path)
                )
            ]
            message = "The scheduler no longer parses DAGs: start `airflow dag-processor` beside it."
            message += (
                f" Tasks call the API server, so on several hosts give them all {' and '.join(lacking)}."
                * bool(lacking)
            )
            yield report(project, first, "breaks", message)


def _users(project: Project) -> Iterator[Finding]:
    files = project.sites.files
    composed = [each.path for each in stacks(project) if each.running(*SERVERS, "standalone")]
    # The chart and the managed services choose the auth manager themselves.
    settled = [
        *composed,
        *(path for path, file in files.items() if file.managed or (file.kind == "helm" and file.marks)),
    ]
    for signs in grouped(
        project.shared(signs_of_users), lambda each: project.sites.folder_served(each.path)
    ).values():
        first = min(signs, key=lambda each: (each.path.endswith(".py"), each))
        if settings_of(project, AUTH_MANAGER, first.path) or any(
            project.sites.are_one(first.path, each) for each in settled
        ):
            continue
        configs = (path for path, file in files.items() if file.kind == "cfg" and file.sections)
        own = [path for path in configs if project.sites.are_one(path, first.path)]
        edits = [edit for path in own for edit in add_option(project, path, AUTH_MANAGER, FAB_AUTH_MANAGER)]
        message = (
            "Users and roles need the FAB auth manager: "
            f"set {shown_option(AUTH_MANAGER)} to {FAB_AUTH_MANAGER}."
        )
        yield report(project, first, "breaks", message, *edits)
