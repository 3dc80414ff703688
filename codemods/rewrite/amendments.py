"""Carrying out the amendments of a deployment file, and proving that nothing else in it changed."""

import os
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from codemods.core.edits import Amend, Quote
from codemods.core.positions import Positions
from codemods.formats import form_of, parse
from codemods.formats.entry import Entry
from codemods.formats.words import WORD
from codemods.rewrite.import_block import Splice
from codemods.rewrite.render import Conflict

_BOM = "\ufeff"
_COMMENT_LINE = re.compile(r"^\s*([#;].*)", re.MULTILINE)


def amended(file: Positions, amendments: Sequence[Amend]) -> list[Splice]:
    """Their spans are those of the text without its BOM, and with a newline at its end."""
    if not amendments:
        return []
    body = file.text.removeprefix(_BOM)
    padded = Positions(body.removesuffix("\n") + "\n")
    placed = sorted(
        ((*padded.offsets(each.span), each) for each in amendments),
        key=lambda each: (each[0], each[0] != each[1], -each[1], each[2].order),
    )

    def splices(start: int, end: int) -> Iterator[Splice]:
        at = start
        for first, last, each in placed:
            if first < start or last > end or first == end:
                continue
            if first >= at:
                yield Splice(first, last, "".join(map(written, each.code)))
                at = last
            elif last > at:
                raise Conflict("two rewrites overlap")

    def written(piece: object) -> str:
        if not isinstance(piece, Quote):
            return str(piece)
        (at, end), text = padded.offsets(piece.span), ""
        for first, last, new in splices(at, end):
            text, at = text + padded.text[at:first] + new, last
        return text + padded.text[at:end]

    merged: list[Splice] = []
    for first, last, new in splices(0, len(padded.text) + 1):
        if merged and merged[-1][1] == first:
            first, _, earlier = merged.pop()
            new = earlier + new
        merged.append(Splice(first, last, new))
    first, last, new = merged[-1]
    if last > len(body):  # the file has no last newline, and gets none
        merged[-1] = Splice(min(first, len(body)), len(body), ("\n" * (first > len(body)) + new)[:-1])
    shift = len(file.text) - len(body)
    return [Splice(first + shift, last + shift, new) for first, last, new in merged]


def unintended(
    path: str, file: Positions, new: str, splices: Sequence[Splice], amendments: Sequence[Amend]
) -> str | None:
    """What the result has lost or lacks, when it is parsed again."""
    shift = file.text.startswith(_BOM)
    old, result = Positions(file.text[shift:]), Positions(new[shift:])
    form, before = parse(form_of(os.path.basename(path)), old.text)
    new_form, after = parse(form, result.text)
    if new_form != form:
        return "it would no longer parse"
    if Counter(_COMMENT_LINE.findall(old.text)) - Counter(_COMMENT_LINE.findall(result.text)):
        return "it would lose a comment"
    for keys in (each.sets for each in amendments if each.sets):
        if not any(each.keys[-len(keys) :] == keys for each in after):
            return f"it would not set {'.'.join(keys)}"
    ends = [end - shift for _, end, _ in splices]
    gains = [0, *accumulate(len(text) - (end - start) for start, end, text in splices)]
    changed = [old.span_between(start - shift, end - shift) for start, end, _ in splices]
    # Whole lines end before the line that follows them.
    is_whole = (
        each.end_column == 0 and text[-1:] in "\n" for each, (*_, text) in zip(changed, splices, strict=True)
    )
    touched = {
        line
        for each, whole in zip(changed, is_whole, strict=True)
        for line in range(each.line, each.end_line + (not whole))
    }
    renamed = {old.source(each) for each in changed}
    found = {(each.span.line, each.value, _way(each, form)) for each in after}
    places = {each[:2] for each in found}
    for each in before:
        if each.key == WORD:  # an edit to a script is within one word, and a word's place is rough
            continue
        first = (each.key_span or each.span).line
        if touched.isdisjoint(range(min(first, each.span.line), each.span.end_line + 1)):
            start = old.offsets(each.span)[0]
            moved = start + gains[bisect_right(ends, start)]
            place = result.span_between(moved, moved).line, each.value
            is_kept = place in places if renamed & {*each.keys} else (*place, _way(each, form)) in found
            if not is_kept:
                return f"the entry on line {each.span.line} would change too"
    return None


def _way(entry: Entry, form: str) -> tuple[str, ...]:
    """Its keys, but for those that an insertion shifts: numbers in a list, and a script's blocks."""
    return entry.keys[-1:] if form == "words" else tuple(key for key in entry.keys if not key.isdigit())
