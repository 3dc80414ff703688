"""A record of all that a trace asks about other files, so that the cache knows when its result is stale."""

from collections.abc import Iterable

from codemods.facts.inputs import Found


class Consulted:
    def __init__(self) -> None:
        self.loaded: set[str] = set()
        self.outlined: set[str] = set()
        self.found: set[tuple[str, str, Found]] = set()
        self.children: set[tuple[str, str, str | None]] = set()
        # Those of the runs that it relies on. One that is still going on may yet grow.
        self.others: set[Consulted] = set()


def combined(records: Iterable[Consulted]) -> Consulted:
    """One record for these and for all that they rely on."""
    whole, pending = Consulted(), list(records)
    seen = set(pending)
    for each in pending:
        whole.loaded |= each.loaded
        whole.outlined |= each.outlined
        whole.found |= each.found
        whole.children |= each.children
        pending += each.others - seen
        seen |= each.others
    return whole
