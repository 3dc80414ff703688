"""What a file's facts were worked out from, besides its own bytes. They hold while all of that does."""

from msgspec import field

from codemods.core.spans import Fact

Found = tuple[str, str] | None  # the module that an import leads to, and the attributes that remain


class Outline(Fact, frozen=True):
    """All that a trace needs to know of a module that is imported and never used."""

    imports: dict[str, Found] = field(default_factory=dict)  # in any scope, if they could be the project's
    modules: tuple[str, ...] = ()  # the project's, that importing it imports in turn
    is_acting: bool = False  # importing it may change one of those


class Inputs(Fact, frozen=True):
    outline: Outline | None = None  # of the file itself, if it is Python
    loaded: tuple[str, ...] = ()  # the other modules that were run. Of the rest only the outline counts.
    found: tuple[tuple[str, str, Found], ...] = ()  # by importer and dotted path, where no outline has it
    children: tuple[tuple[str, str, str | None], ...] = ()  # by package and name
