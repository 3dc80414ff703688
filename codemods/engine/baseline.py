"""The findings that a team has accepted for now, so that `check` fails only on new ones.

The file is JSON Lines: a header with the format's version, then one sorted line for each finding, with
no line numbers. A line with only a path opens each file's findings and outlives them, so that git can
merge two branches that finish neighbouring files.
"""

import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Set
from pathlib import Path
from typing import NamedTuple

from codemods.core.errors import Refusal
from codemods.core.findings import Finding
from codemods.core.outcome import Outcome
from codemods.core.paths import printable, shown
from codemods.files.lines import SourceLines
from codemods.files.source import FileError

VERSION = 1

_HEADER = "airflow-codemods-baseline"
_LINE_NUMBER = re.compile(r"(\bline |\.[a-z]\w*:)\d+")
_COMMENT = re.compile(r"(^|\s)#.*")
_WORD = re.compile(r"\w+")


class Entry(NamedTuple):
    path: str  # relative to the baseline file
    rule: str
    message: str
    code: str  # a digest of the words in the code that the finding is about


class Comparison(NamedTuple):
    known: set[Finding]  # the findings that the baseline holds
    unchecked: list[Entry]  # of files or rules that the run left out
    settled: int  # how many entries the run shows to be dealt with


class Baseline:
    def __init__(self, path: str, lines: SourceLines) -> None:
        self.path = os.path.realpath(path)
        self._folder = os.path.dirname(self.path)
        self._lines = lines
        self._entries: list[Entry] = []
        self._headings: set[str] = set()
        self._relative: dict[str, str] = {}

    def __len__(self) -> int:
        return len(self._entries)

    def load(self) -> None:
        try:
            header, *rows = map(
                json.loads, filter(str.strip, Path(self.path).read_text("utf-8-sig").split("\n"))
            )
            if header[_HEADER] != VERSION:
                raise self._refusal(
                    f"has format {header[_HEADER]}, and this release reads {VERSION}. Upgrade it."
                )
            self._headings = {str(row["path"]) for row in rows}
            self._entries = [
                Entry(*(str(row[key]) for key in Entry._fields)) for row in rows if "rule" in row
            ]
        except OSError as error:
            raise self._refusal(f"cannot be read: {error.strerror}.") from error
        except (ValueError, KeyError, TypeError) as error:
            raise self._refusal(
                "is damaged or holds a merge conflict. Mend it, or delete it and run check --update-baseline."
            ) from error

    def save(self) -> None:
        from codemods.files.write import stage  # `check` seldom writes

        files = {path for path in self._headings if self._exists(path)} | {
            each.path for each in self._entries
        }
        rows = sorted([*((path,) for path in files), *self._entries])
        objects = [{_HEADER: VERSION}, *(dict(zip(Entry._fields, row, strict=False)) for row in rows)]
        content = "".join(f"{json.dumps(each)}\n" for each in objects).encode()
        try:
            if os.path.exists(self.path):
                os.replace(stage(self.path, content), self.path)
            else:
                Path(self.path).write_bytes(content)
        except FileError as error:
            raise self._refusal(f"is left as it was: {error.cause}.") from error
        except OSError as error:
            raise self._refusal(f"cannot be written: {error.strerror}.") from error

    def compare(self, outcome: Outcome, named: Iterable[str]) -> Comparison:
        known = self._match(outcome)
        matched = set(known.values())
        unmatched = [entry for number, entry in enumerate(self._entries) if number not in matched]
        unread = {each.path for each in (*outcome.problems, *outcome.skipped)}
        read = set(map(self._name, set(named) - unread)) if unmatched else ()

        def is_settled(entry: Entry) -> bool:
            return entry.rule in outcome.rules if entry.path in read else not self._exists(entry.path)

        unchecked = [entry for entry in unmatched if not is_settled(entry)]
        return Comparison(set(known), unchecked, len(unmatched) - len(unchecked))

    def update(self, outcome: Outcome, named: Iterable[str], accept_new: bool) -> None:
        """Bring the entries up to date for the files and rules that this run covered."""
        known, unchecked, _ = self.compare(outcome, named)
        self._entries = [*unchecked, *map(self._entry, _gating(outcome) if accept_new else known)]
        self._headings |= {entry.path for entry in self._entries}

    def _match(self, outcome: Outcome) -> dict[Finding, int]:
        """Pair findings with entries one to one, by the closest likeness first."""
        gone = {path for path in self._headings if not self._exists(path)}
        passes: list[tuple[Callable[[Entry], Hashable], set[str]]] = [
            (lambda each: each, self._headings),
            (lambda each: (each.path, each.rule, each.message), self._headings),  # the code was edited
            (lambda each: (each.path, each.rule, each.code), self._headings),  # the message was reworded
            (lambda each: (each.rule, each.message, each.code), gone),  # the file was renamed
        ]
        unmatched = {finding: self._entry(finding) for finding in _gating(outcome)}
        free = dict(enumerate(self._entries))
        known = {}
        for key, paths in passes:
            pools = defaultdict(list)
            for number, entry in free.items() if unmatched else ():
                if entry.path in paths:
                    pools[key(entry)].append(number)
            for finding, entry in list(unmatched.items()):
                if pool := pools.get(key(entry)):
                    known[finding] = pool.pop()
                    del unmatched[finding], free[known[finding]]
        return known

    def _entry(self, finding: Finding) -> Entry:
        end_line, end_column = max(finding.end, (finding.line, finding.column))
        lines = self._lines.of(finding.path)[finding.line - 1 : end_line] or [""]
        lines[-1] = lines[-1][: end_column - 1]
        lines[0] = lines[0][finding.column - 1 :]
        words = (word for line in lines for word in _WORD.findall(_COMMENT.sub("", line)))
        code = hashlib.sha256(" ".join(words).encode()).hexdigest()[:12]
        return Entry(self._name(finding.path), finding.rule, without_line_numbers(finding.message), code)

    def _name(self, path: str) -> str:
        if path not in self._relative:
            inside = path.removeprefix(os.path.join(self._folder, ""))
            relative = inside if inside != path else os.path.relpath(path, self._folder)
            self._relative[path] = relative.replace(os.sep, "/")
        return self._relative[path]

    def _exists(self, name: str) -> bool:
        return os.path.exists(os.path.join(self._folder, name))

    def _refusal(self, complaint: str) -> Refusal:
        return Refusal(printable(f"The baseline {shown(self.path)} {complaint}"))


def _gating(outcome: Outcome) -> list[Finding]:
    """One for each place, so that a known cause does not excuse a new place."""
    return [part for each in outcome.findings if not each.is_advice for part in each.places]


def not_among(known: Set[Finding], findings: Iterable[Finding]) -> Iterator[Finding]:
    """Of a finding that is known at some of its places, the other places."""
    for finding in findings:
        new = [each for each in finding.places if each not in known]
        yield from [finding] if len(new) == len(finding.places) else new


def without_line_numbers(message: str) -> str:
    return _LINE_NUMBER.sub(r"\1N", message)
