"""YAML, with its anchors and merge keys resolved."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import yaml

from codemods.core.positions import Positions
from codemods.core.spans import Span
from codemods.formats.entry import Entry, Unparsable

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_MOST_ENTRIES = 200_000  # aliases can make a small file endless
_MOST_DEPTH = 60
_TAG = re.compile(r"\{[{%].*?[}%]\}")
_DIRECTIVE = re.compile(r"^ *\{[{%].*[}%]\} *$", re.MULTILINE)


class Child(NamedTuple):
    key: yaml.Node | None  # None in a list
    node: yaml.Node


def entries(text: str) -> list[Entry]:
    """The keys of an entry start with the number of its document."""
    found: list[Entry] = []
    pending: list[tuple[tuple[str, ...], Child]] = [
        ((str(number),), Child(None, node)) for number, node in enumerate(documents(text))
    ]
    pending.reverse()
    for _ in range(_MOST_ENTRIES):
        if not pending:
            return found
        keys, (key, node) = pending.pop()
        if isinstance(node, yaml.ScalarNode):
            value = None if node.tag.endswith(":null") else node.value
            found.append(Entry(keys, value, span_of(node), span_of(key) if key else None))
        elif len(keys) < _MOST_DEPTH:
            pending += reversed([((*keys, name), child) for name, child in children(node).items()])
    raise Unparsable


@lru_cache(maxsize=1)  # several readers ask for one file's
def documents(text: str) -> list[yaml.Node]:
    try:
        return list(yaml.compose_all(text, _LOADER))
    except (yaml.YAMLError, UnicodeError, RecursionError) as error:
        raise Unparsable from error


def without_templating(text: str) -> str:
    """A template with filler for its tags, which often parses. Everything else keeps its place."""
    text = _DIRECTIVE.sub(lambda line: " " * len(line[0]), text)
    return _TAG.sub(lambda tag: "$" * len(tag[0]), text)


def anchors(text: str) -> Iterator[Span]:
    """Where each `&name` of a valid text is written."""
    for event in yaml.parse(text, _LOADER) if "&" in text else ():
        if (
            isinstance(event, yaml.CollectionStartEvent | yaml.ScalarEvent)
            and event.anchor
            and event.start_mark
        ):
            line, column = event.start_mark.line + 1, event.start_mark.column
            yield Span(line, column, line, column + 1 + len(event.anchor))


def span_of(node: yaml.Node) -> Span:
    start, end = node.start_mark, node.end_mark
    return Span(start.line + 1, start.column, end.line + 1, end.column)


def children(node: yaml.Node | None) -> dict[str, Child]:
    """With those that a mapping merges in. Of several with one key, the last counts."""
    try:
        return dict(_children(node))
    except RecursionError as error:
        raise Unparsable from error


def scalar(child: Child | None) -> str | None:
    is_scalar = child and isinstance(child.node, yaml.ScalarNode) and not child.node.tag.endswith(":null")
    return child.node.value if child and is_scalar else None


def is_block(node: yaml.Node) -> bool:
    """Whether it is a mapping or a list that is laid out by indentation."""
    return isinstance(node, yaml.CollectionNode) and not node.flow_style


def lines_of(file: Positions, key: Span) -> Span:
    """The whole lines of a key of a block mapping and of its value."""
    last = key.line
    for number, line in enumerate(file.lines[key.line :], key.line + 1):
        content = line.lstrip()
        depth = len(line) - len(content) + content.startswith("- ")  # a list need not be indented
        if content and depth > key.column and not content.startswith("#"):
            last = number
        elif content and not content.startswith("#"):
            break
    return Span(key.line, 0, last + 1, 0)


def _children(node: yaml.Node | None) -> Iterator[tuple[str, Child]]:
    if isinstance(node, yaml.SequenceNode):
        yield from ((str(number), Child(None, child)) for number, child in enumerate(node.value))
    elif isinstance(node, yaml.MappingNode):
        for key, merged in node.value:
            if key.tag.endswith(":merge"):
                for source in reversed(merged.value) if isinstance(merged, yaml.SequenceNode) else [merged]:
                    yield from _children(source)
        for key, child in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise Unparsable  # as a template's `{{ name }}` is read
            if not key.tag.endswith(":merge"):
                yield key.value, Child(key, child)
