"""The base of the libcst transformers that rules name in their `Transform` edits."""

import pkgutil
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import libcst as cst

from codemods.core.edits import Code
from codemods.rewrite.items import parse_expression
from codemods.rewrite.layout import fit
from codemods.rewrite.rows import absolute
from codemods.rewrite.style import Style, indentation

_NO_BODY = ": ..."


class Setting(NamedTuple):
    """Where a transformer's code stands."""

    before: str  # on its first line
    after: str  # on its last line
    style: Style
    write: Callable[[Code, str], str]  # the text of some code, given what precedes it on its line
    may_break: bool  # false while something around it is yet to be laid out


class Transformer(cst.CSTTransformer):
    """Gets the expression or statement at an edit's span, with the edits inside it already applied.

    Only that node is visited. A statement may be replaced by several, with `cst.FlattenSentinel`.
    """

    def __init__(self, setting: Setting, arguments: Mapping[str, Code]) -> None:
        self.setting, self.arguments = setting, arguments

    def on_visit(self, node: cst.CSTNode) -> bool:
        return False

    def expression(self, code: Code, before: str | None = None) -> cst.BaseExpression:
        text = self.setting.write(code, self.setting.before if before is None else before)
        return absolute(parse_expression(text))

    def fitted(self, node: Any, before: str, after: str = "", hug: bool = False) -> Any:
        """`node`, spread over lines if it is too long to stand between the two texts."""
        return fit(node, before, after, self.setting.style, hug) if self.setting.may_break else node


def transformer_named(name: str) -> type[Transformer]:
    found: type[Transformer] = pkgutil.resolve_name(name)
    return found


def transform_statement(transformer: Transformer, text: str, is_header: bool) -> str:
    """`text` starts at the statement, and not with its indentation. A header is given a body meanwhile."""
    indent, opening = indentation(transformer.setting.before), "if _:\n"
    source = f"{indent}{text}{_NO_BODY * is_header}\n"
    config = cst.PartialParserConfig(default_indent=transformer.setting.style.unit)
    module = cst.parse_module(opening + source if indent else source, config)
    block = cst.ensure_type(module.body[0], cst.If).body if indent else module
    result: Any = block.body[0].visit(transformer)
    statements = list(result) if isinstance(result, cst.FlattenSentinel) else [result]
    if isinstance(block, cst.IndentedBlock):
        module = module.with_deep_changes(block, body=statements, indent=indent)
    else:
        module = module.with_changes(body=statements)
    return module.code.removeprefix(opening + indent if indent else "").removesuffix(
        f"{_NO_BODY * is_header}\n"
    )
