"""Facts about what code and templates read from a task's context."""

from typing import Literal

from msgspec import field

from codemods.core.spans import Fact, Span
from codemods.facts.flows import Flows
from codemods.facts.syntax import Call, Expr

# Stands for text that Python fills in later. Between two of them is the variable that does so, or a number.
HOLE = "__hole__"


def hole_for(filler: str) -> str:
    return f"{HOLE}{filler}{HOLE}"


def variable_behind(text: str) -> str | None:
    """The dotted name that fills in the whole of `text`."""
    parts = text.split(HOLE)
    is_one_hole = len(parts) == 3 and not parts[0] and not parts[2]
    return parts[1] if is_one_hole and parts[1][:1].isidentifier() else None


# optional: tested, or followed by `or`, so the code allows for None.
Ending = Literal["read", "write", "printed", "compared", "optional", "passed"]
# current: `get_current_context()`.
Origin = Literal["parameter", "current", "template", "unknown"]


class Step(Fact, frozen=True):
    """One link of a chain such as `context["ti"].xcom_pull(...)`.

    An alias step is an assignment to a variable, after which the chain goes on at a use of that variable.
    A fallback step is an `or {}` or the like, which changes nothing while the value is there.
    A key that is only implied, as by `"key" in context` or `"{key}".format(**context)`, is a step too.
    """

    kind: Literal["attribute", "item", "get", "implied", "call", "alias", "fallback"]
    name: str  # the attribute, literal key or variable; "" for a computed key
    span: Span  # the whole expression so far; for an alias, the use of the variable
    name_span: Span | None = None  # inside the quotes of a key; for an alias, the variable's assignment
    call: Call | None = None  # for get and call

    @property
    def reads(self) -> bool:
        return self.kind not in ("alias", "fallback")


class Passing(Fact, frozen=True):
    """A value handed to a call."""

    callee: str  # in the form of `Definition.mentions`, or "" if unknown
    keyword: str  # "" if positional, "**" if unpacked
    position: int
    keywords: tuple[str, ...]  # that the call writes out


class ConfUse(Fact, frozen=True):
    """One use of a run's `conf`.

    get: a read with a default. require: a read that fails without the key. presence: a test for a key.
    guard: a test that only protects a read. logged: only printed. truth, whole, write, computed: uses
    that depend on keys which the code does not name.
    """

    kind: Literal["get", "require", "presence", "guard", "logged", "truth", "whole", "write", "computed"]
    span: Span  # what a rewrite replaces, guards included
    key: str = ""  # a hole, if a variable names it
    key_span: Span | None = None  # the key's literal, or its bare name after a dot
    quoted: bool = True
    default: Expr | None = None
    default_json: str | None = None  # set if the default is a JSON literal, "null" if there is none
    null_takes_default: bool = False
    alternative: Span | None = None  # the operand of the `or` that follows the read
    tight: bool = False  # an operator or attribute follows, so a conditional needs brackets
    always: bool = False  # every call of the function, or rendering of the template, gets here
    blank_if_missing: bool = False  # printed bare in a template, so a lenient DAG shows nothing
    holder: Span | None = None  # the conf itself, if only it may be replaced, so that a comment stays
    may_be_changed: bool = False  # in place, as by `append`, here or wherever the value goes
    is_repeated: bool = False  # in a loop


class Access(Fact, frozen=True):
    """A chain that starts at a parameter, `get_current_context()` or a template's variable."""

    owner: str  # key of the definition whose parameter it starts at, or that holds it
    scope: str  # key of the definition that holds its end
    origin: Origin
    root: str
    span: Span  # of the root
    steps: tuple[Step, ...]
    ending: Ending
    passing: Passing | None = None
    conf: ConfUse | None = None
    quote: str = ""  # the quote to write here, if an enclosing string rules out the file's own
    editable: bool = True
    compared_with: tuple[str, ...] = ()
    hidden: tuple[
        str, ...
    ] = ()  # variables of the comprehensions, lambdas and inner functions around its end
    tight: bool = True  # a conditional in place of the whole chain would need brackets

    @property
    def links(self) -> tuple[Step, ...]:
        """The steps that read something."""
        return tuple(step for step in self.steps if step.reads)

    @property
    def end(self) -> Span:
        return self.steps[-1].span if self.steps else self.span


class Template(Fact, frozen=True):
    """A string or file with Jinja that reads something of interest."""

    span: Span
    scope: str
    accesses: tuple[Access, ...]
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
