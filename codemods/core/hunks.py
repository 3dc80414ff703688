"""The hunks of one file's unified diff."""

import io
from collections.abc import Iterator
from difflib import Match, SequenceMatcher

from codemods.core.outcome import Change, Stretch

_SIGNS = {"equal": (b" ", None), "delete": (b"-", None), "insert": (None, b"+"), "replace": (b"-", b"+")}


def hunks(change: Change) -> Iterator[bytes]:
    """Line by line, each with the newline that it has in the file."""
    before, after = (io.BytesIO(content).readlines() for content in (change.before, change.after))
    for group in _Matcher(before, after, change.stretches).get_grouped_opcodes():
        yield b"@@ -%s +%s @@\n" % (_range(group[0][1], group[-1][2]), _range(group[0][3], group[-1][4]))
        for kind, old_start, old_end, new_start, new_end in group:
            sides = before[old_start:old_end], after[new_start:new_end]
            for sign, lines in zip(_SIGNS[kind], sides, strict=True):
                yield from (sign + _ended(line) for line in lines if sign)


def _range(start: int, end: int) -> bytes:
    return b"%d" % end if end - start == 1 else b"%d,%d" % (start + (end > start), end - start)


def _ended(line: bytes) -> bytes:
    return line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


class _Matcher(SequenceMatcher[bytes]):
    """Compares only around the stretches that were rewritten. difflib is slow on a long file."""

    def __init__(self, old: list[bytes], new: list[bytes], stretches: tuple[Stretch, ...]) -> None:
        super().__init__(None, (), ())
        self._old, self._new, self._stretches = old, new, stretches

    def _parts(self) -> Iterator[tuple[int, int]]:
        """Pairs of line numbers, old and new, at which both sides can be cut."""
        done = gained = 0
        for first, last, more in self._stretches:
            if first > done:
                yield from ((line, line + gained) for line in (done, first - 1))
            done, gained = max(done, last + 1), gained + more
        yield done, done + gained
        yield len(self._old), len(self._new)

    def get_matching_blocks(self) -> list[Match]:
        blocks = [Match(0, 0, 0)]
        old_start = new_start = 0
        for old_end, new_end in self._parts():
            old, new = self._old[old_start:old_end], self._new[new_start:new_end]
            whole = [Match(0, 0, len(old))]
            found = whole if old == new else SequenceMatcher(None, old, new).get_matching_blocks()
            for old_at, new_at, size in (each for each in found if each.size):
                last, block = blocks[-1], Match(old_start + old_at, new_start + new_at, size)
                if (last.a + last.size, last.b + last.size) == block[:2]:
                    blocks[-1] = last._replace(size=last.size + size)
                else:
                    blocks.append(block)
            old_start, new_start = old_start + len(old), new_start + len(new)
        return [*blocks, Match(len(self._old), len(self._new), 0)]
