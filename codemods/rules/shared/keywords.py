"""Findings that rename or drop an argument, wherever it is written."""

from codemods.core.edits import DropItem, Edit, NameItem
from codemods.core.findings import Finding, Severity, finding
from codemods.core.spans import Site
from codemods.facts.pipeline import Given, Written

_FOREIGN = "The class is not in the project. If it passes the argument on, make that change here."
_OUT_OF_SIGHT = "Other code sets or reads it too, so make that change in each of those places."


def editable(given: Given) -> Written | None:
    """Where an argument is written, if changing it there affects nothing else."""
    written = given.written
    return written if written and written.value and written.keyword != "?" and not written.pinned else None


def dropping(written: Written) -> DropItem:
    return DropItem(
        written.path, written.holder, written.index, written.value.span if written.value else None
    )


def _by_hand(given: Given, at: Site, severity: Severity, message: str, foreign: bool) -> Finding:
    return finding(given.site_or(at), severity, f"{message} {_FOREIGN if foreign else _OUT_OF_SIGHT}")


def drop(
    given: Given, at: Site, message: str, severity: Severity = "breaks", foreign: bool = False
) -> Finding:
    """`at` is the place to report if the argument's own is not known."""
    if foreign or not (written := editable(given)):
        return _by_hand(given, at, severity, message, foreign)
    return finding(written.site, severity, message, dropping(written))


def rename(
    given: Given,
    at: Site,
    old: str,
    new: str,
    overridden: Given | None = None,
    *more: Edit,
    severity: Severity = "breaks",
    foreign: bool = False,
    may_clash: bool = False,
) -> Finding:
    """`overridden` is an argument that already has the new name and that the old one overrides.

    With `may_clash`, there may be one among arguments that cannot be resolved.
    """
    message = f"{old} is now {new}."
    written, loser = editable(given), overridden and editable(overridden)
    if foreign or may_clash or not written or (overridden and not (loser and loser.holder == written.holder)):
        return _by_hand(given, at, severity, message, foreign)
    renaming = NameItem(written.path, written.holder, written.index, new)
    edits = [renaming, *([dropping(loser)] if loser else []), *more]
    return finding(written.site, severity, message, *edits)
