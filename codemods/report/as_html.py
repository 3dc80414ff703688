"""The migration report: one HTML file that needs nothing else. Its script draws the page from this data."""

import contextlib
import json
import os
import re
import subprocess
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from codemods.core.findings import Finding
from codemods.core.paths import printable
from codemods.report import summary
from codemods.report.excerpts import excerpt
from codemods.report.run import Run
from codemods.report.standing import ERROR, Standing, as_finding

_FOLDER = Path(__file__).parent / "page"
_SCRIPTS = ("elements.js", "graphs.js", "view.js", "sections.js", "report.js")


def render(run: Run) -> str:
    data = _data(run)
    scripts = [*(("vendor/dagre.min.js",) if data["rewirings"] else ()), *_SCRIPTS]
    licence = f"/* {_asset('vendor/dagre.min.js.LEGAL.txt')} */\n" if data["rewirings"] else ""
    parts = {
        "STYLE": _asset("report.css"),
        "DATA": json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        "SCRIPT": licence + "\n".join(map(_asset, scripts)),
    }
    return re.sub(r"/\*(STYLE|DATA|SCRIPT)\*/", lambda slot: parts[slot[1]], _asset("report.html"))


def _asset(name: str) -> str:
    return (_FOLDER / name).read_text("utf-8")


def _data(run: Run) -> dict[str, Any]:
    """A `reach` is an index into `reaches`, each of which lists DAGs by their index."""
    standing, name = Standing(run), cache(lambda path: printable(run.from_top(path)))
    data: dict[str, Any] = {key: [] for key in ("reaches", "findings", "diffs", "rewirings", "unnamed")}
    numbered: dict[Finding, int] = {}
    for outcome in run.outcomes:
        numbers, offset = standing.numbers(outcome), len(data["reaches"])
        data["reaches"] += ([numbers[dag] for dag in reach] for reach in outcome.reaches)
        for each in (*map(as_finding, outcome.problems), *outcome.findings):
            if not each.fixable:
                numbered[each] = len(data["findings"])
            data["findings"].append(_told(run, each, offset))
        data["diffs"] += (
            {"path": name(path), "hunks": hunks, "reach": offset + reach}
            for path, hunks, reach in outcome.diffs
        )
        data["unnamed"] += ({"path": name(path), "reach": offset + at} for path, _, at in outcome.unnamed)
        data["rewirings"] += ({"dag": numbers[dag], "sides": sides} for dag, *sides in outcome.rewirings)
    return data | {
        "repository": printable(os.path.basename(run.top)),
        "commit": _commit(run.top),
        "date": datetime.now().astimezone().strftime("%Y-%m-%d %H:%M %Z"),
        "targets": sorted({outcome.target for outcome in run.outcomes}),
        "commands": {each: summary.command_line(run, each, run.paths, name) for each in ("fix", "check")},
        "notes": summary.notes(run, name),
        "projects": summary.project_table(run, name) if len(run.results) > 1 else [],
        "dags": [{"id": dag.name, "path": name(dag.file), "state": dag.state} for dag in standing.dags],
        "causes": [[numbered[each] for each in cause.findings] for cause in standing.causes],
        "gains": standing.gains,
        "checklist": [item._asdict() for item in standing.checklist],
        "rules": {rule: [about, more] for rule, about, more in run.rule_texts.values()},
    }


def _told(run: Run, finding: Finding, offset: int) -> dict[str, object]:
    kind = "fix" if finding.fixable else "advice" if finding.is_advice else "person"
    told = {
        "path": printable(run.from_top(finding.path)),
        "kind": ERROR if finding.rule == ERROR else kind,
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "differs": finding.differs,
        "question": finding.question,
        "edited": [printable(run.from_top(path)) for path in finding.edited],
        "parts": [_told(run, each, offset) for each in finding.parts],
        # The diff shows the code of a fix.
        "code": None if finding.fixable else excerpt(run.lines, finding),
    }
    return {key: value for key, value in told.items() if value} | {
        "line": finding.line,
        "reach": offset + finding.reach,
    }


def _commit(folder: str) -> str:
    """Empty outside a repository, and where git is not installed."""
    with contextlib.suppress(OSError, subprocess.CalledProcessError):
        command = ["git", "rev-parse", "--verify", "--quiet", "HEAD"]
        return subprocess.run(command, cwd=folder, capture_output=True, check=True, text=True).stdout.strip()
    return ""
