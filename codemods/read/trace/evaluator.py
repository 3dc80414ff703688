"""Evaluating expressions over known and unknown values."""

import ast
import builtins
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from codemods.airflow.moves import canonical, star_names
from codemods.facts.pipeline import NAIVE, UTC
from codemods.read.jinja.literals import whole_string
from codemods.read.python.module import Function, defaults_of, is_storable, parts_of
from codemods.read.trace import doubt, file_names, operations
from codemods.read.trace.code import Class, Closure, Frame, Invocation, truth
from codemods.read.trace.containers import Entry, Place, Seq, Table
from codemods.read.trace.run import Run
from codemods.read.trace.values import (
    MISSING,
    External,
    Lazy,
    OneOf,
    Opaque,
    TemplateMark,
    When,
    as_string,
    either,
    serial,
    text,
)

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Signal = str | None  # "return", "raise", "break" or "continue"


class Evaluator(ABC):
    run: Run

    @abstractmethod
    def call(self, callee: Any, call: Invocation) -> Any: ...

    @abstractmethod
    def attribute(self, value: Any, name: str, frame: Frame, node: ast.expr) -> Any: ...

    @abstractmethod
    def assign(self, target: ast.expr, value: Any, frame: Frame) -> None: ...

    @abstractmethod
    def execute(self, block: list[ast.stmt], frame: Frame) -> Signal: ...

    @abstractmethod
    def enter(self, manager: Any, frame: Frame, node: ast.expr) -> tuple[Any, Callable[[], object]]: ...

    @abstractmethod
    def item(self, container: Any, key: Any, frame: Frame) -> Any: ...

    @abstractmethod
    def resolve(self, name: Lazy) -> Any: ...

    @abstractmethod
    def shift(self, left: Any, right: Any, frame: Frame, node: ast.expr, rightwards: bool) -> Any: ...

    def evaluate(self, node: ast.expr, frame: Frame) -> Any:
        # Most expressions are a local variable or a plain string.
        if type(node) is ast.Name:
            value = frame.variables.get(node.id, MISSING)
            if value is not MISSING and type(value) is not Lazy and type(value) is not OneOf:
                return value
        elif type(node) is ast.Constant and type(value := node.value) is str and "{" not in value:
            return value if value.isascii() or is_storable(value) else Opaque()
        return _EVALUATORS[type(node)](self, node, frame)

    def lookup(self, name: str, frame: Frame) -> Any:
        """The value of a variable, or MISSING."""
        while name not in frame.variables:
            if frame.parent is None:
                return self._from_stars(name, frame)
            frame = frame.parent
        value = frame.variables[name]
        if type(value) is Lazy:
            return self.resolve(value)
        if type(value) is OneOf and any(type(option) is Lazy for option in value.options):
            return _merge_imports([self.resolve(o) if type(o) is Lazy else o for o in value.options])
        return value

    def inherited(self, name: str, frame: Frame) -> Any:
        """What a name means in a module or class that has not bound it, or MISSING."""
        if frame.parent:
            return self.lookup(name, frame.parent) if type(frame.scope.node) is ast.ClassDef else MISSING
        return Opaque() if frame.may_hold_more else MISSING

    def _from_stars(self, name: str, frame: Frame) -> Any:
        for star in reversed(frame.stars):
            if not star.startswith("airflow.") or name in star_names(star[:-1]):
                value = self.resolve(Lazy(frame.module.path, star + name))
                if type(value) not in (Opaque, External) or star.startswith(("airflow.", "datetime.")):
                    return value
                if type(value) is External and not value.spelled.startswith(star):
                    return value
        return MISSING

    def _name(self, node: ast.Name, frame: Frame) -> Any:
        value = self.lookup(node.id, frame)
        if value is not MISSING:
            return value
        if node.id == "__file__":
            return file_names.path_of(frame.module.path)
        return external(f"builtins.{node.id}") if hasattr(builtins, node.id) else Opaque()

    def _constant(self, node: ast.Constant, frame: Frame) -> Any:
        value = node.value
        if type(value) is str and ("{{" in value or "{%" in value):
            return text(value, [TemplateMark(frame.module, whole_string(frame.module, node))])
        return value if value is None or is_storable(value) else Opaque()

    def _joined(self, node: ast.JoinedStr, frame: Frame) -> Any:
        pieces, sources = [], []
        for part in node.values:
            if type(part) is ast.FormattedValue:
                value = self.evaluate(part.value, frame)
                if part.format_spec or part.conversion not in (-1, ord("s")):
                    spec = self.evaluate(part.format_spec, frame) if part.format_spec else None
                    value = (
                        operations.attempt(format, value, spec) if part.conversion == -1 else Opaque(value)
                    )
            else:
                value = self.evaluate(part, frame)
            operations.note_read(self.run, value)
            pieces.append(as_string(value))
            sources.append(value)
        return text("".join(pieces), sources)

    def _attribute(self, node: ast.Attribute, frame: Frame) -> Any:
        return self.attribute(self.evaluate(node.value, frame), node.attr, frame, node)

    def _subscript(self, node: ast.Subscript, frame: Frame) -> Any:
        container = self.evaluate(node.value, frame)
        if type(node.slice) is ast.Slice:
            bounds = (node.slice.lower, node.slice.upper, node.slice.step)
            return operations.cut(self.run, container, [b and self.evaluate(b, frame) for b in bounds])
        return self.item(container, self.evaluate(node.slice, frame), frame)

    def _sequence(self, node: ast.List | ast.Tuple | ast.Set, frame: Frame) -> Seq:
        kind = list if type(node) is ast.List else tuple if type(node) is ast.Tuple else set
        result = self.run.seq([], kind=kind)
        for element in node.elts:
            if type(element) is ast.Starred:
                items, is_open = operations.iterate(self.run, self.evaluate(element.value, frame))
                result.items += items
                result.open |= is_open
            else:
                result.items.append(self.evaluate(element, frame))
        return result

    def _dict(self, node: ast.Dict, frame: Frame) -> Table:
        table = self.run.table()
        for position, (key_node, value_node) in enumerate(zip(node.keys, node.values, strict=True)):
            value = self.evaluate(value_node, frame)
            if key_node is None:
                table.merge(value)
                continue
            key = self.evaluate(key_node, frame)
            keyword = key if type(key_node) is ast.Constant and type(key) is str else "?"
            place = Place(frame.module, node, position, keyword, value_node, _source(value_node, frame))
            if keyword != "?":
                table.entries[keyword] = Entry(value, place)
            else:
                operations.store(table, key, Entry(value, place))
        return table

    def _binary(self, node: ast.BinOp, frame: Frame) -> Any:
        chain = [node]  # a loop, since `a >> b >> ...` may be thousands long
        while type(left := chain[-1].left) is ast.BinOp:
            chain.append(left)
        value = self.evaluate(left, frame)
        for link in reversed(chain):
            value = self.combine(value, link.op, self.evaluate(link.right, frame), frame, link)
        return value

    def combine(self, left: Any, operator: ast.operator, right: Any, frame: Frame, node: ast.expr) -> Any:
        if isinstance(operator, ast.RShift | ast.LShift):
            return self.shift(left, right, frame, node, type(operator) is ast.RShift)
        return operations.binary(self.run, left, operator, right)

    def _boolean(self, node: ast.BoolOp, frame: Frame) -> Any:
        stops_on = type(node.op) is ast.Or
        region, results = self.run.region, []
        for operand in node.values:
            value = self.evaluate(operand, frame)
            known = truth(value)
            if known is stops_on or operand is node.values[-1]:
                results.append(value)
                break
            if known is None:
                options = value.options if type(value) is OneOf else (value,)
                results += (option for option in options if truth(option) is not (not stops_on))
                self.run.enter_region()
        self.run.region = region
        return either(*results)

    def _unary(self, node: ast.UnaryOp, frame: Frame) -> Any:
        value = self.evaluate(node.operand, frame)
        if type(node.op) is ast.Not:
            return Opaque() if (known := truth(value)) is None else not known
        return -value if type(node.op) is ast.USub and type(value) in (int, float) else Opaque(value)

    def _compare(self, node: ast.Compare, frame: Frame) -> Any:
        values = [self.evaluate(each, frame) for each in (node.left, *node.comparators)]
        if "__main__" in values and "__name__" in (
            getattr(each, "id", "") for each in (node.left, *node.comparators)
        ):
            values = [each if each == "__main__" else "" for each in values]  # Airflow imports the file
        results = [
            operations.compare(self.run, values[i], op, values[i + 1]) for i, op in enumerate(node.ops)
        ]
        return False if False in results else Opaque() if None in results else True

    def _choice(self, node: ast.IfExp, frame: Frame) -> Any:
        known = truth(self.evaluate(node.test, frame))
        if known is not None:
            return self.evaluate(node.body if known else node.orelse, frame)
        region, results = self.run.region, []
        for branch in (node.body, node.orelse):
            self.run.enter_region()
            results.append(self.evaluate(branch, frame))
            self.run.region = region
        return either(*results)

    def closure(self, node: Function, frame: Frame) -> Closure:
        has_defaults = node.args.defaults or node.args.kw_defaults
        defaults = defaults_of(node).items() if has_defaults else ()
        values = {name: self.evaluate(default, frame) for name, default in defaults}
        # A class body is no enclosing scope.
        outer = frame.parent if type(frame.scope.node) is ast.ClassDef and frame.parent else frame
        return Closure(node, outer, values)

    def _named(self, node: ast.NamedExpr, frame: Frame) -> Any:
        value = self.evaluate(node.value, frame)
        held, name = value, node.target.id
        while isinstance(frame.scope.node, Comprehension) and frame.parent:
            frame, held = frame.parent, Opaque(value)
        around = (parent for _, parent in frame.module.ancestors(node))
        if name in frame.variables and any(isinstance(each, ast.BoolOp | ast.IfExp) for each in around):
            held = either(frame.variables[name], held)
        self.assign(node.target, held, frame)
        return value

    def _comprehension(self, node: Comprehension, frame: Frame) -> Any:
        run = self.run
        inner = Frame(run, frame.module, frame.module.scopes[node], frame)
        result, table = run.seq([], kind=set if type(node) is ast.SetComp else list), run.table()
        region = run.region
        start = next(serial)
        with run.watching() as changed:
            for _ in self._generate(node.generators, inner):
                certain = run.region == region
                if isinstance(node, ast.DictComp):
                    key = self.evaluate(node.key, inner)
                    operations.store(table, key, Entry(self.evaluate(node.value, inner), None, certain))
                else:
                    operations.append(run, result, self.evaluate(node.elt, inner))
        if result.open or table.open:
            # Its turns may have been any number.
            for value, before in changed.values():
                if value is not result and not value.is_made_after(start):
                    doubt.widen(run, value, before)
        return table if isinstance(node, ast.DictComp) else result

    def _generate(self, generators: list[ast.comprehension], frame: Frame) -> Iterator[None]:
        if not generators:
            yield
            return
        run, generator = self.run, generators[0]
        items, is_open = operations.iterate(run, self.evaluate(generator.iter, frame))
        region = run.region
        for item in items:
            run.step()
            self.assign(generator.target, item, frame)
            if is_open:
                run.enter_region()
            for condition in generator.ifs:
                if (known := truth(self.evaluate(condition, frame))) is False:
                    break
                if known is None:
                    run.enter_region()
            else:
                yield from self._generate(generators[1:], frame)
            run.region = region

    def _call(self, node: ast.Call, frame: Frame) -> Any:
        run, module = self.run, frame.module
        callee = self.evaluate(node.func, frame)
        arguments: list[Any] = []
        keywords, unpacked = run.table(), False
        keywords.inlets = ((module, node),)
        for position, (keyword, value_node) in enumerate(parts_of(node)):
            value = self.evaluate(value_node, frame)
            if not keyword:
                arguments.append(value)
            elif keyword == "*":
                items, is_open = operations.iterate(run, value)
                arguments += items
                unpacked |= is_open
            elif keyword == "**":
                keywords.join(value)
                keywords.inlets += getattr(value, "inlets", ())
            else:
                place = Place(module, node, position, keyword, value_node, _source(value_node, frame))
                keywords.entries[keyword] = Entry(value, place)
        run.evaluated.add(node)
        return self.call(callee, Invocation(arguments, keywords, unpacked, frame, node))

    def _yield(self, node: ast.Yield | ast.YieldFrom, frame: Frame) -> Any:
        value = self.evaluate(node.value, frame) if node.value else None
        produced = frame.yielded = frame.yielded or Seq(self.run, frame.region, [], False, list)
        items, is_open = (
            operations.iterate(self.run, value) if type(node) is ast.YieldFrom else ([value], False)
        )
        for item in items:
            operations.append(self.run, produced, item)
        produced.open |= is_open
        return Opaque()

    def _other(self, node: ast.expr, frame: Frame) -> Any:
        parts = (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
        return Opaque(*(self.evaluate(part, frame) for part in parts))


@cache
def external(spelled: str) -> Any:
    """A name from outside the project, or its value where that matters and is known."""
    dotted = canonical(spelled)
    owner, _, member = dotted.rpartition(".")
    if owner == "airflow.sdk.TriggerRule" and member.isupper():
        return member.lower()
    if owner in ("datetime.datetime", "pendulum.DateTime") and member in ("min", "max"):
        return When(NAIVE if owner == "datetime.datetime" else UTC)
    return False if dotted == "typing.TYPE_CHECKING" else External(dotted, spelled)


def _merge_imports(options: list[Any]) -> Any:
    """Of fallback imports of one thing, the one that Airflow 2 took."""
    if all(type(option) is External and option.dotted == options[0].dotted for option in options):
        return min(options, key=lambda option: option.spelled.startswith("airflow.sdk"))
    usable = [option for option in options if option is not None]
    return usable[0] if len(usable) == 1 and type(usable[0]) in (External, Class) else either(*options)


def _source(node: ast.expr, frame: Frame) -> Place | None:
    """If `node` passes a parameter on unchanged, where the caller gives it."""
    if not frame.sources:
        return None
    if type(node) is ast.BoolOp and type(node.op) is ast.Or and len(node.values) == 2:
        fallback = node.values[1]
        node = node.values[0] if type(fallback) is ast.Dict and not fallback.keys else node
    return frame.sources.get(node.id) if type(node) is ast.Name else None


_Evaluate = Callable[[Evaluator, Any, Frame], Any]
_EVALUATORS: dict[type, _Evaluate] = {
    **dict.fromkeys(ast.expr.__subclasses__(), Evaluator._other),
    ast.Name: Evaluator._name,
    ast.Constant: Evaluator._constant,
    ast.JoinedStr: Evaluator._joined,
    ast.Attribute: Evaluator._attribute,
    ast.Subscript: Evaluator._subscript,
    ast.Dict: Evaluator._dict,
    ast.BinOp: Evaluator._binary,
    ast.BoolOp: Evaluator._boolean,
    ast.UnaryOp: Evaluator._unary,
    ast.Compare: Evaluator._compare,
    ast.IfExp: Evaluator._choice,
    ast.Lambda: Evaluator.closure,
    ast.NamedExpr: Evaluator._named,
    ast.Call: Evaluator._call,
    **dict.fromkeys((ast.List, ast.Tuple, ast.Set), Evaluator._sequence),
    **dict.fromkeys((ast.Yield, ast.YieldFrom), Evaluator._yield),
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp), Evaluator._comprehension),
}
