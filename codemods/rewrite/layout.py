"""Spreading code over lines where an edit has made one too long."""

from typing import Any

import libcst as cst

from codemods.rewrite.rows import Row, code_of, is_break, line_break
from codemods.rewrite.style import Style, indentation

_SPREADABLE = (cst.Call, cst.Dict, cst.List, cst.ImportFrom, cst.FunctionDef)


def fit(node: Any, before: str, after: str, style: Style, hug: bool = False) -> Any:
    """Spread the last brackets of `node` if need be, and so on inwards. It stands between the two texts.

    With `hug`, items that fit on one line of their own share it.
    """
    if isinstance(node, cst.IfExp):
        return _fit_conditional(node, before, after, style)
    if isinstance(node, cst.BinaryOperation):
        lead = before + code_of(node).rpartition(code_of(node.right))[0]
        return node.with_changes(right=fit(node.right, lead.rpartition("\n")[2], after, style, hug))
    if isinstance(node, cst.Call) and isinstance(receiver := getattr(node.func, "value", None), cst.IfExp):
        tail = code_of(node).removeprefix(code_of(receiver)) + after
        return node.with_deep_changes(node.func, value=fit(receiver, before, tail, style))
    if isinstance(node, cst.Attribute):
        return node.with_changes(value=fit(node.value, before, f".{node.attr.value}{after}", style, hug))
    if isinstance(node, cst.Call) and isinstance(node.func, cst.Call):
        node = node.with_changes(func=fit(node.func, before, "(" if node.args else f"(){after}", style, hug))
    if not isinstance(node, _SPREADABLE):
        return node
    head = code_of(node.func) if isinstance(node, cst.Call) else ""
    lines = (before + code_of(node) + after).split("\n")[head.count("\n") :]
    if not any(map(style.too_long, lines)) or not (row := Row(node)).items:
        return node
    if hug and isinstance(node, cst.Call) and "\n" not in (listed := code_of(node)[len(head) :]):
        outer = indentation(lines[0])
        if not style.too_long(outer + style.unit + listed[1:-1]):
            row.gaps[0], row.gaps[-1] = line_break(outer + style.unit), line_break(outer)
            return row.build()
    if not all(map(is_break, row.gaps[1:-1])) or not (is_break(row.gaps[0]) or row.indent):
        row.spread(indentation(lines[0]), style.unit)
    for index, (item, gap) in enumerate(zip(row.items, row.gaps, strict=False)):
        if hasattr(item, "value"):
            indent = gap.last_line.value if isinstance(gap, cst.ParenthesizedWhitespace) else row.indent or ""
            lead = code_of(item.with_changes(comma=cst.MaybeSentinel.DEFAULT)).rpartition(
                code_of(item.value)
            )[0]
            row.items[index] = item.with_changes(value=fit(item.value, indent + lead, ",", style))
    return row.build()


def joined(call: cst.Call, before: str, style: Style) -> cst.Call:
    """The call on one line, if it fits there."""
    (row := Row(call)).join()
    one_line = cst.ensure_type(row.build(), cst.Call)
    code = code_of(one_line)
    return one_line if "\n" not in code and len(before + code) <= style.limit else call


def _fit_conditional(node: cst.IfExp, before: str, after: str, style: Style) -> cst.IfExp:
    """Bracket `a if b else c`, with a line for each part."""
    code = code_of(node)
    if "\n" in code or not style.too_long(before + code + after):
        return node
    outer = indentation(before)
    inner = line_break(outer + style.unit)
    return node.with_changes(
        body=fit(node.body, outer + style.unit, "", style),
        whitespace_before_if=inner,
        whitespace_before_else=inner,
        lpar=[cst.LeftParen(inner)],
        rpar=[cst.RightParen(line_break(outer))],
    )
