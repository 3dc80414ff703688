"""Compare the code that tasks and callbacks reach with what it was, and with what `fix` makes of it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from codemods.core.grouping import grouped
from codemods.verify.differences import ABSENT, Difference
from codemods.verify.migration import Migration, Reported
from codemods.verify.snapshots import Code, Dag, Piece
from codemods.verify.statements import Statement, namesakes, nodes_of, statements


class Edits(NamedTuple):
    needless: list[tuple[str, str]]  # Before and after, where Airflow 3 asked for no change.
    is_ported: bool  # A person changed what had to change, in their own way.
    still_open: list[Reported]  # Blocking findings in statements that stand as they were.


class Reached(NamedTuple):
    piece: Piece  # As it is after.
    users: set[str | None]  # Task ids, and None for the DAG's callbacks.
    edits: Edits

    def differences(self) -> Iterator[Difference]:
        task = min(filter(None, self.users), default=None)
        name = f"code of {self.piece.name}"
        return (Difference("code", old, new, task, name) for old, new in self.edits.needless)


@dataclass
class EditedCode:
    old_root: Path
    new_root: Path
    migration: Migration
    _known: dict[tuple[Piece, Piece], Edits] = field(default_factory=dict)

    def of(self, before: Dag, after: Dag) -> list[Reached]:
        users: dict[tuple[Piece, Piece], set[str | None]] = {}
        shared = (
            (name, task.code, after.tasks[name].code)
            for name, task in before.tasks.items()
            if name in after.tasks
        )
        for user, old, new in ((None, before.code, after.code), *shared):
            old_pieces, new_pieces = _by_name(before, old), _by_name(after, new)
            # A piece that only one side reaches shows in the code that calls it.
            for name in old_pieces.keys() & new_pieces.keys():
                for pair in zip(old_pieces[name], new_pieces[name], strict=False):
                    users.setdefault(pair, set()).add(user)
        for pair in users.keys() - self._known.keys():
            self._known[pair] = self._edits(*pair)
        found = [Reached(pair[1], each, self._known[pair]) for pair, each in users.items()]
        return sorted(found, key=lambda each: (each.piece.path, each.piece.line))

    def _edits(self, before: Piece, after: Piece) -> Edits:
        old = [each.text for node in nodes_of(self.old_root, before) for each in statements(node)]
        new = [each.text for node in nodes_of(self.new_root, after) for each in statements(node)]
        fixed = self._as_fixed(before, old)
        findings = [each for each in self.migration.findings if each.path == before.path]
        within = [[each for each in findings if each.line in statement.lines] for statement in fixed]
        is_open = [any(not each.fixable for each in found) for found in within]
        had_to_change = [is_open[n] or statement.text not in old for n, statement in enumerate(fixed)]
        needless, is_ported, still_open = [], False, list[Reported]()
        texts = [each.text for each in fixed]
        for kind, start, end, new_start, new_end in SequenceMatcher(None, texts, new, False).get_opcodes():
            was, now = texts[start:end], new[new_start:new_end]
            if kind == "equal":
                found = (each for found in within[start:end] for each in found)
                still_open += (each for each in found if _a_run_could_show(each) and not each.fixable)
            elif new == old:  # It is as it was: `fix` has not been run on it.
                still_open += (
                    each for found in within[start:end] for each in found if _a_run_could_show(each)
                )
            elif any(had_to_change[start:end] or had_to_change) or (not was and texts != old):
                is_ported = True
            else:
                needless.append((_joined(was), _joined(now)))
        return Edits(needless, is_ported, still_open)

    def _as_fixed(self, piece: Piece, old: list[str]) -> list[Statement]:
        """Of the functions of that name in what `fix` wrote, the one that is most like it."""
        all_before, all_fixed = namesakes(self.old_root, piece), namesakes(self.migration.root, piece)
        if len(all_before) == len(all_fixed):
            own = nodes_of(self.old_root, piece)
            order = (
                sorted(each, key=lambda node: getattr(node, "lineno", 0)) for each in (all_before, all_fixed)
            )
            return [each for was, now in zip(*order, strict=True) if was in own for each in statements(now)]
        return max(
            (list(statements(node)) for node in all_fixed),
            key=lambda each: SequenceMatcher(None, "".join(old), "".join(text for text, _ in each)).ratio(),
            default=[Statement(text, range(0)) for text in old],
        )


def _a_run_could_show(finding: Reported) -> bool:
    """Not so for a run with no date, since every run that is made has one."""
    return finding.severity != "modernize" and finding.rule != "run-dates"


def _by_name(dag: Dag, code: Code) -> dict[str, list[Piece]]:
    return grouped((dag.pieces[key] for key in code.pieces), lambda piece: piece.name)


def _joined(texts: list[str]) -> str:
    return "; ".join(map(str.strip, texts)) or ABSENT
