"""Print the verdicts as text or JSON."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from textwrap import shorten
from typing import get_args

import click
import msgspec

from codemods.core.grouping import grouped
from codemods.verify.judge import Result, Verdict
from codemods.verify.wording import describe

COLOURS = {"same": "green", "changed on purpose": "cyan", "different": "red", "not checked": "yellow"}
LINES_PER_DAG = 12
LONGEST_NOTE = 600
ShownPath = Callable[[Path], str]


class Report(msgspec.Struct):
    airflow2: str
    airflow3: str
    results: list[Result]
    notes: list[str]  # About the environments.

    @property
    def passed(self) -> bool:
        return all(result.verdict in ("same", "changed on purpose") for result in self.results)

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(result.verdict for result in self.results)
        return {verdict: counts[verdict] for verdict in get_args(Verdict)}


def as_json(report: Report, shown_path: ShownPath) -> str:
    dags = [
        {
            "dag_id": result.dag_id,
            "path": shown_path(result.path),
            "verdict": result.verdict,
            "rules": result.rules,
            "reason": result.unchecked and str(result.unchecked),
            "differences": [{**msgspec.to_builtins(d), "message": describe(d)} for d in result.differences],
            "notes": result.notes,
            "stand_ins": result.stand_ins,
        }
        for result in report.results
    ]
    document = {
        "airflow2": report.airflow2,
        "airflow3": report.airflow3,
        "counts": report.counts,
        "notes": report.notes,
        "dags": dags,
    }
    return msgspec.json.format(msgspec.json.encode(document)).decode()


def as_text(report: Report, shown_path: ShownPath) -> str:
    """The worst verdicts come last, next to the totals."""
    lines: list[str] = []
    for verdict in ("same", "changed on purpose", "not checked", "different"):
        results = [result for result in report.results if result.verdict == verdict]
        for group in sorted(grouped(results, _cause).values(), key=len):
            lines += _alone(group[0], shown_path) if len(group) == 1 else _together(group, shown_path)
    totals = ", ".join(f"{count} {verdict}" for verdict, count in report.counts.items())
    notes = (
        shorten(each, LONGEST_NOTE, placeholder=" and more; --format json lists them all")
        for each in report.notes
    )
    lines += ["", *notes, f"Airflow {report.airflow2} against {report.airflow3}: {totals}"]
    return "\n".join(lines)


def _cause(result: Result) -> object:
    """What it shares with others that did not load for the same reason."""
    if result.unchecked and not result.differences and not result.notes:
        return result.unchecked[:2]
    errors = [each.after for each in result.differences if each.aspect == "import"]
    return (errors[0], result.differences[0].before) if errors else id(result)


def _alone(result: Result, shown_path: ShownPath) -> Iterator[str]:
    rules = f" ({', '.join(result.rules)})" if result.verdict == "changed on purpose" else ""
    yield f"{_styled(result, rules)}: {_subject(result, shown_path)}"
    unintended_first = sorted(result.differences, key=lambda difference: difference.rule is not None)
    details = [
        *([str(result.unchecked)] if result.unchecked else []),
        *_capped([describe(d) + (f" [{d.rule}]" if d.rule else "") for d in unintended_first]),
        *_capped([f"note: {note}" for note in result.notes]),
        *_stand_ins([result]),
    ]
    yield from (f"    {line}" for line in details)


def _together(group: Sequence[Result], shown_path: ShownPath) -> Iterator[str]:
    first, dags = group[0], [result.dag_id is not None for result in group]
    kind = "DAGs" if all(dags) else "DAGs and files" if any(dags) else "files"
    cause = first.unchecked.cause if first.unchecked else describe(first.differences[0])
    yield f"{_styled(first, '', group)}: {len(group)} {kind}, for one cause"
    places = (result.unchecked.place if result.unchecked else "" for result in group)
    subjects = [
        _subject(each, shown_path) + (at and f" (at {at})") for each, at in zip(group, places, strict=True)
    ]
    remedy = (
        [f"to get past it: {first.unchecked.remedy}"] if first.unchecked and first.unchecked.remedy else []
    )
    yield from (f"    {line}" for line in (cause, *remedy, *_capped(subjects), *_stand_ins(group)))


def _styled(result: Result, rules: str, group: Sequence[Result] = ()) -> str:
    stood_in = ", with stand-ins" * any(each.stand_ins for each in group or [result])
    return click.style(result.verdict + rules + stood_in, fg=COLOURS[result.verdict], bold=True)


def _subject(result: Result, shown_path: ShownPath) -> str:
    return f"{result.dag_id} in {shown_path(result.path)}" if result.dag_id else shown_path(result.path)


def _stand_ins(results: Sequence[Result]) -> list[str]:
    names = sorted({name for result in results for name in result.stand_ins})
    return [f"stand-ins: {', '.join(names)}"] if names else []


def _capped(lines: Sequence[str]) -> Iterator[str]:
    yield from lines[:LINES_PER_DAG]
    if len(lines) > LINES_PER_DAG:
        yield f"and {len(lines) - LINES_PER_DAG} more; --format json lists them all"
