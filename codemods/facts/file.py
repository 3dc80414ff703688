"""Everything that is known about one file."""

from msgspec import field

from codemods.core.findings import Problem
from codemods.core.spans import Fact, Span
from codemods.facts.deployment import Deployment
from codemods.facts.flows import Flows
from codemods.facts.inputs import Inputs
from codemods.facts.pipeline import Trace
from codemods.facts.runtime import Supply, Template
from codemods.facts.syntax import (
    Comment,
    Definition,
    GuardedCall,
    Import,
    Located,
    Patch,
    Reference,
    Reflection,
    Strings,
)


class Ignore(Fact, frozen=True):
    """One rule that a comment switches off."""

    span: Span
    rule: str  # "" if the comment names none
    lines: tuple[int, int] | None  # as for a range; None for the whole file


class FileFacts(Fact, frozen=True):
    path: str
    digest: str  # of the bytes that were read
    depends_on: tuple[str, ...] = ()  # other files that its traces followed
    problem: Problem | None = None  # why it could not be read
    imports: tuple[Import, ...] = ()
    references: tuple[Reference, ...] = ()
    patches: tuple[Patch, ...] = ()
    definitions: dict[str, Definition] = field(default_factory=dict)
    templates: tuple[Template, ...] = ()
    traces: tuple[Trace, ...] = ()
    comments: tuple[Comment, ...] = ()
    strings: Strings = Strings()
    is_test: bool = False
    deployment: Deployment | None = None
    ignore_lines: tuple[Located, ...] = ()  # of an .airflowignore
    flows: Flows = field(default_factory=Flows)
    phrases: tuple[Located, ...] = ()
    reflections: tuple[Reflection, ...] = ()
    guarded_calls: tuple[GuardedCall, ...] = ()
    supplies: tuple[Supply, ...] = ()
    ignores: tuple[Ignore, ...] = ()
    inputs: Inputs = Inputs()  # for the cache, which takes them out

    def class_with_base(self, reference: Reference) -> Definition | None:
        classes = (each for each in self.definitions.values() if each.kind == "class")
        around = (each for each in classes if reference.role == "base" and each.span.holds(reference.span))
        return max(around, key=lambda each: each.span, default=None)
