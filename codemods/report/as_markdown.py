"""Findings as Markdown, short enough for a pull request comment or a job summary."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from codemods.core.findings import Finding
from codemods.core.grouping import grouped
from codemods.core.paths import printable
from codemods.report import summary
from codemods.report.run import Run, explanation
from codemods.report.standing import Standing

# GitHub refuses a comment of more than 65,536 characters, and there are at most eight parts.
_PART_CHARACTERS = 6_000
_CELL_CHARACTERS = 1_500
_FIXES_LISTED_AT_MOST = 20
_PLACES_AT_MOST = 5
_PUNCTUATION = re.compile(r"[\\`*_{}\[\]<>()#+!|~&$@:]")


def render(run: Run) -> str:
    standing, name = Standing(run), run.from_top
    where = partial(summary.places, name=name, at_most=_PLACES_AT_MOST)
    headings, *projects = summary.project_table(run, name)
    causes = (
        [str(len(each.dags)), where(each.places), each.first.rule, each.first.severity, each.first.message]
        for each in standing.causes
    )
    differences = [f"{where(alike)}: {alike[0].differs}" for alike in standing.differences]
    fixes = "Rewritten" if run.command == "fix" else "fix can rewrite"
    blocks = [
        "## Airflow 3 migration",
        _list([*summary.dag_counts(standing), *summary.totals(run)]),
        _table(headings, projects) if len(projects) > 1 else "",
        _section("Left for a person", _table(["DAGs blocked", "Where", "Rule", "Severity", "What"], causes)),
        _section("Differs on purpose", _list([*summary.gains(run, standing), *differences])),
        _section("Check at cut-over", _list(map(summary.checklist_line, standing.checklist), "- [ ]")),
        _section(fixes, _findings(run, run.fixable), is_open=False),
        _section("Advice", _findings(run, run.advice), is_open=False),
        _section("Assumptions and notes", _list(summary.notes(run, name)), is_open=bool(run.skipped)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _section(title: str, body: str, is_open: bool = True) -> str:
    return body and f"<details{' open' * is_open}><summary>{title}</summary>\n\n{body}\n\n</details>"


def _findings(run: Run, findings: list[Finding]) -> str:
    """Each, or if there are many, their number for each rule."""
    if len(findings) <= _FIXES_LISTED_AT_MOST or run.is_verbose:
        rows = ([summary.places([f], run.from_top), f.rule, f.severity, explanation(f)] for f in findings)
        return _table(["Where", "Rule", "Severity", "What"], rows)
    by_rule = sorted(grouped(findings, lambda each: each.rule).items(), key=lambda pair: -len(pair[1]))
    counted = ([str(len(own)), rule, run.rule_texts[rule].summary] for rule, own in by_rule)
    return _table(["Findings", "Rule", "What it does"], counted)


def _list(lines: Iterable[str], bullet: str = "-") -> str:
    return "\n".join(_fitting(f"{bullet} {_text(line)}" for line in lines))


def _table(headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = list(_fitting(f"| {' | '.join(map(_text, row))} |" for row in rows))
    return "\n".join([f"| {' | '.join(headings)} |", "|" + " --- |" * len(headings), *lines]) if lines else ""


def _fitting(lines: Iterator[str]) -> Iterator[str]:
    room = _PART_CHARACTERS
    for line in lines:
        if room <= 0:
            yield f"\n{1 + sum(1 for _ in lines)} more are left out. `--format html` shows them all."
            return
        room -= len(line)
        yield line


def _text(text: str) -> str:
    """No markup, and no mention: a code host links `@name` even when it is escaped."""
    plain = _PUNCTUATION.sub(r"\\\g<0>", printable(text)).replace("@", "@&#8203;")
    return plain if len(plain) <= _CELL_CHARACTERS else plain[:_CELL_CHARACTERS].rstrip("\\") + "…"
