"""The simple commands of a shell script, each as its words."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node, Parser


class Word(NamedTuple):
    text: str  # as it is written, less the quotes around it
    start: int


@cache
def _parser() -> "Parser":
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


def commands(script: str, offset: int = 0) -> Iterator[list[Word]]:
    """Wherever they stand: in lists, conditions, functions and substitutions."""
    # One byte for each character, so that the parser's places are the text's.
    pending = [_parser().parse(script.encode("ascii", "replace").replace(b"?", b"_")).root_node]
    while pending:
        node = pending.pop()
        pending += reversed(node.named_children)
        if node.type == "command":
            parts = (*node.children_by_field_name("name"), *node.children_by_field_name("argument"))
            yield [_word(script, part, offset) for part in parts]


def _word(script: str, node: "Node", offset: int) -> Word:
    text = script[node.start_byte : node.end_byte]
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    return Word(text[1:-1] if is_quoted else text, offset + node.start_byte + is_quoted)
