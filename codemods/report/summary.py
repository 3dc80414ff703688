"""The end of a run's output: what was assumed, what was found and what to do next."""

import os
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from codemods.core.findings import Finding
from codemods.core.outcome import SiteSetting
from codemods.core.paths import printable, shown
from codemods.core.spelling import first_of
from codemods.report.run import Result, Run

_PATHS_WORTH_REPEATING = 3
_FINDINGS_WORTH_A_REPORT = 20


def problems(run: Run) -> str:
    return "".join(f"error: {printable(f'{shown(p.path)}:{p.line}: {p.cause}')}\n" for p in run.problems)


def render(run: Run) -> str:
    table = _aligned(project_table(run)) if len(run.results) > 1 else []
    steps = [f"  {step}" for step in _next_steps(run)]
    heading = "Next, with the same options:" if run.has_options else "Next:"
    blocks = (notes(run), table, list(totals(run)), [heading, *steps] if steps else [])
    return "\n".join("".join(f"{printable(line)}\n" for line in block) for block in blocks if block)


def notes(run: Run) -> list[str]:
    # Where the baseline holds every finding, what was assumed for them is old news.
    outcomes = [each.outcome for each in run.results if each.outcome.findings or not each.known]
    settings = (_setting(setting) for outcome in outcomes for setting in outcome.site_settings)
    own = (note for each in outcomes for note in each.notes)
    checklist = (
        f"{text} It concerns {first_of(dags, 3)}." if dags else text
        for each in outcomes
        for text, dags in each.checklist
    )
    return list(dict.fromkeys([*settings, *own, *checklist, *run.notes]))


def _setting(setting: SiteSetting) -> str:
    source = f"from {shown(setting.path)}:{setting.line}" if setting.path else "Airflow 2's default"
    source = "from your settings" if setting.from_option else source
    return f"Old site: {setting.name} = {setting.value} ({source}{'; in doubt' * setting.disputed})."


def project_table(run: Run) -> list[list[str]]:
    """A row of headings, then one for each project."""
    fixable = "Rewritten" if run.command == "fix" else "Fixable"
    headings = ["Project", "Target", "Files", "DAGs", fixable, "Manual", "Baseline", "Errors"]
    return [headings, *map(_project_row, run.results)]


def _project_row(result: Result) -> list[str]:
    outcome = result.outcome
    numbers = (outcome.file_count, len(outcome.dags), len(outcome.fixable), len(outcome.manual))
    known = result.known if result.baseline else "-"
    cells = map(str, (*numbers, known, len(outcome.problems)))
    return [printable(shown(result.workspace.home)), outcome.target, *cells]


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
        places = f"{count(len(fixable), 'place')} in {count(len({each.path for each in fixable}), 'file')}"
        yield f"{verb} {places}: {_by_rule(fixable)}."
    if differing := [finding for finding in fixable if finding.differs]:
        yield f"Behaviour differs on purpose in {count(len(differing), 'place')}: {_by_rule(differing)}."
    if manual:
        yield f"{count(len(manual), 'finding')} left for a person: {_by_rule(manual)}."
    if run.problems:
        yield f"{count(len(run.problems), 'file')} could not be handled."
    if not (fixable or manual or run.problems):
        is_empty = not any(result.workspace.tree.named for result in run.results)
        yield "No files to check." if is_empty else "No new findings." if known else "Nothing to do."


def _next_steps(run: Run) -> Iterator[str]:
    paths, has_baseline = _as_arguments(run.paths), any(result.baseline for result in run.results)
    fixable, manual = run.fixable, run.manual
    if run.problems:
        yield "Mend the files named after `error:`, or leave them out with --exclude."
    if run.command == "diff" and fixable:
        from codemods.report.patch import folder_to_apply_in

        if (folder := folder_to_apply_in(run)) != os.getcwd():
            yield f"The patch's paths start at {shown(folder)}, so run `git apply` there."
    if fixable and run.command != "fix":
        preview = " (diff shows the patch)" * (run.command == "check")
        # `fix` knows no baseline, and whoever added one file does not want the rest rewritten.
        files = _as_arguments(sorted({each.path for each in fixable})) if has_baseline else paths
        yield f"Rewrite what can be rewritten{preview}: airflow-codemods fix {files}"
    if manual:
        rule = Counter(finding.rule for finding in manual).most_common(1)[0][0]
        yield f"Edit what is left, [breaks] first. To read up on a rule: airflow-codemods rules {rule}"
        yield f"To accept one as it is, add the comment: # airflow-codemods: ignore[{rule}]"
    if fixable and run.command == "fix":
        yield f"Review, then compare on real Airflow: airflow-codemods verify {paths} --before HEAD"
    if run.command == "check" and len(fixable) + len(manual) > _FINDINGS_WORTH_A_REPORT:
        yield f"See it all by DAG: airflow-codemods check {paths} --format html --output migration.html"
        if not has_baseline:
            yield f"Fail only on new findings from now on: airflow-codemods check {paths} --update-baseline"
    if settled := sum(result.settled for result in run.results):
        prune = f"airflow-codemods check {paths} --prune-baseline"
        yield f"Drop {count(settled, 'settled finding')} from the baseline: {prune}"


def _as_arguments(paths: Sequence[str]) -> str:
    return shlex.join(map(shown, paths)) if len(paths) <= _PATHS_WORTH_REPEATING else "PATH..."


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _by_rule(findings: list[Finding]) -> str:
    return ", ".join(f"{rule} {number}" for rule, number in Counter(f.rule for f in findings).most_common())
