"""The migration report: one HTML file that needs nothing else."""

from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

import jinja2

from codemods.core.findings import Finding
from codemods.core.grouping import grouped
from codemods.core.outcome import Change, SurveyedDag
from codemods.core.paths import printable, shown
from codemods.report import summary
from codemods.report.hunks import hunks
from codemods.report.rules import about
from codemods.report.run import Result, Run, gravest_first

_STATES = {"manual": "Needs a person", "fixable": "fix is enough", "ready": "Ready"}
_LINE_KINDS = {"+": "added", "-": "removed", "@": "hunk"}


class _DagRow(NamedTuple):
    dag: SurveyedDag
    findings: list[Finding]
    counts: Counter[str]
    state: str


def render(run: Run) -> str:
    rows = [row for result in run.results for row in _dag_rows(run, result)]
    rows.sort(key=lambda row: (list(_STATES).index(row.state), -row.counts["manual"], row.dag.name))
    changes = [change for outcome in run.outcomes for change in outcome.changes]
    loader = jinja2.PackageLoader("codemods.report", "page")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.filters |= {"shown": lambda path: printable(shown(path)), "diff_lines": _diff_lines}
    return environment.get_template("report.html").render(
        run=run,
        totals=list(summary.totals(run)),
        notes=summary.notes(run),
        projects=summary.project_table(run),
        states=_STATES,
        dags=rows,
        dags_in_state=Counter(row.state for row in rows),
        rules=list(_rule_rows(run, rows)),
        manual=gravest_first(run.manual),
        differing=[finding for finding in run.fixable if finding.differs],
        changes=changes,
        fixes_in=grouped(run.fixable, lambda finding: finding.path),
        numbers={finding: number for number, finding in enumerate(run.findings)},
        source_line=lambda finding: "".join(
            () if finding.is_discreet else run.lines.of(finding.path)[finding.line - 1 : finding.line]
        ).strip(),
        asset=lambda name: (files("codemods.report") / "page" / name).read_text("utf-8"),
    )


def _dag_rows(run: Run, result: Result) -> Iterator[_DagRow]:
    """A finding counts for the DAGs that its rule names, or else for all that import its file."""
    findings = result.outcome.findings
    general = grouped((each for each in findings if not each.dags), lambda each: each.path)
    by_name = grouped(((name, each) for each in findings for name in each.dags), lambda pair: pair[0])
    namesakes = Counter(name for name, _ in result.outcome.dags)
    unhandled = {problem.path for problem in result.outcome.problems}
    for dag in result.dags:
        own = [each for path in dag.uses & general.keys() for each in general[path]]
        named, is_unique = (each for _, each in by_name.get(dag.name, ())), namesakes[dag.name] == 1
        own += (each for each in named if is_unique or each.path in dag.uses or not each.path.endswith(".py"))
        counts = Counter(map(_kind, own))
        counts["manual"] += len(dag.uses & unhandled)
        yield _DagRow(dag, own, counts, next((state for state in _STATES if counts[state]), "ready"))


def _kind(finding: Finding) -> str:
    return "fixable" if finding.fixable else "advice" if finding.is_advice else "manual"


def _rule_rows(run: Run, dags: list[_DagRow]) -> Iterator[tuple[str, str, Counter[str], int]]:
    """Each rule's name and summary, its findings by kind, and how many DAGs they concern."""
    concerned = Counter(rule for row in dags for rule in {finding.rule for finding in row.findings})
    by_rule = grouped(run.findings, lambda finding: finding.rule)
    for name in sorted(by_rule, key=lambda name: -len(by_rule[name])):
        yield name, about(name)[0], Counter(map(_kind, by_rule[name])), concerned[name]


def _diff_lines(change: Change) -> Iterator[tuple[str, str]]:
    if not change.path.endswith((".py", ".sql", ".hql", ".airflowignore")):
        yield "", "This file may hold secrets, so only `airflow-codemods diff` shows its patch."
        return
    for line in hunks(change):
        text = line.decode("utf-8", "replace").rstrip("\r\n")
        yield _LINE_KINDS.get(text[:1], ""), text
