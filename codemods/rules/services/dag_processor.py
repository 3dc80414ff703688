"""A Compose service for the DAG processor, as a copy of the scheduler's."""

from collections.abc import Iterator

from codemods.core.edits import Amend, Piece, Quote
from codemods.core.findings import Finding
from codemods.core.spans import Site, Span
from codemods.facts.deployment import Command, Container
from codemods.model.project import Project
from codemods.rules.shared.deployment import report
from codemods.rules.shared.stacks import Stack

_NAME = "dag-processor"
_OF_ONE_CONTAINER = ("ports", "expose", "container_name", "hostname", "healthcheck")
_HEALTH_CHECK = (
    """test: ["CMD-SHELL", 'airflow jobs check --job-type DagProcessorJob --hostname "$${HOSTNAME}"']"""
)
_MISSING = "The scheduler no longer parses DAGs, so without a `dag-processor` service there would be none."


def find(project: Project, stack: Stack) -> Iterator[Finding]:
    schedulers = stack.running("scheduler")
    if not schedulers or stack.running(_NAME):
        return
    scheduler = schedulers[0]
    service, container = scheduler.service, stack.containers[scheduler.service]
    name = service.replace("scheduler", _NAME) if "scheduler" in service else _NAME
    others = [each for each in stack.file.commands if each.service == service and each is not scheduler]
    is_plain = scheduler.is_exact and not (others or scheduler.has_arguments) and name not in stack.containers
    # A file that is laid over this one has to give the copy what it gives the scheduler.
    overlays = [
        each for each in stack.neighbours if service in each.containers and not each.running("scheduler")
    ]
    edits = [_copy(stack.path, name, container, scheduler) if is_plain else None]
    edits += (
        _copy(each.path, name, each.containers[service], None)
        for each in overlays
        if name not in each.containers
    )
    site = Site(stack.path, scheduler.span)
    if None in edits:
        yield report(
            project,
            site,
            "breaks",
            f"{_MISSING} Add one with the scheduler's image, volumes and environment.",
        )
    else:
        yield report(project, site, "breaks", _MISSING, *filter(None, edits))


def _copy(path: str, name: str, scheduler: Container, command: Command | None) -> Amend | None:
    lines, dropped = (
        scheduler.lines,
        [scheduler.keys[key] for key in _OF_ONE_CONTAINER if key in scheduler.keys],
    )
    if lines is None or None in dropped or (command and not lines.holds(command.span)):
        return None
    changes: dict[Span, str] = dict.fromkeys(filter(None, dropped), "")
    if check := scheduler.keys.get("healthcheck"):
        inner = scheduler.indent + scheduler.indent[scheduler.key.column :]
        changes[check] = f"{scheduler.indent}healthcheck:\n{inner}{_HEALTH_CHECK}\n"
    if command:
        changes[command.span] = _NAME
    for span in scheduler.anchors:
        # Each is defined once. What follows it in the copy is the same.
        if not any(each.holds(span) for each in changes):
            changes[Span(span.line, span.column - 1, span.end_line, span.end_column)] = ""
    code: list[Piece] = ["\n" * scheduler.is_spaced + " " * scheduler.key.column + name]
    at = scheduler.key.end
    for span, new in sorted(changes.items()):
        code += (Quote(at.through(span.start)), new)
        at = span.end
    return Amend(path, lines.end, (*code, Quote(at.through(lines))))
