"""Findings and summaries for a person."""

from collections import Counter
from collections.abc import Iterable

import click

from codemods.findings import Finding
from codemods.model.site import SiteSetting
from codemods.outcome import Outcome
from codemods.report.paths import shown


def render(outcomes: list[Outcome], command: str) -> str:
    findings = [finding for outcome in outcomes for finding in outcome.findings]
    fixable = [finding for finding in findings if finding.fixable]
    fixed = command == "fix"
    sections = {
        "Rewritten": _rewritten(fixable) if fixed else [],
        "fix can rewrite": [] if fixed else [_line(finding, finding.message) for finding in fixable],
        "Now differs on purpose": [
            _line(finding, finding.differs) for finding in fixable if fixed and finding.differs
        ],
        "Advice": [_line(finding, finding.message) for finding in findings if finding.is_advice],
        "Left for a person": [
            _line(finding, finding.message) for outcome in outcomes for finding in outcome.manual
        ],
    }
    blocks = (
        "\n".join([click.style(f"{title}:", bold=True), *lines, "\n"])
        for title, lines in sections.items()
        if lines
    )
    return "".join(blocks) + summary(outcomes, command)


def _line(finding: Finding, message: str) -> str:
    return f"{shown(finding.path)}:{finding.line}:{finding.column}: {finding.rule} [{finding.severity}] {message}"


def _rewritten(findings: list[Finding]) -> list[str]:
    lines: dict[tuple[str, str], dict[int, None]] = {}
    for finding in findings:
        lines.setdefault((finding.path, finding.rule), {})[finding.line] = None
    return [f"{shown(path)}:{','.join(map(str, numbers))}: {rule}" for (path, rule), numbers in lines.items()]


def problems(outcomes: list[Outcome]) -> str:
    return "".join(
        f"error: {shown(p.path)}:{p.line}: {p.cause}\n" for outcome in outcomes for p in outcome.problems
    )


def summary(outcomes: list[Outcome], command: str) -> str:
    lines = [_setting(setting) for outcome in outcomes for setting in outcome.site_settings]
    lines += [note for outcome in outcomes for note in outcome.notes]
    fixable = [finding for outcome in outcomes for finding in outcome.fixable]
    manual = [finding for outcome in outcomes for finding in outcome.manual]
    failed = sum(len(outcome.problems) for outcome in outcomes)
    targets = ", ".join(sorted({outcome.target for outcome in outcomes}))
    lines.append(
        f"Read {_count(sum(outcome.file_count for outcome in outcomes), 'Python file')} for Airflow {targets}."
    )
    if fixable:
        verb = "Rewrote" if command == "fix" else "fix would rewrite"
        files = _count(len({finding.path for finding in fixable}), "file")
        lines.append(f"{verb} {_count(len(fixable), 'place')} in {files}: {_by_rule(fixable)}.")
    if manual:
        lines.append(f"{_count(len(manual), 'finding')} left for a person: {_by_rule(manual)}.")
    if failed:
        lines.append(f"{_count(failed, 'file')} could not be handled.")
    if not (fixable or manual or failed):
        lines.append("Nothing to do.")
    return "".join(f"{line}\n" for line in dict.fromkeys(lines))


def _setting(setting: SiteSetting) -> str:
    source = f"from {shown(setting.path)}:{setting.line}" if setting.path else "Airflow 2's default"
    return f"Old site: {setting.name} = {setting.value} ({'from the options' if setting.from_option else source})."


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _by_rule(findings: Iterable[Finding]) -> str:
    return ", ".join(f"{rule} {number}" for rule, number in Counter(f.rule for f in findings).most_common())
