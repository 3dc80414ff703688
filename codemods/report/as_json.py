"""Findings as JSON."""

import json
import os
from functools import cache, partial

from codemods.core.findings import Problem
from codemods.core.paths import shown
from codemods.report import summary
from codemods.report.run import Run
from codemods.report.standing import Standing


def render(run: Run) -> str:
    standing, path_of = Standing(run), cache(partial(shown, start=os.getcwd()))
    document = {
        "dags": [{"id": dag.name, "path": path_of(dag.file), "state": dag.state} for dag in standing.dags],
        "causes": [
            {
                "blocks": len(cause.dags),
                "rule": cause.first.rule,
                "severity": cause.first.severity,
                "message": cause.first.message,
                "question": cause.first.question,
                "places": [{"path": path_of(each.path), "line": each.line} for each in cause.places],
            }
            for cause in standing.causes
        ],
        "gains": {code: [standing.dags[n].name for n in dags] for code, dags in standing.gains.items()},
        "checklist": [item._asdict() for item in standing.checklist],
        "findings": [
            {
                "path": path_of(each.path),
                "line": each.line,
                "column": each.column,
                "rule": each.rule,
                "message": each.message,
                "fixable": each.fixable,
                "severity": each.severity,
                "differs": each.differs,
                "dags": each.dags,
                "blocks": run.blocks(each),
            }
            for each in run.findings
        ],
        "errors": list(map(_problem, run.problems)),
        "skipped": list(map(_problem, run.skipped)),
        "changed": [path_of(change.path) for outcome in run.outcomes for change in outcome.changes],
        "projects": [
            {"path": shown(each.workspace.home), "target": each.outcome.target, "in_baseline": each.known}
            for each in run.results
        ],
        "notes": [*summary.notes(run), *map(summary.checklist_line, standing.checklist)],
    }
    return json.dumps(document, check_circular=False) + "\n"


def _problem(problem: Problem) -> dict[str, object]:
    return {"path": shown(problem.path), "line": problem.line, "message": problem.cause}
