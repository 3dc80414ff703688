"""Everything that is known about one file."""

from msgspec import field

from codemods.core.spans import Fact, Span
from codemods.facts.deployment import Deployment
from codemods.facts.pipeline import Trace
from codemods.facts.runtime import Access, Exit, Member, Phrase, Supply, Template
from codemods.facts.syntax import Comment, Definition, Import, Patch, Reference, Reflection, Strings


class FileFacts(Fact, frozen=True):
    path: str
    digest: str  # of the bytes that were read
    depends_on: tuple[str, ...] = ()  # other files that its traces followed
    problem: tuple[str, int] | None = None  # why, and at which line, it could not be read
    imports: tuple[Import, ...] = ()
    references: tuple[Reference, ...] = ()
    patches: tuple[Patch, ...] = ()
    definitions: dict[str, Definition] = field(default_factory=dict)
    accesses: tuple[Access, ...] = ()
    templates: tuple[Template, ...] = ()
    traces: tuple[Trace, ...] = ()
    comments: tuple[Comment, ...] = ()
    strings: Strings = Strings()
    is_test: bool = False
    deployment: Deployment | None = None
    ignore_lines: tuple[tuple[str, Span], ...] = ()  # of an .airflowignore
    plugin_attributes: tuple[tuple[str, Span], ...] = ()
    volatile_arguments: tuple[tuple[str, Span], ...] = ()
    members: tuple[Member, ...] = ()
    exits: tuple[Exit, ...] = ()
    phrases: tuple[tuple[Phrase, Span], ...] = ()
    reflections: tuple[Reflection, ...] = ()
    supplies: tuple[Supply, ...] = ()
