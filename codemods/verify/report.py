"""Print the verdicts as text or JSON."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import get_args

import click
import msgspec

from codemods.verify.judge import Result, Verdict
from codemods.verify.wording import describe

COLOURS = {"same": "green", "changed on purpose": "cyan", "different": "red", "not checked": "yellow"}
LINES_PER_DAG = 12


class Report(msgspec.Struct):
    airflow2: str
    airflow3: str
    results: list[Result]

    @property
    def passed(self) -> bool:
        return all(result.verdict in ("same", "changed on purpose") for result in self.results)

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(result.verdict for result in self.results)
        return {verdict: counts[verdict] for verdict in get_args(Verdict)}


def as_json(report: Report, shown_path: Callable[[Path], str]) -> str:
    dags = [
        {
            "dag_id": result.dag_id,
            "path": shown_path(result.path),
            "verdict": result.verdict,
            "rules": result.rules,
            "reason": result.unchecked,
            "differences": [{**msgspec.to_builtins(d), "message": describe(d)} for d in result.differences],
            "notes": result.notes,
        }
        for result in report.results
    ]
    document = {
        "airflow2": report.airflow2,
        "airflow3": report.airflow3,
        "counts": report.counts,
        "dags": dags,
    }
    return msgspec.json.format(msgspec.json.encode(document)).decode()


def as_text(report: Report, shown_path: Callable[[Path], str]) -> str:
    """The worst verdicts come last, next to the totals."""
    lines = []
    for verdict in ("same", "changed on purpose", "not checked", "different"):
        for result in report.results:
            if result.verdict == verdict:
                lines.append(_heading(result, shown_path(result.path)))
                lines += (f"    {line}" for line in _details(result))
    totals = ", ".join(f"{count} {verdict}" for verdict, count in report.counts.items())
    return "\n".join([*lines, "", f"Airflow {report.airflow2} against {report.airflow3}: {totals}"])


def _heading(result: Result, path: str) -> str:
    rules = f" ({', '.join(result.rules)})" if result.verdict == "changed on purpose" else ""
    subject = f"{result.dag_id} in {path}" if result.dag_id else path
    return f"{click.style(result.verdict + rules, fg=COLOURS[result.verdict], bold=True)}: {subject}"


def _details(result: Result) -> Iterator[str]:
    if result.unchecked:
        yield result.unchecked
    unintended_first = sorted(result.differences, key=lambda difference: difference.rule is not None)
    yield from _capped([describe(d) + (f" [{d.rule}]" if d.rule else "") for d in unintended_first])
    yield from _capped([f"note: {note}" for note in result.notes])


def _capped(lines: Sequence[str]) -> Iterator[str]:
    yield from lines[:LINES_PER_DAG]
    if len(lines) > LINES_PER_DAG:
        yield f"and {len(lines) - LINES_PER_DAG} more, which --format json lists"
