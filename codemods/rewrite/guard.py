"""The checks that a rewritten file must pass before it is shown or written."""

import builtins
import io
import re
import symtable
import tokenize
import warnings
from collections import Counter

from codemods.read.python.parsing import for_this_python, needed_python

_AFTER_HASH = re.compile(r"#.*")
_PREDEFINED = {*dir(builtins), "__file__", "__class__", "__path__", "__annotations__"}
_OUR_MARKER = "TODO(airflow3):"
_PRAGMAS = re.compile(
    r"(?:\s*#\s*(?:(?:type|pyright|ty):\s*ignore(?:\[[^\]]*\])?|noqa(?::\s*\w+(?:,\s*\w+)*)?"
    r"|pylint:\s*disable=[\w-]+(?:,\s*[\w-]+)*|pragma: no cover))+\s*"
)


def objection(path: str, old: str, new: str) -> str | None:
    """What is wrong with `new` as a rewrite of `old`, if anything."""
    if not path.endswith(".py"):
        return "it would no longer parse as Jinja" if not _is_jinja(new) and _is_jinja(old) else None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # Newer syntax than this Python's is allowed only in a file that had some.
        if (error := _compile_error(new)) and needed_python(old):
            old, new = for_this_python(old), for_this_python(new)
            error = _compile_error(new)
        if error:
            already = _compile_error(old)
            return f"it does not compile as it is: {already}" if already else f"it would not compile: {error}"
        if (unbound := _unbound(new)) and (unbound := unbound - _unbound(for_this_python(old))):
            return f"it would leave {', '.join(sorted(unbound))} undefined"
    # Most files pass without the tokenizer, which is slow.
    if Counter(_AFTER_HASH.findall(old)) - Counter(_AFTER_HASH.findall(new)):
        gone = _comments(for_this_python(old)) - _comments(new)
        lost = [comment for comment in gone if _OUR_MARKER not in comment and not is_only_pragmas(comment)]
        if lost:
            return f"it would lose the comment {lost[0]!r}"
    return None


def is_only_pragmas(comment: str) -> bool:
    """Whether it only tells a linter about the code beside it, and so goes when that does."""
    return bool(_PRAGMAS.fullmatch(comment))


def _compile_error(text: str) -> str | None:
    try:
        compile(text, "<rewritten>", "exec", dont_inherit=True)
    except SyntaxError as error:
        return f"{error.msg} (line {error.lineno})"
    return None


def _unbound(text: str) -> set[str]:
    top = symtable.symtable(text, "<rewritten>", "exec")
    read: set[str] = set()
    bound = {child.get_name() for child in top.get_children()}
    tables = [top]
    for table in tables:
        tables += table.get_children()
        names = table.get_globals() if isinstance(table, symtable.Function) else table.get_identifiers()
        # Each look-up goes through all of the table's children.
        for name in set(names) - bound:
            symbol = table.lookup(name)
            if table is top or symbol.is_global():
                (bound if symbol.is_assigned() or symbol.is_imported() else read).add(name)
    return read - bound - _PREDEFINED


def _comments(text: str) -> Counter[str]:
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    return Counter(token.string.rstrip() for token in tokens if token.type == tokenize.COMMENT)


def _is_jinja(text: str) -> bool:
    from jinja2 import TemplateSyntaxError

    from codemods.read.jinja.parser import parse

    try:
        parse(text)
    except TemplateSyntaxError:
        return False
    return True
