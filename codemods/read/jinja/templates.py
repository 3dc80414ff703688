"""Reading the Jinja in a file's strings, or in a template file."""

import ast
import re
from bisect import bisect_right
from collections.abc import Collection

from codemods.airflow import members
from codemods.airflow.context_keys import DATE_KEYS, OBJECT_KEYS, REMOVED_KEYS, WATCHED_KEYS
from codemods.core.positions import Positions
from codemods.core.spans import Span
from codemods.facts.flows import ITEM, Chain, Flows, MemberUse, Setting
from codemods.facts.runtime import Template
from codemods.read.jinja.literals import Text, read_string, whole_string
from codemods.read.jinja.string_uses import StringUses
from codemods.read.python.flows import FlowReader
from codemods.read.python.module import Module, Placed

_JINJA = re.compile(r"\{[{%]")
_LOST_MACRO = rf"macros(?:(?!\.)|\.(?:{'|'.join(members.lost_by('macros'))}))"
_TELLING_WORDS = (*sorted(REMOVED_KEYS | OBJECT_KEYS), r"prev_\w+", "conn", r"\w+_events", _LOST_MACRO)
_TAG_TEXT = r"(?:\{\{|\{%)(?:(?!\}\}|%\}).)*"
_TELLING_TAG = re.compile(
    rf"{_TAG_TEXT}?\b(?:{'|'.join(_TELLING_WORDS)}|include|import|extends|scheduled\w*)\b", re.DOTALL
)
_TAG = re.compile(_TAG_TEXT, re.DOTALL)
_DATES = re.compile(rf"(?:\{{\{{|\{{%)[^}}]*?(?<![\w.'\"|])(?<!\| )({'|'.join(sorted(DATE_KEYS))})\b")
_MAY_BE_UNDEFINED = r"\s*(is (not |un)?defined|\|\s*d(efault)?\b)"
_DOCUMENTATION = {"doc", "doc_md", "doc_rst", "doc_json", "doc_yaml", "description", "help"}
_WHOLE_FILE = Span(1, 0, 1, 0)


def read_string_templates(module: Module) -> dict[ast.expr, Template]:
    """The templates among a file's strings, by their whole expression."""
    templates = {}
    wholes = dict.fromkeys(whole_string(module, n) for n in module.jinja if _JINJA.search(str(n.value)))
    for node in wholes:
        span = module.span(node)
        raw, scope = module.source(span), module.scope_of(node).key
        if not _TELLING_TAG.search(raw):
            template = _dates_only(module, raw, span, scope)
        else:
            usage = StringUses(module, node)
            text = read_string(module, node, usage.formatted, usage.percent)
            own = _given_to_render(module) if usage.is_compiled else ()
            template = _read(module, text, span, scope, usage, own)
        if template and not (_is_documentation(module, node) or _is_never_rendered(module, node)):
            templates[node] = template
    return templates


def read_template_file(source: str) -> Template | None:
    if "{{" not in source and "{%" not in source:
        return None
    if not _TELLING_TAG.search(source):
        return _dates_only(Positions(source), source, _WHOLE_FILE, "")
    return _read(Positions(source), Text.of_file(source), _WHOLE_FILE, "", None, ())


def _is_never_rendered(module: Module, node: ast.AST) -> bool:
    callee = getattr(module.parents[node], "func", None)
    return getattr(callee, "id", getattr(callee, "attr", "")) in ("literal", "LiteralValue")


def _is_documentation(module: Module, node: ast.AST) -> bool:
    parent = module.parents[node]
    if type(parent) is ast.Call and len(parent.args) == 1 and not parent.keywords:
        # dedent(...) and the like.
        return type(module.parents[parent]) is not ast.Expr and _is_documentation(module, parent)
    if type(parent) is ast.Assign:
        target = parent.targets[0]
        if type(target) is ast.Name:
            uses = module.scope_of(parent).uses.get(target.id, [])
            return bool(uses) and all(
                getattr(module.parents[use], "arg", "") in _DOCUMENTATION for use in uses
            )
        return getattr(target, "attr", "") in _DOCUMENTATION
    return type(parent) is ast.Expr or getattr(parent, "arg", "") in _DOCUMENTATION


def _given_to_render(module: Module) -> Collection[str]:
    """The names that a file's own `render` calls supply. That is all of them, unless one hands on a dict."""
    calls = [call for call in module.calls if getattr(call.func, "attr", "") == "render"]
    keywords = {keyword.arg or "**" for call in calls for keyword in call.keywords}
    may_pass_context = not calls or "**" in keywords or any(call.args for call in calls)
    return keywords if may_pass_context else WATCHED_KEYS


def _dates_only(positions: Positions, raw: str, span: Span, scope: str) -> Template | None:
    """Most templates read a date and nothing that we rewrite, so they are spared the parser."""
    if not (match := _DATES.search(raw)) or re.search(rf"\b{match[1]}{_MAY_BE_UNDEFINED}", raw):
        return None
    start = positions.offsets(span)[0]
    at = positions.span_between(start + match.start(1), start + match.end(1))
    use = MemberUse((Chain("template"),), ITEM + match[1], "", at, None, setting=Setting("", editable=False))
    reads_interval = any("data_interval_" in tag for tag in _TAG.findall(raw))
    return Template(span, scope, reads_interval=reads_interval, flows=Flows((use,)))


def _read(
    positions: Positions, text: Text, span: Span, scope: str, usage: StringUses | None, own: Collection[str]
) -> Template:
    """`own` are the names that do not come from a task's context."""
    from jinja2 import TemplateSyntaxError

    from codemods.read.jinja.parser import parse

    source = "".join(text.characters)
    try:
        tree, includes = parse(source)
    except (TemplateSyntaxError, RecursionError):
        words = {word for tag in _TAG.findall(source) for word in re.findall(r"\w+", tag)}
        return Template(span, scope, (), tuple(sorted((words & WATCHED_KEYS).difference(own))))
    module = _TemplateModule(positions, text, tree, usage, own)
    flows = Flows() if own == WATCHED_KEYS else FlowReader(module, module).read()
    return Template(span, scope, tuple(includes), (), tuple(module.root.bindings), flows=flows)


class _TemplateModule(Module):
    """A template's tree, with spans that point into the file that holds it."""

    def __init__(
        self, file: Positions, text: Text, tree: ast.Module, usage: StringUses | None, own: Collection[str]
    ) -> None:
        super().__init__("", file.text, tree)
        self._file = file
        self._source = text
        self._handling, self._own = usage, own
        self._doubtful: set[Span] = set()  # names that the template may have set itself

    def span(self, node: Placed) -> Span:
        start = self._source.starts[node.col_offset]
        end = self._source.ends[node.end_col_offset - 1] if node.end_col_offset else start
        return self._file.span_between(start, end)

    def source(self, span: Span) -> str:
        return self._file.source(span)

    def offsets(self, span: Span) -> tuple[int, int]:
        return self._file.offsets(span)

    def is_given(self, use: ast.Name) -> bool:
        return use.id not in self._own and not (use.id in self.root.bindings and self._sets(use))

    def _sets(self, use: ast.Name) -> bool:
        """Whether the template has surely given the name a value of its own by the time of this use."""
        path = dict(self.ancestors(use))
        conditional = 0
        for binding in self.root.bindings.get(use.id, ()):
            statement = self.statement(binding)
            if type(statement) is ast.While:
                if any(each in path for each in statement.body):
                    return True
            elif (statement.end_col_offset or 0) <= use.col_offset:
                if self.parents[statement] in path.values():
                    return True
                conditional += type(self.parents[statement]) is ast.If
        if conditional == 1:
            self._doubtful.add(self.span(use))
        return conditional > 1

    def quoting_at(self, span: Span) -> tuple[str, bool]:
        is_certain = not any(map(span.holds, self._doubtful))
        if self._handling is None:
            return "'", is_certain
        start, end = self._file.offsets(span)
        literals = self._source.literals
        first, last = (bisect_right(literals, at, key=lambda each: each.start) - 1 for at in (start, end - 1))
        code = self.source(span)
        # Replacing a stretch that crosses literals joins them, which takes equal quotes and nothing between.
        is_alike = len({(each.prefix, each.delimiter) for each in literals[first : last + 1]}) == 1
        can_join = first == last or (is_alike and not self._source.has_brackets and "#" not in code)
        editable = is_certain and can_join and self._handling.allows_editing(code)
        if literals[first].delimiter != "'":
            return "'", editable
        # json.dumps would put a backslash before a double quote, which Jinja cannot read.
        return "\\'" if "dumps(" in self.text and "r" not in literals[first].prefix else '"', editable
