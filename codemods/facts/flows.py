"""Facts about where values come from, from which the model works out what they hold."""

from typing import Literal

from msgspec import field

from codemods.core.spans import Fact, Span
from codemods.facts.syntax import Call, Expr

# The links of a chain, beside ".attribute" and "[key". A bare ITEM has a key that is not known.
CALL, ITEM, EACH, ENTERED = "(", "[", "for", "with"
INSTANCE, IN_LIST, IN_DICT = "instance", "in list", "in dict"  # of an annotation, and of a display's items
IS_NONE, IS_NOT_NONE = "is None", "is not None"  # as the name of a use, whose name span is then the holder's
IS_INSTANCE = "isinstance"  # likewise, with the span of the class
# What a literal is, as far as rules care.
LiteralKind = Literal["text", "zero", "none", "nan", "other"]


class Chain(Fact, frozen=True):
    """A root and what is done to it, as in `context["ti"].task`. Local variables are already resolved."""

    root: Literal["parameter", "self", "super", "name", "template", "literal", "unknown"]
    name: str = ""  # of the parameter or variable; a mention; a LiteralKind
    scope: str = ""  # key of the parameter's function, or of the class of self
    links: tuple[str, ...] = ()


Sources = tuple[Chain, ...]  # the value is one of these


class MemberUse(Fact, frozen=True):
    """A use of a name that some object of Airflow's has changed, or that `watched.MEMBERS` lists."""

    holder: Sources
    name: str  # "__init__" for the call of a class
    scope: str
    span: Span  # of the holder and the name
    name_span: Span | None  # None where no other name can be written
    call: Call | None = None
    how: Literal["read", "write", "with default", "guarded", "patched", "condition"] = "read"
    then: tuple[str, Span] | None = None  # the attribute that is read off it, and that whole expression
    quote: str = ""  # the quote to write here, if it is inside a string
    is_repeated: bool = False  # in a loop; known for the names in `watched.MEMBERS`


class Handover(Fact, frozen=True):
    """A call that may be of the project's own code, with its arguments that are no literals."""

    callee: Sources
    scope: str
    arguments: tuple[tuple[str | int, Sources], ...]  # by keyword, "**" or position


class Passed(Fact, frozen=True):
    """An argument of a call that `watched.CALLS` lists, or the key of an asset's events."""

    expr: Expr
    scope: str
    sources: Sources


class Flows(Fact, frozen=True):
    uses: tuple[MemberUse, ...] = ()
    handovers: tuple[Handover, ...] = ()
    # Under "variable", "Class.attribute", "function()" for a result, and "function(name)" for an annotation.
    values: dict[str, Sources] = field(default_factory=dict)
    arguments: tuple[Passed, ...] = ()
