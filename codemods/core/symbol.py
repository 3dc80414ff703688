"""Naming a definition across files."""

from typing import NamedTuple


class Symbol(NamedTuple):
    """A function, class or module-level variable."""

    path: str
    key: str  # as in `Definition.key`: "" for the module's own code
