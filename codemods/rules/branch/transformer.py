"""Taking an operator's call apart, into a decorator with its options and a call of the function."""

import keyword
from typing import Any, Literal

import libcst as cst

from codemods.rewrite.items import keyword_argument
from codemods.rewrite.layout import joined
from codemods.rewrite.rows import Row, code_of, reindent
from codemods.rewrite.style import indentation
from codemods.rewrite.transformer import Transformer
from codemods.rules.branch.conversion import NOT_OPTIONS

_UNPACKED: dict[str, Literal["*", "**"]] = {"op_args": "*", "op_kwargs": "**"}


class _Splitting(Transformer):
    def options(self, call: cst.Call, before: str, with_function: bool = False) -> cst.Call:
        """The call without what belongs to the function, which itself may come first."""
        row, keywords = Row(call), list(map(_keyword, call.args))
        position = keywords.index("python_callable")
        function, stays = cst.Arg(call.args[position].value), with_function and position == 0
        for index in reversed([i for i, each in enumerate(keywords) if each in NOT_OPTIONS][stays:]):
            row.drop(index)
        if stays:
            row.items[0] = function
        elif with_function:
            row.insert(0, function)
        return joined(self.fitted(row.build(), before), before, self.setting.style)


class Decorate(_Splitting):
    """Put the options of the call `operator` on a `def`."""

    def leave_FunctionDef(
        self, original_node: cst.FunctionDef, updated_node: cst.FunctionDef
    ) -> cst.FunctionDef:
        before = f"{self.setting.before}@"
        call = cst.ensure_type(self.expression(self.arguments["operator"], before), cst.Call)
        decorator = cst.Decorator(self.fitted(self.options(call, before), before, hug=True))
        return updated_node.with_changes(decorators=[decorator])


class Invoke(_Splitting):
    """Call the function, which with `decorated` has its decorator already. `operator` adds `.operator`."""

    def leave_Call(self, original_node: cst.Call, updated_node: cst.Call) -> cst.BaseExpression:
        if "decorated" in self.arguments:
            function = self._moved(updated_node, "python_callable", None).with_changes(lpar=[], rpar=[])
        else:
            function = self.options(updated_node, self.setting.before, with_function=True)
        row = Row(cst.Call(function))
        for name, stars in _UNPACKED.items():
            if (value := self._moved(updated_node, name, function)) and code_of(value) != "None":
                row.extend(_as_arguments(value, stars))
        row.join()
        spans_lines = any("\n" in code_of(each.value) for each in row.items)
        if spans_lines and len(row.items) > 1 and row.indent is None:
            row.spread(self._indent_after(function), self.setting.style.unit)
        call = cst.ensure_type(row.build(), cst.Call)
        return cst.Attribute(call, cst.Name("operator")) if "operator" in self.arguments else call

    def _indent_after(self, node: cst.CSTNode | None) -> str:
        return indentation((self.setting.before + (code_of(node) if node else "")).rpartition("\n")[2])

    def _moved(self, call: cst.Call, name: str, after: cst.CSTNode | None) -> Any:
        """An argument's value, indented to follow the new code `after`. None if there is none."""
        for index, argument in enumerate(call.args):
            if _keyword(argument) == name:
                earlier = call.with_changes(args=call.args[:index])
                return reindent(argument.value, self._indent_after(earlier), self._indent_after(after))
        return None


def _keyword(argument: cst.Arg) -> str:
    return argument.keyword.value if argument.keyword else ""


def _as_arguments(value: cst.BaseExpression, stars: Literal["*", "**"]) -> Row:
    """The items of a list, or the entries of a dict if they can all be keywords. Else the value, unpacked."""
    if stars == "*" and isinstance(value, cst.List | cst.Tuple):
        row = Row(value)
        row.items = [
            cst.Arg(each.value, star="*" if isinstance(each, cst.StarredElement) else "")
            for each in row.items
        ]
        return row
    is_dict = isinstance(value, cst.Call) and code_of(value.func) == "dict"
    if stars == "**" and isinstance(value, cst.Dict | cst.Call) and (is_dict or isinstance(value, cst.Dict)):
        row = Row(value)
        names = [
            _keyword(each) if is_dict else getattr(getattr(each, "key", None), "raw_value", "")
            for each in row.items
        ]
        are_plain = all(
            name.isascii() and name.isidentifier() and not keyword.iskeyword(name) for name in names
        )
        if are_plain and len(set(names)) == len(names):
            row.items = [
                each if is_dict else keyword_argument(name, each.value)
                for name, each in zip(names, row.items, strict=True)
            ]
            return row
    return Row(cst.Call(cst.Name("_"), [cst.Arg(value, star=stars)]))
