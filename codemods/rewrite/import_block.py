"""Writing a run of import statements again: names leave, join a statement or get one in sorted place."""

import re
import sys
from collections.abc import Iterator
from itertools import groupby

import libcst as cst

from codemods.facts.positions import Positions
from codemods.facts.syntax import Import, Span
from codemods.rewrite.imports import Wanted
from codemods.rewrite.rows import Row, code_of, fit, indentation
from codemods.rewrite.style import Style

Splice = tuple[int, int, str]  # offsets in the old text, and what replaces that stretch
_Name = tuple[str, str]  # what is imported, and its local name

_PRAGMA = re.compile(r"#\s*(noqa|type:|pylint:|isort:)")


class _Statement:
    def __init__(self, file: Positions, names: list[Import], gone: list[Import]) -> None:
        first = names[0]
        self.span, self.names, self.gone = first.statement, names, gone
        self.is_from = first.form in ("from", "star")
        self.module = _split(first.target)[0] if self.is_from else first.target
        self.is_airflow = self.module.partition(".")[0] == "airflow"
        self.lead = file.lines[self.span.line - 1][: self.span.column]
        self.beside = file.lines[self.span.end_line - 1][self.span.end_column :]
        self.code = file.source(self.span)
        self.has_comment = "#" in self.code or "#" in self.beside
        above = file.lines[self.span.line - 2].lstrip() if self.span.line > 1 else ""
        self.has_heading = above.startswith("#") and self.span.line != first.run
        self.stays = len(gone) < len(names) and not any(each.local == "*" for each in gone)
        self.joining: list[_Name] = []
        self.before: list[tuple[str, list[_Name]]] = []
        self.after: list[tuple[str, list[_Name]]] = []
        self.blank_after = False


def rewrite_imports(
    file: Positions, style: Style, imports: tuple[Import, ...], gone: set[int], wanted: list[Wanted], top: int
) -> Iterator[Splice]:
    """`top` is the line before which a first import belongs."""
    leaving = [imports[index] for index in sorted(gone)]
    touched = {each.run for each in leaving} | {each.near.run for each in wanted if each.near}
    for run, members in groupby(imports, lambda each: each.run):
        if run in touched:
            statements = [
                _Statement(file, names := list(group), [each for each in names if each in leaving])
                for _, group in groupby(members, lambda each: each.statement)
            ]
            _place(statements, [each for each in wanted if each.near and each.near.run == run])
            yield from _splices(file, style, statements)
    if homeless := _by_module([each for each in wanted if not each.near]):
        offset = file.line_starts[top - 1]
        yield (
            offset,
            offset,
            "".join(_new(module, names, "", style) + "\n" for module, names in homeless.items()) + "\n",
        )


def _split(dotted: str) -> tuple[str, str]:
    module, dot, name = dotted.rpartition(".")
    return (module + dot if not module.strip(".") else module), name


def _by_module(wanted: list[Wanted]) -> dict[str, list[_Name]]:
    grouped: dict[str, list[_Name]] = {}
    for each in sorted(wanted, key=lambda each: _split(each.dotted)[0]):
        module, name = _split(each.dotted)
        grouped.setdefault(module, []).append((name, each.local))
    return grouped


def _place(statements: list[_Statement], wanted: list[Wanted]) -> None:
    airflow = [each for each in statements if each.is_airflow]
    modules = [each.module for each in airflow if each.is_from]
    was_sorted = modules == sorted(modules)
    origins = {each.span: each for each in statements}

    # A statement with comments keeps its place, and takes its names to their new home.
    for statement in statements:
        own = [each for each in wanted if each.near in statement.gone]
        if own and not statement.stays and (statement.has_comment or statement.has_heading):
            module = _split(own[0].dotted)[0]
            taken = [each for each in own if _split(each.dotted)[0] == module]
            statement.module, statement.joining = module, _by_module(taken)[module]
            wanted = [each for each in wanted if each not in taken]

    for module, names in _by_module(wanted).items():
        present = [each for each in statements if each.stays or each.joining]
        host = next(
            (s for s in present if s.module == module and s.is_from and s.names[0].form != "star"), None
        )
        near = next(each.near for each in wanted if _split(each.dotted)[0] == module)
        assert near
        if host:
            host.joining += names
        elif not module.startswith("airflow"):
            _place_outsider(statements, module, names)
        elif not airflow:
            statements[-1].after.append((module, names))
        elif not was_sorted or _PRAGMA.search(origins[near.statement].beside):
            origins[near.statement].after.append((module, names))
        else:
            later = [s for s in airflow if s in present and s.is_from and s.module > module]
            if later and not (later[0].has_heading and later[0] is not airflow[0]):
                later[0].before.append((module, names))
            else:
                (airflow[airflow.index(later[0]) - 1] if later else airflow[-1]).after.append((module, names))


def _place_outsider(statements: list[_Statement], module: str, names: list[_Name]) -> None:
    """The standard library comes first, then other packages, before Airflow."""
    standard = [each for each in statements if each.module.partition(".")[0] in sys.stdlib_module_names]
    if module.partition(".")[0] not in sys.stdlib_module_names:
        others = [each for each in statements if each not in standard]
        (others[0].before if others else statements[-1].after).insert(0, (module, names))
    elif later := [each for each in standard if each.is_from and each.module > module]:
        later[0].before.append((module, names))
    elif standard:
        standard[-1].after.append((module, names))
    else:
        statements[0].before[:0] = [(module, names), ("", [])]


def _order(name: str) -> tuple[int, str]:
    """isort's order: constants, classes, then the rest."""
    return (0 if name.isupper() and len(name) > 1 else 1 if name[0].isupper() else 2), name.lower()


def _alias(name: str, local: str) -> str:
    return name if name == local else f"{name} as {local}"


def _new(module: str, names: list[_Name], indent: str, style: Style) -> str:
    listed = ", ".join(_alias(*each) for each in sorted(set(names), key=lambda each: (_order(each[0]), each)))
    code = f"from {module} import {listed}" if module else f"import {listed}" if names else ""
    return (
        code_of(fit(_parse(code), indent, "", style.unit, style.too_long))
        if style.too_long(indent + code)
        else code
    )


def _parse(code: str) -> cst.BaseSmallStatement:
    return cst.ensure_type(cst.parse_statement(code), cst.SimpleStatementLine).body[0]


def _rewritten(statement: _Statement, style: Style) -> str:
    """The statement's own new text; "" if nothing is left of it."""
    kept = [each for each in statement.names if statement.stays and each not in statement.gone]
    if not (kept or statement.joining):
        return ""
    if not (statement.gone or statement.joining):
        return statement.code
    if not statement.is_from and kept:
        return "import " + ", ".join(
            e.target if e.form == "module" else f"{e.target} as {e.local}" for e in kept
        )
    if not statement.is_from or statement.names[0].form == "star" or (not kept and "#" not in statement.code):
        return _new(statement.module, statement.joining, statement.lead, style)
    node = cst.ensure_type(_parse(statement.code), cst.ImportFrom)
    row = Row(node.with_changes(module=cst.parse_expression(statement.module)) if not kept else node)
    joining = dict.fromkeys(statement.joining)
    for each in reversed(statement.gone):
        # A name that only changes its module stays beside its comment.
        same = (_split(each.target)[1], each.local)
        if not kept and same in joining:
            del joining[same]
        else:
            row.drop(each.index)
    for name, local in joining:
        index = next(
            (i for i, item in enumerate(row.items) if _order(item.name.value) > _order(name)), len(row.items)
        )
        row.insert(
            index, cst.ImportAlias(cst.Name(name), cst.AsName(cst.Name(local)) if local != name else None)
        )
    return code_of(fit(row.build(), statement.lead, "", style.unit, style.too_long))


def _splices(file: Positions, style: Style, statements: list[_Statement]) -> Iterator[Splice]:
    emptied = not any(s.stays or s.joining or s.before or s.after for s in statements)
    for statement in statements:
        if not (statement.gone or statement.joining or statement.before or statement.after):
            continue
        span, indent, beside = statement.span, indentation(statement.lead), statement.beside
        own = _rewritten(statement, style)
        before, after = (
            [_new(*each, indent, style) for each in side] for side in (statement.before, statement.after)
        )
        start, end = file.offsets(span)
        if statement.lead != indent or beside.lstrip().startswith(";"):
            yield start, end, "; ".join(filter(None, [*before, own, *after])) or "pass"
            continue
        if pragma := _PRAGMA.search(beside):
            after = [f"{line}  {beside[pragma.start() :]}" for line in after]
        comments = (
            []
            if own
            else [line[line.index("#") :] for line in (statement.code + beside).split("\n") if "#" in line]
        )
        lines = [*before, *([own + beside] if own else comments), *after]
        if (
            emptied
            and statement is statements[-1]
            and indent
            and _is_whole_block(file, statements[0].span.through(span))
        ):
            lines.append("pass")
        start, end = start - len(indent), end + len(beside)
        if lines:
            yield start, end, "\n".join(indent + line if line else "" for line in lines)
        else:
            # A group that is gone takes one of the blank lines around it along.
            above, below = file.text[max(start - 2, 0) : start], file.text[end : end + 2]
            yield start, min(end + 1 + (below == "\n\n" and above in ("", "\n\n")), len(file.text)), ""


def _is_whole_block(file: Positions, span: Span) -> bool:
    def depth(lines: list[str]) -> int:
        code = (line for line in lines if line.strip() and not line.lstrip().startswith("#"))
        return len(indentation(next(code, "")))

    return max(depth(file.lines[: span.line - 1][::-1]), depth(file.lines[span.end_line :])) < span.column
