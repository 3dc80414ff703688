"""Reading the comments that switch a rule off."""

import re
import tokenize
from collections.abc import Iterator

from codemods.core.spans import Span
from codemods.facts.file import Ignore
from codemods.facts.syntax import Comment
from codemods.read.python.parsing import tokens

_DIRECTIVE = re.compile(r"airflow-codemods:\s*ignore(?P<whole_file>-file)?\s*(?:\[(?P<rules>[^\]\n]*)\])?")
_NOT_CODE = {tokenize.COMMENT, tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER}


def ignores_in_python(text: str, comments: tuple[Comment, ...]) -> Iterator[Ignore]:
    directives = [each for each in comments if _DIRECTIVE.search(each.text)]
    statements = list(_statements(text)) if directives else []
    for comment in directives:
        # The statement that the comment is in, or else the next one.
        lines = next((each for each in statements if comment.span.line < each[1]), (0, 0))
        yield from _ignores(comment.span, comment.text, lines)


def ignores_in_text(text: str) -> Iterator[Ignore]:
    """In any kind of comment."""
    for number, line in enumerate(text.split("\n") if "airflow-codemods:" in text else (), 1):
        if match := _DIRECTIVE.search(line):
            is_alone = not re.search(r"\w", line[: match.start()])
            span = Span(number, match.start(), number, match.end())
            yield from _ignores(span, line, (number, number + 1 + is_alone))


def _ignores(span: Span, comment: str, lines: tuple[int, int]) -> Iterator[Ignore]:
    for match in _DIRECTIVE.finditer(comment):
        for rule in re.findall(r"[^\s,]+", match["rules"] or "") or [""]:
            yield Ignore(span, rule, None if match["whole_file"] else lines)


def _statements(source: str) -> Iterator[tuple[int, int]]:
    """The lines of each statement. That of a block is its header, with any decorators."""
    first_line, first_word = 0, ""
    for token in tokens(source):
        if token.type == tokenize.NEWLINE:
            if first_word != "@":
                yield first_line, token.start[0] + 1
                first_line = 0
            first_word = ""
        elif token.type not in _NOT_CODE:
            first_line, first_word = first_line or token.start[0], first_word or token.string
