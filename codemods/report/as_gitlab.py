"""Findings as a GitLab code quality report."""

import json

from codemods.core.paths import shown
from codemods.report.fingerprints import fingerprinted
from codemods.report.run import Run, with_next_step

_SEVERITIES = {"breaks": "critical", "changes": "major", "modernize": "minor"}


def render(run: Run) -> str:
    issues = [
        {
            "check_name": finding.rule,
            "description": with_next_step(finding),
            "fingerprint": fingerprint,
            "severity": "info" if finding.is_advice else _SEVERITIES[finding.severity],
            "location": {"path": shown(finding.path), "lines": {"begin": finding.line}},
        }
        for finding, fingerprint in fingerprinted(run.open_findings)
    ]
    return json.dumps(issues) + "\n"
