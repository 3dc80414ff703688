"""Declaring Params. The arguments are the new keys, each with its `Param(...)`."""

from typing import Any

import libcst as cst

from codemods.core.edits import literal
from codemods.rewrite.items import add_item
from codemods.rewrite.rows import Row, code_of
from codemods.rewrite.transformer import Transformer


class Add(Transformer):
    """Add them to a `{...}` or a `dict(...)`."""

    def on_leave(self, original_node: Any, updated_node: Any) -> Any:
        row = Row(updated_node)
        for key, param in self.arguments.items():
            add_item(row, key, self.expression(param), self.setting.style)
        return self.fitted(row.build(), self.setting.before, self.setting.after)


class Merge(Transformer):
    """Make a dict of them and of what any other value of `params` holds."""

    def on_leave(self, original_node: Any, updated_node: Any) -> Any:
        kept = [] if code_of(updated_node) == "None" else [cst.StarredDictElement(updated_node)]
        keys = (self.expression((literal(key),)) for key in self.arguments)
        return cst.Dict([*kept, *map(cst.DictElement, keys, map(self.expression, self.arguments.values()))])
