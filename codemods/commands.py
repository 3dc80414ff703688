"""What `fix`, `diff` and `check` do with the engine's result."""

import sys
from typing import Any, Literal

import click
from msgspec.structs import replace

from codemods import engine
from codemods.files.discover import discover, group_by_project
from codemods.files.write import write
from codemods.outcome import Outcome
from codemods.report import as_json, patch, text
from codemods.settings import Settings
from codemods.workers import prepare_process

Command = Literal["fix", "diff", "check"]


def run(
    command: Command,
    paths: tuple[str, ...],
    output_format: str,
    no_cache: bool,
    jobs: int | None,
    **options: Any,
) -> int:
    prepare_process()
    settings = Settings(**{name: value for name, value in options.items() if value not in (None, ())})
    outcomes = []
    for root, named in group_by_project(paths).items():
        tree = discover(root, named, settings.exclude)
        outcome = engine.run(tree, settings, command != "check", jobs, not no_cache)
        outcomes.append(_apply(outcome) if command == "fix" else outcome)
    if output_format == "json":
        click.echo(as_json.render(outcomes))
    elif command == "diff":
        click.echo(patch.render(outcomes, colour=sys.stdout.isatty()), nl=False)
    else:
        click.echo(text.render(outcomes, command), nl=False)
    click.echo(text.problems(outcomes), nl=False, err=True)
    if command == "diff" and output_format == "text":
        click.echo(text.summary(outcomes, command), nl=False, err=True)
    if any(outcome.problems for outcome in outcomes):
        return 2
    if command == "diff":
        return int(any(outcome.changes for outcome in outcomes))
    return int(any(outcome.manual or (command == "check" and outcome.fixable) for outcome in outcomes))


def _apply(outcome: Outcome) -> Outcome:
    problems = write(outcome.changes, outcome.together)
    failed = {problem.path for problem in problems}
    return replace(
        outcome,
        findings=tuple(engine.without_fixes_in(failed, outcome.findings)),
        problems=tuple(sorted((*outcome.problems, *problems))),
        changes=tuple(change for change in outcome.changes if change.path not in failed),
    )
