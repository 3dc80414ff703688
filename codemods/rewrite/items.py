"""The one place that edits a call's arguments, a dict's entries or a function's parameters."""

import json
from collections.abc import Callable
from typing import Any

import libcst as cst

from codemods.core.edits import AddItem, Code, DropItem, ItemEdit, NameItem
from codemods.rewrite.rows import Holder, Row, code_of
from codemods.rewrite.style import Style

_TIGHT = cst.AssignEqual(cst.SimpleWhitespace(""), cst.SimpleWhitespace(""))


def parse_expression(code: str) -> cst.BaseExpression:
    """Parse an expression that may rely on brackets around it to span lines."""
    if "\n" not in code:
        return cst.parse_expression(code)
    node = cst.parse_expression(f"({code})")
    return node.with_changes(lpar=node.lpar[1:], rpar=node.rpar[:-1])


def edit_items(holder: Holder, edits: list[ItemEdit], render: Callable[[Code], str], style: Style) -> Holder:
    row = Row(holder)
    # `*` and `/` are items of a parameter list, but the facts do not count them.
    counted = [i for i, item in enumerate(row.items) if not isinstance(item, cst.ParamStar | cst.ParamSlash)]
    equal = next((item.equal for item in row.items if isinstance(item, cst.Arg) and item.keyword), _TIGHT)
    for edit in edits:
        if isinstance(edit, NameItem):
            index = counted[edit.index]
            row.items[index] = _named(row.items[index], edit.keyword, equal)
    for index in sorted({counted[edit.index] for edit in edits if isinstance(edit, DropItem)}, reverse=True):
        row.drop(index)
    for edit in edits:
        if isinstance(edit, AddItem):
            value = parse_expression(render(edit.code))
            item: Any = cst.Param(cst.Name(edit.keyword), equal=_TIGHT, default=value, star="")
            if isinstance(holder, cst.Call):
                item = cst.Arg(value, cst.Name(edit.keyword), equal)
            elif isinstance(holder, cst.Dict):
                item = cst.DictElement(cst.SimpleString(style.literal(json.dumps(edit.keyword))), value)
            index = len(row.items) - bool(row.items and getattr(row.items[-1], "star", "") == "**")
            while (
                index
                and getattr(getattr(row.items[index - 1], "keyword", None), "value", "") in edit.ahead_of
            ):
                index -= 1
            row.insert(index, item)
    return row.build()


def _named(item: Any, keyword: str, equal: Any) -> Any:
    if isinstance(item, cst.Arg):
        return item.with_changes(keyword=cst.Name(keyword), equal=item.equal if item.keyword else equal)
    if isinstance(item, cst.Param):
        return item.with_changes(name=cst.Name(keyword))
    quote = code_of(item.key)[-1]
    return item.with_changes(key=cst.SimpleString(quote + keyword + quote))


def call_with(positional: str | None, keywords: str | None) -> cst.Call:
    """A call of `_` whose arguments are the items of a list and the entries of a dict, given as code."""
    row = Row(cst.Call(cst.Name("_")))
    for code in filter(None, (positional, keywords)):
        node = parse_expression(code if code[0] != "*" else f"_({code})")
        assert isinstance(node, cst.Call | cst.Dict | cst.List | cst.Tuple)
        part = Row(node)
        part.items = [_as_argument(item) for item in part.items]
        row.extend(part)
    row.join()
    return cst.ensure_type(row.build(), cst.Call)


def _as_argument(item: Any) -> cst.Arg:
    if isinstance(item, cst.Arg):
        return item
    if isinstance(item, cst.DictElement):
        keyword = cst.ensure_type(item.key, cst.SimpleString).raw_value
        return cst.Arg(item.value, cst.Name(keyword), _TIGHT)
    stars: Any = (
        "*"
        if isinstance(item, cst.StarredElement)
        else "**"
        if isinstance(item, cst.StarredDictElement)
        else ""
    )
    return cst.Arg(item.value, star=stars)
