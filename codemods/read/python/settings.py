"""Describing what is around an expression, for the rules that may replace it."""

import ast
from collections.abc import Iterator
from typing import Literal

from codemods.core.spans import Span
from codemods.facts.flows import ANY_RUN, CALL, EACH, SIFTER, Ending, RunKind, Setting, Variable
from codemods.read.python.chains import ChainReader, may_be_an_object
from codemods.read.python.conditions import block_of, conditions, is_unconditional
from codemods.read.python.guards import DEFAULT, DEFINED, OUTPUT, callee_of, is_none
from codemods.read.python.module import COMPREHENSIONS, FUNCTIONS, Module, Scope, dotted_name, string_of
from codemods.read.python.rows import fields_read
from codemods.read.python.variables import ends_of, local_of

_TAKE_ANY_EXPRESSION = (
    *(ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Return, ast.Expr, ast.keyword),
    *(ast.List, ast.Tuple, ast.Lambda, ast.FormattedValue),
)
_TELL_THE_KIND = {"run_id", "run_type", "external_trigger"}
_RUN_KINDS: dict[str, RunKind] = {
    **dict.fromkeys(("scheduled", "backfill", "backfill_job"), "scheduled"),
    **dict.fromkeys(("manual", "operator_triggered"), "triggered"),
    **dict.fromkeys(("dataset_triggered", "asset_triggered"), "asset"),
}
_WITHOUT_EFFECT = ("get", "get_current_context", "get_dagrun", "dict")


class SettingReader:
    def __init__(self, module: Module, chains: ChainReader) -> None:
        self._module, self._chains = module, chains
        self._scopes: dict[Scope, None] = {}

    def of(self, node: ast.expr, holder: ast.expr | None = None, edited: Span | None = None) -> Setting:
        """`edited` is what a rewrite replaces, if that is more than the node."""
        module, parent = self._module, self._module.parents[node]
        scope, hidden = module.scope_of(node), list[str]()
        outer: Scope | None = scope
        while outer:
            if isinstance(outer.node, COMPREHENSIONS):
                hidden += outer.bindings
            elif isinstance(outer.node, FUNCTIONS):
                self._scopes[outer] = None
            outer = outer.parent
        quote, editable = self._chains.quoting(node, edited)
        is_negated = type(parent) is ast.UnaryOp and type(parent.op) is ast.Not
        strings = map(string_of, ast.walk(parent)) if type(parent) is ast.Compare else ()
        return Setting(
            scope=scope.key,
            quote=quote,
            editable=editable and self._is_where_it_seems(node),
            takes=_takes(module, node),
            hidden=tuple(hidden),
            ending=self._ending(node),
            compared_with=tuple(filter(None, strings)),
            negation=module.span(parent) if is_negated and type(parent) is ast.UnaryOp else None,
            holder=module.span(holder) if holder and _has_no_effect(holder) else None,
            runs=self._runs(node),
            is_unconditional=is_unconditional(module, node),
            fields=fields_read(module, node) if type(node) is ast.Call else None,
        )

    def variables(self) -> Iterator[Variable]:
        """Those of the functions around all that has been described."""
        module = self._module
        for scope in self._scopes:
            for name in scope.bindings:
                local = local_of(module, scope, name)
                value = local.assignment.value if local else None
                if local and value and may_be_an_object(sources := self._chains.of(value)):
                    block = block_of(module, local.assignment)
                    reach = local.span.end.through(module.span(block[-1]))
                    is_removable = reach != local.span.end and _has_no_effect(value)
                    uses = tuple(map(module.span, local.uses))
                    yield Variable(scope.key, name, sources, local.span, reach, uses, is_removable)

    def _is_where_it_seems(self, node: ast.expr) -> bool:
        """Escapes in a template, and f-strings before Python 3.12, can put a node elsewhere."""
        while isinstance(inner := getattr(node, "func", None) or getattr(node, "value", None), ast.expr):
            node = inner
        is_spelled = type(node) is ast.Name and node.id.isidentifier()
        return not is_spelled or self._module.source(self._module.span(node)) == dotted_name(node)

    def _ending(self, node: ast.expr) -> Ending:
        module, parent = self._module, self._module.parents[node]
        callee = callee_of(parent) if type(parent) is ast.Call and node in parent.args else ""
        if isinstance(parent, ast.FormattedValue | ast.JoinedStr) or callee in (OUTPUT, "str", "|string"):
            return "printed"
        if callee in (DEFINED, DEFAULT):
            return "defined"
        if callee.rstrip("_") in ("filter", "|reject", "|select", SIFTER) or _is_sifted(node, parent):
            return "filtered"
        if type(parent) is ast.Assign and isinstance(parent.targets[0], ast.Tuple | ast.List):
            return "unpacked"
        # One test of a variable that holds it stands for all its uses.
        if any(is_tested(module, end) for end, _ in ends_of(module, node)):
            return "optional"
        sources = self._chains.of(node)
        known = (subject for each in conditions(module, node) if (subject := _known_to_be_there(*each)))
        return "optional" if any(self._chains.of(each) == sources for each in known) else "read"

    def _runs(self, node: ast.expr) -> tuple[RunKind, ...]:
        found = set(ANY_RUN)
        for test, holds in conditions(self._module, node):
            subject, values = test, set[str]()
            match test:
                case ast.Call(ast.Attribute(subject, "startswith"), [given]):
                    values = _words(given)
                case ast.Compare(ast.Constant() as given, [ast.In() | ast.NotIn() as operator], [subject]):
                    values, holds = _words(given), holds == (type(operator) is ast.In)
                case ast.Compare(
                    subject, [ast.Eq() | ast.In() | ast.NotEq() | ast.NotIn() as operator], [given]
                ):
                    values, holds = _words(given), holds == isinstance(operator, ast.Eq | ast.In)
            about = self._part_of_the_run(subject)
            kinds = {"manual"} if about == "external_trigger" else values if about else set()
            if kinds and kinds <= _RUN_KINDS.keys():
                named = {_RUN_KINDS[each] for each in kinds}
                # A run that is not `scheduled` may still be a backfill.
                found = found & named if holds else found - (named - {"scheduled"})
        return tuple(each for each in ANY_RUN if each in found)

    def _part_of_the_run(self, node: ast.expr) -> str:
        """Which attribute that tells the kind of a run an expression is, if any."""
        sources = self._chains.of(node)
        names = {each.links[-2][1:] if each.links[1:][-1:] == (".value",) else each.last for each in sources}
        is_another = any(not {EACH, CALL}.isdisjoint(each.links[1:]) for each in sources)
        return names.pop() if len(names) == 1 and names <= _TELL_THE_KIND and not is_another else ""


def _words(node: ast.expr) -> set[str]:
    """The strings or members of an enum that are written out."""
    items = getattr(node, "elts", [node])
    return {(string_of(each) or getattr(each, "attr", "?")).lower().rstrip("_") for each in items}


def is_tested(module: Module, node: ast.expr) -> bool:
    match parent := module.parents[node]:
        case ast.BoolOp(_, values):
            return values[-1] is not node or getattr(module.parents[parent], "test", None) is parent
        case ast.Compare(_, [_], [other]):
            return is_none(other)
        case ast.Call(ast.Name("bool" | "isinstance")):
            return True
    return type(parent) is ast.UnaryOp or getattr(parent, "test", None) is node


def _known_to_be_there(test: ast.expr, holds: bool) -> ast.expr | None:
    match test:
        case ast.Compare(left, [operator], [ast.Constant(None)]):
            return left if holds == isinstance(operator, ast.IsNot | ast.NotEq) else None
        case ast.Call(ast.Name(name), [subject]) if name == DEFINED:
            return subject if holds else None
    return test if holds else None


def _is_sifted(node: ast.expr, parent: ast.AST) -> bool:
    """Whether a comprehension goes through it with a condition."""
    return any(each.iter is node and each.ifs for each in getattr(parent, "generators", ()))


def _has_no_effect(node: ast.expr) -> bool:
    return all(callee_of(each) in _WITHOUT_EFFECT for each in ast.walk(node) if type(each) is ast.Call)


def _takes(module: Module, node: ast.expr) -> Literal["conditional", "comparison", "operand"]:
    parent = module.parents[node]
    if type(parent) is ast.Call:
        is_filtered = callee_of(parent).startswith("|") and parent.args[0] is node
        if not (parent.func is node or is_filtered or callee_of(parent).startswith("is ")):
            return "conditional"
    elif type(parent) is ast.Dict:
        if node in parent.values and parent.keys[parent.values.index(node)] is not None:
            return "conditional"
    elif isinstance(parent, _TAKE_ANY_EXPRESSION) or getattr(parent, "slice", None) is node:
        return "conditional"
    start, end = module.offsets(module.span(node))
    before, after = module.text[max(start - 80, 0) : start], module.text[end : end + 80]
    if before.rstrip().endswith("(") and after.lstrip().startswith(")"):
        return "conditional"
    is_logic = isinstance(parent, ast.BoolOp | ast.If | ast.IfExp | ast.Assert)
    return "comparison" if is_logic or type(getattr(parent, "op", None)) is ast.Not else "operand"
