"""Facts about templates, and about the values that code gives to them itself."""

from msgspec import field

from codemods.core.spans import Fact, Span
from codemods.facts.flows import Flows

# Stands for text that Python fills in later. Between two of them is the variable that does so, or a number.
HOLE = "__hole__"


def hole_for(filler: str) -> str:
    return f"{HOLE}{filler}{HOLE}"


def variable_behind(text: str) -> str | None:
    """The dotted name that fills in the whole of `text`."""
    parts = text.split(HOLE)
    is_one_hole = len(parts) == 3 and not parts[0] and not parts[2]
    return parts[1] if is_one_hole and parts[1][:1].isidentifier() else None


class Template(Fact, frozen=True):
    """A string or file with Jinja that reads something of interest."""

    span: Span
    scope: str
    includes: tuple[str, ...] = ()
    unparsed: tuple[str, ...] = ()  # watched names in text that Jinja cannot parse
    assigned: tuple[str, ...] = ()  # variables that the template sets itself
    reads_interval: bool = False  # known even if it was spared the parser
    flows: Flows = field(default_factory=Flows)


class Supply(Fact, frozen=True):
    """Context keys that code gives values of its own for."""

    scope: str
    renders: bool  # as the variables of a Jinja template
    keys: tuple[str, ...]  # with "**" for any
