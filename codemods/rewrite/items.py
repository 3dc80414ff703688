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
    equal = _equal(row)
    for edit in edits:
        if isinstance(edit, NameItem):
            index = counted[edit.index]
            row.items[index] = _named(row.items[index], edit.keyword, equal)
    for index in sorted({counted[edit.index] for edit in edits if isinstance(edit, DropItem)}, reverse=True):
        row.drop(index)
    for edit in edits:
        if isinstance(edit, AddItem):
            add_item(row, edit.keyword, parse_expression(render(edit.code)), style, edit.ahead_of)
    return row.build()


def add_item(row: Row, keyword: str, value: Any, style: Style, ahead_of: tuple[str, ...] = ()) -> None:
    """Add it before any `**` that ends the row, and before the last keywords if they are `ahead_of`."""
    item: Any
    if isinstance(row.holder, cst.Dict):
        item = cst.DictElement(cst.SimpleString(style.literal(json.dumps(keyword))), value)
    elif isinstance(row.holder, cst.Call):
        item = cst.Arg(value, cst.Name(keyword), _equal(row))
    else:
        item = cst.Param(cst.Name(keyword), equal=_TIGHT, default=value, star="")
    index = len(row.items) - bool(row.items and getattr(row.items[-1], "star", "") == "**")
    while index and getattr(getattr(row.items[index - 1], "keyword", None), "value", "") in ahead_of:
        index -= 1
    row.insert(index, item)


def keyword_argument(keyword: str, value: cst.BaseExpression) -> cst.Arg:
    return cst.Arg(value, cst.Name(keyword), _TIGHT)


def _equal(row: Row) -> Any:
    """The `=` of a keyword, spaced as the row's first is."""
    return next((item.equal for item in row.items if isinstance(item, cst.Arg) and item.keyword), _TIGHT)


def _named(item: Any, keyword: str, equal: Any) -> Any:
    if isinstance(item, cst.Arg):
        return item.with_changes(keyword=cst.Name(keyword), equal=item.equal if item.keyword else equal)
    if isinstance(item, cst.Param):
        return item.with_changes(name=cst.Name(keyword))
    quote = code_of(item.key)[-1]
    return item.with_changes(key=cst.SimpleString(quote + keyword + quote))
