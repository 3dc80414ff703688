"""The end of a run's output: how far the DAGs are, what holds them up, what will differ, and what to do."""

import os
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from codemods.core.findings import Finding
from codemods.core.outcome import ChecklistItem, SiteSetting
from codemods.core.paths import printable, shown
from codemods.core.spelling import first_of
from codemods.report.run import Result, Run
from codemods.report.standing import Cause, Standing

Namer = Callable[[str], str]  # writes a path for the reader

_TOP_CAUSES = 5
_PATHS_WORTH_REPEATING = 3
_FINDINGS_WORTH_A_REPORT = 20
_NAMED_AT_MOST = 3
_GAINERS_NAMED_IN_PLACE = 12


def problems(run: Run) -> str:
    return "".join(f"error: {printable(f'{shown(p.path)}:{p.line}: {p.cause}')}\n" for p in run.problems)


def render(run: Run) -> str:
    standing = Standing(run)
    causes = [cause for cause in standing.causes if not cause.first.question]
    at_most = len(standing.dags) if run.is_verbose else _NAMED_AT_MOST
    has_long_gains = any(len(dags) > _GAINERS_NAMED_IN_PLACE for dags in standing.gains.values())
    blocks = (
        list(gains(run, standing)) if has_long_gains else [],  # where they push nothing out of view
        notes(run),
        _aligned(project_table(run)) if len(run.results) > 1 else [],
        [*totals(run), *dag_counts(standing)],
        _titled("What blocks the most DAGs", _top_causes(causes)),
        _titled("Open questions", (f"- {cause.first.message}" for cause in standing.questions)),
        _titled(
            "Now differs" if run.command == "fix" else "Will differ",
            _differences(run, standing, not has_long_gains),
        ),
        _titled("Check at cut-over", (f"- {checklist_line(item, at_most)}" for item in standing.checklist)),
        _titled("Next", _next_steps(run, causes)),
    )
    return "\n".join("".join(f"{printable(line)}\n" for line in block) for block in blocks if block)


def _titled(title: str, lines: Iterable[str]) -> list[str]:
    indented = [f"  {line}" for line in lines]
    return indented and [f"{title}:", *indented]


def dag_counts(standing: Standing) -> Iterator[str]:
    if standing.dags:
        ready, fix, person = (standing.counts[state] for state in ("ready", "fix", "person"))
        yield (
            f"{count(len(standing.dags), 'DAG')}: {ready} ready, {fix} ready after fix, "
            f"{person} {'needs' if person == 1 else 'need'} a person."
        )


def _top_causes(causes: list[Cause]) -> Iterator[str]:
    blocking = [cause for cause in causes if cause.dags]
    for cause in blocking[:_TOP_CAUSES]:
        first = cause.first
        yield f"{count(len(cause.dags), 'DAG'):>9}  {places(cause.places)}: {first.rule} [{first.severity}]"
        yield f"{'':9}  {first.message}"
    if others := blocking[_TOP_CAUSES:]:
        yield f"{'':9}  … and {count(len(others), 'more cause')}, with up to {len(others[0].dags)} each"
    if rest := [each for cause in causes if blocking and not cause.dags for each in cause.findings]:
        yield f"{'no DAG':>9}  {count(len(rest), 'finding')} in the deployment, tests or other code"


def places(findings: Sequence[Finding], name: Namer = shown, at_most: int = 1) -> str:
    """The first few, and how many more."""
    more = f" and {count(len(findings) - at_most, 'more place')}" if len(findings) > at_most else ""
    return ", ".join(f"{name(each.path)}:{each.line}" for each in findings[:at_most]) + more


def _differences(run: Run, standing: Standing, with_names: bool) -> Iterator[str]:
    if differing := [finding for alike in standing.differences for finding in alike]:
        yield f"- Behaviour differs on purpose in {count(len(differing), 'place')}: {by_rule(differing)}."
    yield from (f"- {line}" for line in gains(run, standing, with_names))


def gains(run: Run, standing: Standing, with_names: bool = True) -> Iterator[str]:
    for code, dags in standing.gains.items():
        verb = "gained" if run.command == "fix" else "will gain"
        names = ": " + ", ".join(standing.dags[n].name for n in dags) if with_names else ", as named above"
        yield f"{count(len(dags), 'DAG')} {verb} {code}{names}."


def checklist_line(item: ChecklistItem, at_most: int = _NAMED_AT_MOST) -> str:
    return f"{item.text} It concerns {first_of(item.dags, at_most)}." if item.dags else item.text


def notes(run: Run, name: Namer = shown) -> list[str]:
    """What was assumed, and what was left out."""
    settings = (_setting(setting, name) for outcome in run.news for setting in outcome.site_settings)
    own = (note for outcome in run.news for note in outcome.notes)
    skipped = (
        f"Skipped {name(each.path)}:{each.line}: {each.cause.partition('. ')[0].rstrip('.')}. "
        "It has nothing of Airflow, and no DAG imports it."
        for each in run.skipped
    )
    found = [*settings, *own, *skipped, *run.notes]
    if any(result.workspace.settings.select and result.outcome.dags for result in run.results):
        found.append("Only the selected rules ran, so a DAG that counts as ready may have other work left.")
    reported = {path for result in run.results for path in result.workspace.tree.named}
    if unnamed := sorted({each.path for outcome in run.outcomes for each in outcome.unnamed} - reported):
        listed = first_of(list(map(name, unnamed)), _NAMED_AT_MOST)
        found.append(f"These DAGs also wait for work in files that you did not name: {listed}.")
    return list(dict.fromkeys(found))


def _setting(setting: SiteSetting, name: Namer) -> str:
    source = f"from {name(setting.path)}:{setting.line}" if setting.path else "Airflow 2's default"
    source = "from your settings" if setting.from_option else source
    return f"Old site: {setting.name} = {setting.value} ({source}{'; in doubt' * setting.disputed})."


def project_table(run: Run, name: Namer = shown) -> list[list[str]]:
    """A row of headings, then one for each project."""
    fixable = "Rewritten" if run.command == "fix" else "Fixable"
    headings = ["Project", "Target", "Files", "DAGs", fixable, "Manual", "Baseline", "Errors"]
    return [headings, *(_project_row(result, name) for result in run.results)]


def _project_row(result: Result, name: Namer) -> list[str]:
    outcome = result.outcome
    numbers = (outcome.file_count, len(outcome.dags), len(outcome.fixable), len(outcome.manual))
    known = result.known if result.baseline else "-"
    cells = map(str, (*numbers, known, len(outcome.problems)))
    return [printable(name(result.workspace.home)), outcome.target, *cells]


def _aligned(rows: list[list[str]]) -> list[str]:
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, cells, others)]) for name, *cells in rows]


def totals(run: Run) -> Iterator[str]:
    fixable, manual, known = run.fixable, run.manual, sum(result.known for result in run.results)
    files = sum(outcome.file_count for outcome in run.outcomes)
    targets = ", ".join(sorted({outcome.target for outcome in run.outcomes}))
    yield f"Read {count(files, 'Python file')} for Airflow {targets}."
    if known:
        yield f"The baseline holds {count(known, 'known finding')}; --no-baseline lists them, and advice too."
    if fixable:
        verb = "Rewrote" if run.command == "fix" else "fix would rewrite"
        places = f"{count(len(fixable), 'place')} in {count(len(_files_rewritten(run)), 'file')}"
        yield f"{verb} {places}: {by_rule(fixable)}."
    if manual:
        yield f"{count(len(manual), 'finding')} left for a person: {by_rule(manual)}."
    if run.problems:
        yield f"{count(len(run.problems), 'file')} could not be handled."
    if not (fixable or manual or run.problems):
        is_empty = not any(result.workspace.tree.named for result in run.results)
        yield "No files to check." if is_empty else "No new findings." if known else "Nothing to do."


def _files_rewritten(run: Run) -> set[str]:
    return {path for finding in run.fixable for path in finding.files_rewritten}


def _next_steps(run: Run, causes: list[Cause]) -> Iterator[str]:
    has_baseline = any(result.baseline for result in run.results)
    fixable, manual, check = run.fixable, run.manual, command_line(run, "check", run.paths)
    if run.problems:
        yield "Mend the files named after `error:`, or leave them out with --exclude."
    if questions := sorted({each.question for each in manual if each.question}):
        yield f"Answer in pyproject.toml, under [tool.airflow-codemods]: {_keys(questions)}"
    if any(outcome.changes for outcome in run.outcomes) and run.command == "diff":
        from codemods.report.patch import folder_to_apply_in

        if (folder := folder_to_apply_in(run)) != os.getcwd():
            yield f"The patch's paths start at {shown(folder)}, so run `git apply` there."
    if fixable and run.command != "fix":
        preview = " (diff shows the patch)" * (run.command == "check")
        # `fix` knows no baseline, and whoever added one file does not want the rest rewritten.
        files = sorted(_files_rewritten(run)) if has_baseline else run.paths
        yield f"Rewrite what can be rewritten{preview}: {command_line(run, 'fix', files)}"
    if rule := next((each.first.rule for each in causes if each.first.rule in run.rule_texts), None):
        yield f"Edit what is left. To read up on a rule: airflow-codemods rules {rule}"
        yield f"To accept a finding as it is, add the comment: # airflow-codemods: ignore[{rule}]"
    if fixable and run.command == "fix":
        paths = run.paths if len(run.paths) == 1 else [run.top]
        yield f"Review, then compare on real Airflow: {command_line(run, 'verify', paths)} --before HEAD"
    if run.command == "check" and len(fixable) + len(manual) > _FINDINGS_WORTH_A_REPORT:
        if not any(outcome.diffs for outcome in run.outcomes):
            yield f"See it all by DAG: {check} --format html --output migration.html"
        if not has_baseline:
            yield f"Fail only on new findings from now on: {check} --update-baseline"
    if settled := sum(result.settled for result in run.results):
        yield f"Drop {count(settled, 'settled finding')} from the baseline: {check} --prune-baseline"


def _keys(questions: list[str]) -> str:
    return ", ".join(f"{question} = true or false" for question in questions)


def command_line(run: Run, command: str, paths: Sequence[str], name: Namer = shown) -> str:
    """With the options of this run."""
    names = (name(os.path.abspath(path)) for path in paths)
    safe = (f"./{each}" if each.startswith("-") else each for each in names)
    listed = shlex.join(safe) if len(paths) <= _PATHS_WORTH_REPEATING else "PATH..."
    return f"airflow-codemods {command} {listed} {shlex.join(run.options)}".rstrip()


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def by_rule(findings: list[Finding]) -> str:
    return ", ".join(f"{rule} {number}" for rule, number in Counter(f.rule for f in findings).most_common())
