"""Reading the Jinja in a file's strings, or in a template file."""

import ast
import re
from bisect import bisect_right

from codemods.facts.accesses import AccessReader
from codemods.facts.literals import Text, read_string, whole_string
from codemods.facts.module import Module, Placed
from codemods.facts.positions import Positions
from codemods.facts.runtime import DATE_KEYS, REMOVED_KEYS, WATCHED_KEYS, Access, Template
from codemods.facts.syntax import Span

_JINJA = re.compile(r"\{[{%]")
_TELLING = re.compile(
    rf"\b(?:{'|'.join(sorted(REMOVED_KEYS))}|prev_\w+|dag_run|ti|task_instance|dag|params|include|import)\b"
)
_DATES = re.compile(rf"(?:\{{\{{|\{{%)[^}}]*?(?<![\w.'\"|])(?<!\| )({'|'.join(sorted(DATE_KEYS))})\b")
_IN_TAG = re.compile(rf"(?:\{{\{{|\{{%)(?:(?!\}}\}}|%\}}).)*?{_TELLING.pattern}", re.DOTALL)
_DOCUMENTATION = {"doc", "doc_md", "doc_rst", "doc_json", "doc_yaml", "description", "help"}


def read_string_templates(module: Module) -> dict[ast.expr, Template]:
    """The templates among a file's strings, by their whole expression."""
    templates = {}
    wholes = dict.fromkeys(whole_string(module, n) for n in module.jinja if _JINJA.search(str(n.value)))
    for node in wholes:
        parent = module.parents[node]
        if type(parent) is ast.Expr or getattr(parent, "arg", None) in _DOCUMENTATION:
            continue
        span = module.span(node)
        raw, scope = module.source(span), module.scope_of(node).key
        if _IN_TAG.search(raw):
            templates[node] = _read(module, read_string(module, node), span, scope)
        elif dated := _dates_only(module, raw, span, scope):
            templates[node] = dated
    return templates


def read_template_file(source: str) -> Template | None:
    positions = Positions(source)
    if "{{" not in source and "{%" not in source:
        return None
    if not _IN_TAG.search(source):
        return _dates_only(positions, source, Span(1, 0, 1, 0), "")
    text = Text()
    text.characters, text.quotes = list(source), [(0, "'")]
    text.starts, text.ends = list(range(len(source))), list(range(1, len(source) + 1))
    return _read(positions, text, Span(1, 0, 1, 0), "")


def _dates_only(positions: Positions, raw: str, span: Span, scope: str) -> Template | None:
    """Most templates read a date and nothing that we rewrite, so they are spared the parser."""
    if not (match := _DATES.search(raw)) or _allows_for_no_date(raw, match[1]):
        return None
    start = positions.offsets(span)[0]
    at = positions.span_between(start + match.start(1), start + match.end(1))
    return Template(
        span, scope, (Access(scope, scope, "template", match[1], at, (), "read", editable=False),)
    )


def _allows_for_no_date(text: str, key: str) -> bool:
    return bool(re.search(rf"\b{key}\s*(is (not |un)?defined|\|\s*d(efault)?\b)", text))


def _read(positions: Positions, text: Text, span: Span, scope: str) -> Template:
    from jinja2 import TemplateSyntaxError

    from codemods.facts.jinja import parse

    source = "".join(text.characters)
    try:
        tree, includes = parse(source)
    except (TemplateSyntaxError, RecursionError):
        words = {match[0] for tag in _IN_TAG.finditer(source) for match in _TELLING.finditer(tag[0])}
        return Template(span, scope, (), (), tuple(sorted(words & WATCHED_KEYS)))
    module = _TemplateModule(positions, text, tree)
    reader = AccessReader(module, in_template=True)
    for name in sorted(WATCHED_KEYS):
        uses = module.unbound.get(name, [])
        if bindings := module.root.bindings.get(name):
            # Until the template sets a name, it still means the context's value.
            first = min(bindings, key=lambda binding: getattr(binding, "col_offset", 0))
            set_at = max(module.statement(first).end_col_offset or 0, getattr(first, "col_offset", 0))
            uses = [use for use in module.root.uses.get(name, ()) if use.col_offset < set_at]
        for use in uses if not (name in DATE_KEYS and uses and _allows_for_no_date(source, name)) else ():
            reader.follow("template", scope, use)
    return Template(span, scope, reader.finish(), tuple(includes), (), tuple(module.root.bindings))


class _TemplateModule(Module):
    """A template's tree, with spans that point into the file that holds it."""

    def __init__(self, file: Positions, text: Text, tree: ast.Module) -> None:
        super().__init__("", file.text, tree)
        self._file = file
        self._source = text

    def span(self, node: Placed) -> Span:
        start = self._source.starts[node.col_offset]
        end = self._source.ends[node.end_col_offset - 1] if node.end_col_offset else start
        return self._file.span_between(start, end)

    def source(self, span: Span) -> str:
        return self._file.source(span)

    def quoting(self, node: ast.expr) -> tuple[str, bool]:
        """An expression can be rewritten if it lies within one string literal."""
        while isinstance(parent := self.parents[node], ast.expr) and not isinstance(parent, ast.Tuple):
            if type(parent) is ast.Compare and type(parent.left) is ast.Constant and parent.left.value is ...:
                break
            node = parent
        start, end = self._file.offsets(self.span(node))
        quotes = self._source.quotes
        first, last = (bisect_right(quotes, (offset, "~")) - 1 for offset in (start, max(start, end - 1)))
        same = all(quote == quotes[first][1] for _, quote in quotes[first : last + 1])
        return quotes[first][1], first == last or (same and self._same_prefix(first, last))

    def _same_prefix(self, first: int, last: int) -> bool:
        starts = [start for start, _ in self._source.quotes[first : last + 1]]
        return len({re.match(r"""\w*(?:'''|\"""|.)""", self.text[at : at + 5])[0] for at in starts}) == 1  # type: ignore[index]
