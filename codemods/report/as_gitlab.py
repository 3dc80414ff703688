"""Findings as a GitLab code quality report."""

import msgspec

from codemods.core.findings import Finding
from codemods.core.paths import printable
from codemods.report.fingerprints import fingerprinted
from codemods.report.run import Run
from codemods.report.standing import ERROR, as_finding

_SEVERITIES = {"breaks": "critical", "changes": "major", "modernize": "minor"}


def render(run: Run) -> str:
    """A file that could not be handled is an issue too, or the widget would show it as clean."""
    errors = fingerprinted(run, map(as_finding, run.problems))
    findings = sorted(fingerprinted(run, run.open_findings), key=lambda pair: run.urgency(pair[0]))
    return msgspec.json.encode([_issue(run, *pair) for pair in (*errors, *findings)]).decode() + "\n"


def _issue(run: Run, finding: Finding, fingerprint: str) -> dict[str, object]:
    is_error = finding.rule == ERROR
    return {
        "check_name": finding.rule,
        "description": printable(finding.message if is_error else run.standing_alone(finding)),
        "fingerprint": fingerprint,
        "severity": "blocker" if is_error else "info" if finding.is_advice else _SEVERITIES[finding.severity],
        "location": {"path": run.from_top(finding.path), "lines": {"begin": finding.line}},
    }
