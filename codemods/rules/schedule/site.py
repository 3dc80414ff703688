"""`--schedules site`: keeping the intervals and catchup through the new site's settings."""

from collections.abc import Iterator

from msgspec.structs import replace

from codemods.core.edits import Amend
from codemods.core.findings import Finding
from codemods.core.grouping import grouped
from codemods.core.spans import Site
from codemods.model.graph import DagNode
from codemods.model.project import Project
from codemods.rules.shared.deployment import (
    add_option,
    deployments,
    relative,
    report,
    settings_of,
    shown_option,
)
from codemods.rules.shared.era import shifted_kinds, statement_of
from codemods.rules.shared.stacks import stacks
from codemods.rules.shared.timing import kinds_of


def find(project: Project, dags: list[DagNode], catching_up: list[DagNode]) -> Iterator[Finding]:
    """For the DAGs in `catching_up`, the old site's catchup is known and decides which runs are made."""
    needs = [
        (dag, f"scheduler.create_{kind}_data_intervals", "True")
        for dag in dags
        for kind in sorted(shifted_kinds(project, dag))
        if (dag.schedule or dag.fact.arguments.open) and kinds_of(project, dag) & {kind, "unknown"}
    ]
    needs += (
        (dag, "scheduler.catchup_by_default", project.old_site.consult("catchup_by_default", dag.file).value)
        for dag in catching_up
    )
    by_site = grouped(needs, lambda need: (project.sites.folder_configured(need[0].file), *need[1:]))
    for (_, option, value), group in by_site.items():
        yield from setting(project, statement_of(group[0][0]), option, value, [dag.name for dag, *_ in group])


def setting(project: Project, dag: Site, option: str, value: str, names: list[str]) -> Iterator[Finding]:
    """For the site of the DAG that is written there."""
    stated = settings_of(project, option, dag.path)
    message = f"The new site keeps Airflow 2's runs only with {shown_option(option)} = {value}."
    if any(
        each.value and each.value.lower()[0] not in (value.lower()[0], str(int(value == "True")))
        for _, each in stated
    ):
        edits, message = [], f"{message} The repository sets it otherwise."
    elif not (edits := list(_edits(project, dag.path, option, value))):
        if stated:
            return
        message += (
            " The repository has no configuration to write that in: "
            "set it there, and use --schedules airflow3."
        )
    else:
        message += (
            f" It goes into {', '.join(dict.fromkeys(relative(project, each.path) for each in edits))}."
        )
    made = report(project, dag, "changes", message, *edits)
    yield replace(made, dags=tuple(sorted(set(names))), evidence=dag, turn=0)


def _edits(project: Project, dag_file: str, option: str, value: str) -> Iterator[Amend]:
    """Into each file that configures the site, or failing those into its image or its .env."""
    files = {path: file for path, file in deployments(project) if project.sites.are_one(path, dag_file)}
    stated = {path for path, _ in settings_of(project, option, dag_file)}
    composed = [
        each for each in stacks(project) if each.path in files and each.running("scheduler", "standalone")
    ]
    for stack in composed:
        yield from () if stack.settings(option) else stack.setting(option, value)
    holders = [path for path, file in files.items() if file.sections]
    for kind in ("dockerfile", "dotenv"):
        if not (holders or composed or stated):
            holders = [
                path
                for path, file in files.items()
                if file.kind == kind and file.slot and (file.options or file.pins)
            ]
    for path in (each for each in holders if each not in stated):
        yield from add_option(project, path, option, value)
