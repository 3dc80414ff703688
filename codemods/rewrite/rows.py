"""Editing comma-separated lists with libcst: arguments, entries, parameters and imported names.

Layout and comments are kept. Fragments are parsed on their own, so their indentation is absolute.
"""

from collections.abc import Sequence
from typing import Any, cast

import libcst as cst

Gap = cst.BaseParenthesizableWhitespace
Holder = cst.Call | cst.Dict | cst.List | cst.Tuple | cst.ImportFrom | cst.FunctionDef | cst.Lambda

_PRINTER = cst.Module([])
_NOTHING, _SPACE = cst.SimpleWhitespace(""), cst.SimpleWhitespace(" ")


def code_of(node: cst.CSTNode) -> str:
    return _PRINTER.code_for_node(node)


def line_break(indent: str, like: Gap = _NOTHING) -> cst.ParenthesizedWhitespace:
    """A break before something indented by `indent`, with the comments of `like`."""
    broken = like if isinstance(like, cst.ParenthesizedWhitespace) else cst.ParenthesizedWhitespace()
    return broken.with_changes(last_line=cst.SimpleWhitespace(indent))


def _comments(gap: Gap, indent: str) -> list[cst.EmptyLine]:
    """The comments of a gap, each on a line of its own."""
    if not isinstance(gap, cst.ParenthesizedWhitespace):
        return []
    beside = gap.first_line.comment
    own = [cst.EmptyLine(whitespace=cst.SimpleWhitespace(indent), comment=beside)] if beside else []
    return own + list(gap.empty_lines)


def is_break(gap: Gap) -> bool:
    return isinstance(gap, cst.ParenthesizedWhitespace)


class Row:
    """`gaps[0]` follows the opening bracket and `gaps[i + 1]` follows item `i` and its comma."""

    def __init__(self, holder: Holder) -> None:
        self.holder = holder
        items, opening, closing = self._parts()
        self.items: list[Any] = list(items)
        self.gaps: list[Gap] = [opening]
        for item in items:
            has_comma = isinstance(item.comma, cst.Comma)
            own = getattr(item, "whitespace_after_arg", None) or getattr(
                item, "whitespace_after_param", _NOTHING
            )
            self.gaps.append(item.comma.whitespace_after if has_comma else own)
        if items and not closing.empty:
            self.gaps[-1] = closing
        self.trailing_comma = bool(items) and isinstance(items[-1].comma, cst.Comma)

    def _parts(self) -> tuple[Sequence[Any], Gap, Gap]:
        holder = self.holder
        if isinstance(holder, cst.Call):
            return holder.args, holder.whitespace_before_args, _NOTHING
        if isinstance(holder, cst.Dict):
            return holder.elements, holder.lbrace.whitespace_after, holder.rbrace.whitespace_before
        if isinstance(holder, cst.List):
            return holder.elements, holder.lbracket.whitespace_after, holder.rbracket.whitespace_before
        if isinstance(holder, cst.Tuple):
            return holder.elements, holder.lpar[-1].whitespace_after, holder.rpar[0].whitespace_before
        if isinstance(holder, cst.ImportFrom):
            assert not isinstance(holder.names, cst.ImportStar)
            opening, closing = holder.lpar, holder.rpar
            if opening and closing:
                return holder.names, opening.whitespace_after, closing.whitespace_before
            return holder.names, _NOTHING, _NOTHING
        parameters = holder.params
        every = (*parameters.posonly_params, parameters.posonly_ind, *parameters.params, parameters.star_arg)
        keywords = (*parameters.kwonly_params, parameters.star_kwarg)
        present = [each for each in (*every, *keywords) if isinstance(each, cst.CSTNode)]
        return present, getattr(holder, "whitespace_before_params", _NOTHING), _NOTHING

    @property
    def indent(self) -> str | None:
        """The indentation of the items, if they are on lines of their own."""
        between = [gap for gap in self.gaps[1:-1] if isinstance(gap, cst.ParenthesizedWhitespace)]
        if between:
            return between[-1].last_line.value
        first = self.gaps[0]
        is_alone = len(self.items) == 1
        return first.last_line.value if is_alone and isinstance(first, cst.ParenthesizedWhitespace) else None

    def drop(self, index: int, with_comment: bool = False) -> None:
        """Remove an item. Unless it goes `with_comment`, the one beside it gets a line of its own."""
        item = self.items.pop(index)
        left, right = self.gaps[index], self.gaps.pop(index + 1)
        if with_comment and is_break(right):
            right = right.with_changes(first_line=cst.TrailingWhitespace())
        is_last = index == len(self.items)
        if isinstance(left, cst.ParenthesizedWhitespace):
            indent = left.last_line.value
            before_comma = getattr(item.comma, "whitespace_before", _NOTHING)
            lines = [*left.empty_lines, *_comments(before_comma, indent), *_comments(right, indent)]
            kept = left.first_line.comment or any(line.comment for line in lines)
            last_line = right.last_line if isinstance(right, cst.ParenthesizedWhitespace) else left.last_line
            merged = left.with_changes(empty_lines=lines, last_line=last_line)
            self.gaps[index] = merged if kept or not is_last or (is_break(right) and self.items) else _NOTHING
        else:
            self.gaps[index] = right if is_break(right) or is_last else left
            if not self.items and not _comments(right, ""):
                self.gaps[index] = _NOTHING

    def insert(self, index: int, item: Any) -> None:
        indent, old = self.indent, self.gaps[index]
        self.items.insert(index, item)
        if len(self.items) == 1:
            own = is_break(old) and _comments(old, "")
            self.gaps = [old, line_break("")] if own else [_NOTHING, _NOTHING]
        elif index == 0:
            self.gaps.insert(1, _SPACE if indent is None else line_break(indent))
        elif indent is None:
            self.gaps.insert(index, _SPACE)
        elif isinstance(old, cst.ParenthesizedWhitespace):
            # The comment beside the previous item stays beside it.
            first = line_break(indent).with_changes(first_line=old.first_line)
            self.gaps[index : index + 1] = [first, old.with_changes(first_line=cst.TrailingWhitespace())]
        else:
            self.gaps.insert(index, line_break(indent))

    def extend(self, other: "Row") -> None:
        """Take over the items of another row, with its comments."""
        if not self.items and not _comments(self.gaps[0], ""):
            self.gaps = [other.gaps[0]]
        elif isinstance(other.gaps[0], cst.ParenthesizedWhitespace):
            joint = self.gaps[-1] if is_break(self.gaps[-1]) else line_break("")
            indent = other.gaps[0].last_line.value
            lines = [*getattr(joint, "empty_lines", ()), *_comments(other.gaps[0], indent)]
            self.gaps[-1] = line_break(indent, joint).with_changes(empty_lines=lines)
        elif not _comments(self.gaps[-1], ""):
            self.gaps[-1] = _SPACE if other.items else self.gaps[-1]
        self.items += other.items
        self.gaps += other.gaps[1:]
        self.trailing_comma = other.trailing_comma if other.items else self.trailing_comma

    def spread(self, indent: str, unit: str) -> None:
        """Put each item on a line of its own."""
        for index, item in enumerate(self.items):
            before_comma = getattr(item.comma, "whitespace_before", _NOTHING)
            if is_break(before_comma) and not is_break(self.gaps[index + 1]):
                self.items[index], self.gaps[index + 1] = item.with_changes(comma=cst.Comma()), before_comma
        if not is_break(self.gaps[0]) and (aligned := self.indent) is not None:
            self.gaps[1:-1] = [line_break(aligned, gap) for gap in self.gaps[1:-1]]
            return
        if isinstance(self.gaps[0], cst.ParenthesizedWhitespace):
            inner = self.gaps[0].last_line.value
        else:
            inner = indent + unit
            self.items = [reindent(item, indent, inner) for item in self.items]
        closing = self.gaps[-1] if is_break(self.gaps[-1]) else line_break(indent)
        self.gaps = [*(line_break(inner, gap) for gap in self.gaps[:-1]), closing]
        self.trailing_comma = True

    def join(self) -> None:
        """Put the items on one line, unless a comment is in the way."""
        if not any(line.comment for gap in self.gaps for line in _comments(gap, "")):
            self.gaps = [
                _SPACE if 0 < index < len(self.items) else _NOTHING for index in range(len(self.gaps))
            ]
            self.trailing_comma = False

    def build(self) -> Holder:
        holder, opening, closing = self.holder, self.gaps[0], self.gaps[-1] if self.items else _NOTHING
        owns_closing = isinstance(holder, cst.Call | cst.FunctionDef | cst.Lambda)
        items = []
        for number, (item, gap) in enumerate(zip(self.items, self.gaps[1:], strict=True), 1):
            is_last = number == len(self.items)
            names = ("whitespace_after_arg", "whitespace_after_param")
            own = {name: _NOTHING for name in names if hasattr(item, name)}
            if is_last and not self.trailing_comma:
                items.append(item.with_changes(comma=cst.MaybeSentinel.DEFAULT, **dict.fromkeys(own, gap)))
            else:
                comma = item.comma if isinstance(item.comma, cst.Comma) else cst.Comma()
                after = _NOTHING if is_last and not owns_closing else gap
                items.append(item.with_changes(comma=comma.with_changes(whitespace_after=after), **own))
        if isinstance(holder, cst.Call):
            return holder.with_changes(args=items, whitespace_before_args=opening)
        if isinstance(holder, cst.Dict):
            brackets = {"lbrace": cst.LeftCurlyBrace(opening), "rbrace": cst.RightCurlyBrace(closing)}
            return holder.with_changes(elements=items, **brackets)
        if isinstance(holder, cst.List):
            return cst.List(items, cst.LeftSquareBracket(opening), cst.RightSquareBracket(closing))
        if isinstance(holder, cst.ImportFrom):
            bracketed = holder.lpar or any(map(is_break, self.gaps))
            parens = {"lpar": cst.LeftParen(opening), "rpar": cst.RightParen(closing)} if bracketed else {}
            return holder.with_changes(names=items, **parens)
        changes = {"whitespace_before_params": opening} if isinstance(holder, cst.FunctionDef) else {}
        return holder.with_changes(params=_parameters(items), **changes)


def _parameters(items: list[Any]) -> cst.Parameters:
    parts: dict[str, Any] = {"params": [], "kwonly_params": []}
    for item in items:
        if isinstance(item, cst.ParamSlash):
            parts |= {"posonly_params": parts["params"], "posonly_ind": item, "params": []}
        elif isinstance(item, cst.ParamStar) or item.star == "*":
            parts["star_arg"] = item
        elif item.star == "**":
            parts["star_kwarg"] = item
        else:
            parts["kwonly_params" if "star_arg" in parts else "params"].append(item)
    if isinstance(parts.get("star_arg"), cst.ParamStar) and not parts["kwonly_params"]:
        del parts["star_arg"]
    return cst.Parameters(**parts)


class _Reindent(cst.CSTTransformer):
    def __init__(self, old: str, new: str) -> None:
        self._old, self._new = old, new

    def _shifted(self, space: cst.SimpleWhitespace) -> cst.SimpleWhitespace:
        value = space.value
        return cst.SimpleWhitespace(
            self._new + value[len(self._old) :] if value.startswith(self._old) else value
        )

    def leave_ParenthesizedWhitespace(
        self, original_node: cst.ParenthesizedWhitespace, updated_node: cst.ParenthesizedWhitespace
    ) -> cst.ParenthesizedWhitespace:
        lines = [
            line.with_changes(whitespace=self._shifted(line.whitespace), indent=False)
            if line.comment
            else line
            for line in updated_node.empty_lines
        ]
        return updated_node.with_changes(
            indent=False, empty_lines=lines, last_line=self._shifted(updated_node.last_line)
        )


def absolute(node: cst.BaseExpression) -> cst.BaseExpression:
    """`node`, with continuation lines that stay where they are in whatever block it is put."""
    return cast(cst.BaseExpression, node.visit(_Reindent("", "")))


def reindent(node: Any, old: str, new: str) -> Any:
    """Move the continuation lines of `node`. The insides of its strings stay."""
    return node.visit(_Reindent(old, new)) if old != new and "\n" in code_of(node) else node
