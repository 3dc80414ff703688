"""YAML, with its anchors and merge keys resolved."""

from collections.abc import Iterator

import yaml

from codemods.core.spans import Span
from codemods.formats.entry import Entry, Unparsable

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_MOST_ENTRIES = 200_000  # aliases can make a small file endless
_MOST_DEPTH = 60


def entries(text: str) -> list[Entry]:
    """The keys of an entry start with the number of its document."""
    found: list[Entry] = []
    try:
        pending: list[tuple[tuple[str, ...], yaml.Node]] = [
            ((str(number),), node) for number, node in enumerate(yaml.compose_all(text, _LOADER))
        ]
        pending.reverse()
        for _ in range(_MOST_ENTRIES):
            if not pending:
                return found
            keys, node = pending.pop()
            if isinstance(node, yaml.ScalarNode):
                start, end = node.start_mark, node.end_mark
                span = Span(start.line + 1, start.column, end.line + 1, end.column)
                found.append(Entry(keys, None if node.tag.endswith(":null") else node.value, span))
            elif len(keys) < _MOST_DEPTH:
                pending += reversed([((*keys, key), child) for key, child in dict(_children(node)).items()])
    except (yaml.YAMLError, UnicodeError, RecursionError) as error:
        raise Unparsable from error
    raise Unparsable


def _children(node: yaml.Node) -> Iterator[tuple[str, yaml.Node]]:
    """Of those with one key, the last counts."""
    if isinstance(node, yaml.SequenceNode):
        yield from ((str(number), child) for number, child in enumerate(node.value))
    elif isinstance(node, yaml.MappingNode):
        for key, merged in node.value:
            if key.tag.endswith(":merge"):
                for source in reversed(merged.value) if isinstance(merged, yaml.SequenceNode) else [merged]:
                    yield from _children(source)
        for key, child in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise Unparsable  # as a template's `{{ name }}` is read
            if not key.tag.endswith(":merge"):
                yield key.value, child
