"""Parsing Jinja into a Python tree whose offsets point into the template's text."""

import ast
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, TypeVar

from jinja2 import Environment, nodes
from jinja2.lexer import Token, TokenStream
from jinja2.parser import Parser

from codemods.read.python.guards import DEFAULT, DEFINED, OUTPUT

_ENVIRONMENT = Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
_COMPARISONS = {"eq": ast.Eq, "ne": ast.NotEq, "in": ast.In, "notin": ast.NotIn}
_Node = TypeVar("_Node", bound=ast.AST)


class _PlacingParser(Parser):
    """Jinja's nodes know only their line. This parser notes the offsets of each."""

    def __init__(self, source: str) -> None:
        super().__init__(_ENVIRONMENT, "")
        self.places: dict[int, tuple[int, int]] = {}  # by id, without enclosing brackets
        self._bracketed_starts: dict[int, int] = {}
        self._tokens: dict[int, tuple[Token, int, int]] = {}  # by id: its start, and the previous one's end
        self._kept: list[object] = []  # so that no id is used twice
        self._length = len(source)
        self.stream = TokenStream(self._placed_tokens(source), None, None)

    def _placed_tokens(self, source: str) -> Iterator[Token]:
        start = end = previous_end = 0

        def raw() -> Iterator[tuple[int, str, str]]:
            nonlocal start, end
            for token in _ENVIRONMENT.lexer.tokeniter(source, None):
                start = source.index(token[2], end)
                end = start + len(token[2])
                yield token

        for token in _ENVIRONMENT.lexer.wrap(raw()):
            self._tokens[id(token)] = (token, start, previous_end)
            previous_end = end
            yield token

    def _here(self) -> tuple[int, int]:
        return self._tokens.get(id(self.stream.current), (None, self._length, self._length))[1:]

    def placed(self, parse: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        continues = args and isinstance(args[0], nodes.Node)
        start = self._bracketed_starts.get(id(args[0]), 0) if continues else self._here()[0]
        result = parse(self, *args, **kwargs)
        node = result[0] if isinstance(result, tuple) else result  # a call's arguments
        self._kept.append(node)
        self._bracketed_starts[id(node)] = start
        self.places.setdefault(id(node), (start, self._here()[1]))
        # All but the last of a chain of filters are made within one call of the parser.
        while isinstance(node, nodes.Filter) and isinstance(node := node.node, nodes.Filter):
            self.places.setdefault(id(node), (start, self.places.get(id(node.args), (start, start))[1]))
        return result


def _placing(name: str) -> Callable[..., Any]:
    parse = getattr(Parser, name)
    return lambda self, *args, **kwargs: self.placed(parse, *args, **kwargs)


for _rule in (
    *("condexpr", "or", "and", "not", "compare", "math1", "concat", "math2", "pow", "unary", "primary"),
    *("subscript", "call", "call_args", "filter", "test", "set", "assign_target"),
):
    setattr(_PlacingParser, f"parse_{_rule}", _placing(f"parse_{_rule}"))


@lru_cache(maxsize=1024)  # DAG files repeat their templates
def parse(source: str) -> tuple[ast.Module, list[str]]:
    """The template as a Python tree, and the files that it includes. Raises TemplateSyntaxError."""
    parser = _PlacingParser(source)
    template = parser.parse()
    includes = [
        str(node.template.value)
        for node in template.find_all(nodes.Stmt)
        if isinstance(node, nodes.Include | nodes.Import | nodes.FromImport | nodes.Extends)
        and isinstance(node.template, nodes.Const)
    ]
    return ast.Module(_Translator(parser.places).block(template.body), []), includes


class _Translator:
    def __init__(self, places: dict[int, tuple[int, int]]) -> None:
        self._places = places

    def _at(self, original: nodes.Node, node: _Node) -> _Node:
        start, end = self._places.get(id(original), (0, 0))
        node.__dict__.update(lineno=1, end_lineno=1, col_offset=start, end_col_offset=end)
        return node

    def block(self, statements: list[nodes.Node]) -> list[ast.stmt]:
        return [self._at(each, made) for each in statements for made in self._statements(each)]

    def _statements(self, node: nodes.Node) -> Iterator[ast.stmt]:
        if isinstance(node, nodes.Output):
            for part in node.nodes:
                if not isinstance(part, nodes.TemplateData):
                    yield ast.Expr(self._at(part, self._call(part, OUTPUT, [part])))
        elif isinstance(node, nodes.If):
            yield ast.If(self._expr(node.test), self.block(node.body), self.block([*node.elif_, *node.else_]))
        elif isinstance(node, nodes.Assign):
            yield ast.Assign([self._expr(node.target)], self._expr(node.node), lineno=1)
        elif isinstance(node, nodes.AssignBlock):
            yield from self.block(node.body)
            yield ast.Assign([self._expr(node.target)], self._at(node, ast.Constant("")), lineno=1)
        else:
            # Loops, macros and the like: their expressions, then bodies that may not run.
            children = list(node.iter_child_nodes())
            values = [self._expr(child) for child in children if isinstance(child, nodes.Expr)]
            body = self.block([child for child in children if isinstance(child, nodes.Stmt)])
            yield ast.While(self._at(node, ast.Set(values)), body, [])

    def _call(self, at: nodes.Node, name: str, arguments: list[Any]) -> ast.Call:
        return ast.Call(self._at(at, ast.Name(name, ast.Load())), [self._expr(a) for a in arguments], [])

    def _expr(self, node: nodes.Node) -> ast.expr:
        return self._at(node, self._unplaced(node))

    def _unplaced(self, node: nodes.Node) -> ast.expr:
        expr, load = self._expr, ast.Load()
        match node:
            case nodes.Name():
                return ast.Name(node.name, load if node.ctx == "load" else ast.Store())
            case nodes.Const():
                return ast.Constant(node.value)
            case nodes.Getattr():
                return ast.Attribute(expr(node.node), node.attr, load)
            case nodes.Getitem():
                return ast.Subscript(expr(node.node), expr(node.arg), load)
            case nodes.Concat():
                return ast.JoinedStr([expr(part) for part in node.nodes])
            case nodes.Tuple():
                return ast.Tuple([expr(item) for item in node.items], load)
            case nodes.List():
                return ast.List([expr(item) for item in node.items], load)
            case nodes.Dict():
                return ast.Dict([expr(p.key) for p in node.items], [expr(p.value) for p in node.items])
            case nodes.CondExpr(expr2=nodes.Expr() as otherwise):
                return ast.IfExp(expr(node.test), expr(node.expr1), expr(otherwise))
            case nodes.And() | nodes.Or():
                operator = ast.And() if isinstance(node, nodes.And) else ast.Or()
                return ast.BoolOp(operator, [expr(node.left), expr(node.right)])
            case nodes.Not() | nodes.Neg():
                return ast.UnaryOp(ast.Not() if isinstance(node, nodes.Not) else ast.USub(), expr(node.node))
            case nodes.Compare():
                operators: list[ast.cmpop] = [_COMPARISONS.get(each.op, ast.Lt)() for each in node.ops]
                return ast.Compare(expr(node.expr), operators, [expr(each.expr) for each in node.ops])
            case nodes.Test(name="none"):
                return ast.Compare(expr(node.node), [ast.Is()], [self._at(node, ast.Constant(None))])
            case nodes.Test(name="undefined"):
                return ast.UnaryOp(ast.Not(), self._at(node, self._call(node, DEFINED, [node.node])))
            case nodes.Call() | nodes.Filter() | nodes.Test() if node.node is not None:
                if isinstance(node, nodes.Call):
                    call = ast.Call(expr(node.node), [expr(argument) for argument in node.args], [])
                else:
                    name = ("|" if isinstance(node, nodes.Filter) else "is ") + node.name
                    call = self._call(node, DEFAULT if name == "|d" else name, [node.node, *node.args])
                keywords = [(getattr(each, "key", None), each.value) for each in node.kwargs]
                keywords += [(None, each) for each in (node.dyn_args, node.dyn_kwargs) if each]
                call.keywords = [self._at(value, ast.keyword(key, expr(value))) for key, value in keywords]
                return call
        # Any other operator: all that matters is that its operands may not be evaluated, and bind tightly.
        operands = [expr(child) for child in node.iter_child_nodes()]
        return ast.Compare(self._at(node, ast.Constant(...)), [ast.Lt() for _ in operands], operands)
