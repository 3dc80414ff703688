"""The string that a name stands for, across files."""

from collections.abc import Mapping

from codemods.facts.file import FileFacts
from codemods.facts.runtime import HOLE, variable_behind
from codemods.facts.syntax import Expr
from codemods.model.symbols import Symbols


class Constants:
    def __init__(self, files: Mapping[str, FileFacts], symbols: Symbols) -> None:
        self._files, self._symbols = files, symbols

    def of_expr(self, path: str, scope: str, expr: Expr | None) -> str | None:
        if expr is None or not isinstance(expr.constant, str):
            return None
        if expr.kind == "name":
            return self._of_name(path, scope, expr.constant)
        return self.of_text(path, scope, expr.constant) if expr.kind == "constant" else None

    def of_text(self, path: str, scope: str, text: str) -> str | None:
        """`text` itself, or the constant that fills it in if it is one hole."""
        if name := variable_behind(text):
            return self._of_name(path, scope, name)
        return None if HOLE in text else text

    def _of_name(self, path: str, scope: str, dotted: str) -> str | None:
        file = self._files[path]
        name, dot, rest = dotted.partition(".")
        while scope:
            if name in file.definitions[scope].names:
                return None
            scope = file.definitions[scope].parent
        imported = next((each for each in file.imports if each.local == name and each.sole), None)
        if imported is None:
            return file.strings.constants.get(dotted)
        target = f"{imported.bound}{dot}{rest}"
        symbol = self._symbols.resolve(path, f"@{target}")
        if symbol is None:
            return None
        home, key = symbol
        constants = self._files[home].strings.constants
        member = target.rpartition(".")[2]
        return constants.get(f"{key}.{member}") or (constants.get(key) if not rest or key == member else None)
