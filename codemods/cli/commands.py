"""What `fix`, `diff` and `check` do with the engine's result."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

import click
from msgspec.structs import replace

from codemods.cli import questions
from codemods.core.errors import Refusal
from codemods.core.findings import STALE_IGNORE, Finding
from codemods.core.outcome import Outcome
from codemods.core.paths import printable, shown
from codemods.engine import stages
from codemods.engine.workers import prepare_process
from codemods.files.discover import is_handled
from codemods.files.lines import SourceLines
from codemods.report import formats, summary
from codemods.report.run import Command, Result, Run
from codemods.settings.arguments import as_arguments
from codemods.settings.workspaces import Workspace, find_workspaces, workspace_of_file

Answers = dict[str, bool | None]  # by their settings' names


class Request(NamedTuple):
    """The arguments that do not affect what is rewritten."""

    command: Command
    paths: tuple[str, ...]
    output_format: str
    output: Path | None
    stdin_filename: str | None
    exit_zero: bool
    no_cache: bool
    jobs: int | None
    verbose: bool
    baseline: str | None = None
    baseline_use: Literal["compare", "ignore", "update", "prune"] = "ignore"

    @property
    def depth(self) -> stages.Depth:
        if self.command == "fix" and "-" not in self.paths:
            return "writable contents"
        if self.output_format == "html":
            return "page"
        return "findings" if self.command == "check" else "contents"


def run(command: Command, **arguments: Any) -> int:
    """Carry a command out and return its exit code. The arguments are named like its options."""
    prepare_process()
    request = Request(command, **{name: arguments.pop(name) for name in Request._fields if name in arguments})
    options = {name: value for name, value in arguments.items() if value not in (None, ())}
    report = _on_stdin(request, options) if "-" in request.paths else _on_files(request, options)
    report = replace(report, options=(*as_arguments(options), *report.options), is_verbose=request.verbose)
    if request.baseline_use != "ignore":
        report = _with_baselines(request, report)
    _show(request, report)
    if report.problems:
        return 2
    if command == "diff":
        is_clean = not any(outcome.changes or outcome.diffs for outcome in report.outcomes)
    else:
        is_clean = not report.manual and (command == "fix" or not report.fixable)
    return 0 if is_clean or request.exit_zero else 1


def _on_files(request: Request, options: Mapping[str, Any]) -> Run:
    unhandled = [path for path in request.paths if not _can_handle(path)]
    notes = [f"Skipped {shown(path)}: it is no Python, template or configuration file." for path in unhandled]
    if len(unhandled) == len(request.paths):
        raise Refusal("\n".join(notes))
    workspaces = find_workspaces((path for path in request.paths if path not in unhandled), options)
    projects = [(workspace.tree, workspace.settings) for workspace in workspaces]
    outcomes = stages.run_all(projects, request.depth, request.jobs, not request.no_cache)
    answers: Answers = {}
    if request.command == "fix":
        answered = [_answered(request, *each) for each in zip(workspaces, outcomes, strict=True)]
        outcomes = [stages.apply(outcome) for outcome, _ in answered]
        # `verify` has to be told the same.
        answers = answered[0][1] if len(answered) == 1 else {}
    results = list(map(Result, workspaces, outcomes))
    named = {os.path.realpath(path) for path in request.paths}
    links = (link for result in results for link in result.workspace.tree.outward_links)
    for link in (each for each in links if os.path.realpath(each) not in named):
        notes.append(f"Skipped {shown(link)}: it is a link that leaves the project. Name it to include it.")
    return Run(request.command, request.paths, results, SourceLines({}), notes, tuple(as_arguments(answers)))


def _answered(request: Request, workspace: Workspace, outcome: Outcome) -> tuple[Outcome, Answers]:
    """On a terminal, ask what the outcome leaves open, and work it out again with the answers."""
    answers: Answers = {}
    while questions.can_ask() and (answer := questions.ask(outcome, answers)):
        answers |= answer
        if None not in answer.values():
            settings = replace(workspace.settings, **answers)
            outcome = stages.run(workspace.tree, settings, request.depth, request.jobs, not request.no_cache)
    return outcome, answers


def _can_handle(path: str) -> bool:
    name = os.path.basename(os.path.realpath(path))
    return os.path.isdir(path) or (os.path.isfile(path) and is_handled(name))


def _on_stdin(request: Request, options: Mapping[str, Any]) -> Run:
    """The text takes the place of one file in its project. `fix` prints it rewritten."""
    if len(request.paths) > 1 or not request.stdin_filename:
        raise click.UsageError("- must be the only path, and needs --stdin-filename to find its project.")
    if request.output_format == "html":
        raise click.UsageError("The HTML report is made from files, not from stdin.")
    path, content = os.path.realpath(request.stdin_filename), sys.stdin.buffer.read()
    if os.path.isdir(path) or not is_handled(os.path.basename(path)):
        raise click.UsageError("--stdin-filename must name a Python, template or configuration file.")
    workspace = workspace_of_file(path, options)
    outcome = _run_on_draft(request, workspace, {path: content})
    if request.command == "fix":
        from codemods.engine.relocation import followed

        outcome = replace(outcome, findings=tuple(followed(outcome.findings, outcome.changes)))
        outcome = outcome.with_states(is_fixed=True)
        content = outcome.changes[0].after if outcome.changes else content
        click.echo(content, nl=False)
    return Run(request.command, (path,), [Result(workspace, outcome)], SourceLines({path: content}), [])


def _run_on_draft(request: Request, workspace: Workspace, contents: Mapping[str, bytes]) -> Outcome:
    from codemods.engine.draft import drafted, relocated

    with drafted(workspace.tree, contents) as tree:
        outcome = stages.run(tree, workspace.settings, request.depth, request.jobs, cache=False)
    return relocated(outcome, workspace.tree.root)


def _with_baselines(request: Request, report: Run) -> Run:
    from codemods.engine.baseline import Baseline, not_among

    results, notes = [], list(report.notes)
    for workspace, outcome, *_ in report.results:
        baseline = Baseline(request.baseline or workspace.baseline, report.lines)
        if os.path.exists(baseline.path) or (request.baseline and request.baseline_use != "update"):
            baseline.load()
        elif request.baseline_use != "update":
            results.append(Result(workspace, outcome))
            continue
        if request.baseline_use != "compare":
            baseline.update(outcome, workspace.tree.named, accept_new=request.baseline_use == "update")
            baseline.save()
            notes.append(
                f"Wrote {summary.count(len(baseline), 'finding')} to {shown(baseline.path)}. Commit it."
            )
        known, _, settled = baseline.compare(outcome, workspace.tree.named)
        # Old advice would bury the new findings that the gate is about.
        new = tuple(sorted(each for each in not_among(known, outcome.findings) if not _is_old_advice(each)))
        results.append(Result(workspace, replace(outcome, findings=new), baseline.path, len(known), settled))
    return replace(report, results=results, notes=notes)


def _is_old_advice(finding: Finding) -> bool:
    return finding.is_advice and finding.rule != STALE_IGNORE


def _show(request: Request, report: Run) -> None:
    """Standard output holds one document and nothing else."""
    is_for_a_person = request.output_format in ("text", "concise")
    stdout_is_taken = request.command == "fix" and "-" in request.paths
    stream = sys.stderr if stdout_is_taken else sys.stdout
    colour = not request.output and stream.isatty() and not os.environ.get("NO_COLOR")
    document = formats.render(request.output_format, report, colour)
    has_summary = is_for_a_person and request.command != "diff" and not request.output
    if request.output:
        try:
            request.output.write_bytes(document)
        except OSError as error:
            raise Refusal(f"cannot write {request.output}: {error.strerror}") from error
    else:
        click.echo(document, nl=False, err=stdout_is_taken)
    click.echo(summary.problems(report), nl=False, err=True)
    if request.output or request.output_format != "json":
        click.echo(summary.render(report), nl=False, err=stdout_is_taken or not has_summary)
    if request.output:
        click.echo(f"\nWrote {printable(str(request.output))}.", err=True)
