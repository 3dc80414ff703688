"""Where a new function can go in a file."""

import ast

from codemods.facts.pipeline import Room
from codemods.read.python.module import Module

_PAST_THE_OPENING = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Dict, ast.keyword)


def room_in(module: Module) -> Room:
    body, last = module.tree.body, 0
    for statement in body:
        nodes = [statement] if hasattr(statement, "name") else list(ast.walk(statement))
        if any(isinstance(each, _PAST_THE_OPENING) for each in nodes):
            break
        is_docstring = statement is body[0] and ast.get_docstring(module.tree) is not None
        if is_docstring or any(isinstance(each, ast.Import | ast.ImportFrom) for each in nodes):
            last = statement.end_lineno or 0
    first = min(each.lineno for each in (body[0], *getattr(body[0], "decorator_list", ())))
    below = range(last + 1 if last else first, len(module.lines) + 1)
    line = next((each for each in below if module.lines[each - 1][:1].strip()), first)
    blocks = (each.body[0] for each in body if hasattr(each, "body"))
    leads = (module.lines[each.lineno - 1][: each.col_offset] for each in blocks)
    return Room(line, line - last - 1 if last else 2, next(filter(str.isspace, leads), "    "))
