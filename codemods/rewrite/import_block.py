"""Writing the import statements that change."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import libcst as cst

from codemods.core.positions import Positions
from codemods.core.spans import Span
from codemods.facts.syntax import Import
from codemods.rewrite.guard import is_only_pragmas
from codemods.rewrite.import_run import PRAGMA, Added, Name, Statement, by_statement, place, split
from codemods.rewrite.imports import Wanted
from codemods.rewrite.layout import fit
from codemods.rewrite.rows import Row, code_of
from codemods.rewrite.style import Style, indentation


class Splice(NamedTuple):
    start: int  # an offset in the old text
    end: int
    text: str


def rewrite_imports(
    file: Positions, style: Style, imports: tuple[Import, ...], gone: set[int], wanted: list[Wanted], top: int
) -> Iterator[Splice]:
    """`top` is the line before which a file's first import belongs."""
    touched = {imports[index].run for index in gone} | {each.near.run for each in wanted if each.near}
    for run, members in groupby(enumerate(imports), lambda pair: pair[1].run):
        if run in touched:
            statements = []
            for _, group in groupby(members, lambda pair: pair[1].statement):
                names = dict(group)
                statements.append(Statement(file, [*names.values()], [names[i] for i in names if i in gone]))
            place(statements, [each for each in wanted if each.near and each.near.run == run])
            yield from _splices(file, style, statements)
    if homeless := by_statement([each for each in wanted if not each.near]):
        offset = file.line_starts[top - 1]
        yield Splice(offset, offset, "".join(f"{_new(added, '', style)}\n" for added, _ in homeless) + "\n")


def _order(name: str) -> tuple[int, str]:
    """isort's order: constants, classes, then the rest."""
    return (0 if name.isupper() and len(name) > 1 else 1 if name[0].isupper() else 2), name.lower()


def _listed(names: list[Name]) -> str:
    return ", ".join(name if name == local else f"{name} as {local}" for name, local in names)


def _new(added: Added, indent: str, style: Style) -> str:
    if not added.names:
        return ""
    listed = _listed(sorted(set(added.names), key=lambda each: (_order(each[0]), each)))
    code = f"from {added.module} import {listed}" if added.module else f"import {listed}"
    if style.too_long(indent + code):
        code = code_of(fit(_parse(code), indent, "", style))
    return f"{code}  {added.comment}" if added.comment else code


def _parse(code: str) -> cst.BaseSmallStatement:
    return cst.ensure_type(cst.parse_statement(code), cst.SimpleStatementLine).body[0]


def _rewritten(statement: Statement, style: Style) -> str:
    """The statement's own new text; "" if nothing is left of it."""
    if not statement.is_present:
        return ""
    if not (statement.gone or statement.joining):
        return statement.code
    if statement.stays and not statement.is_from:
        kept = (each for each in statement.names if each not in statement.gone)
        return "import " + _listed([(e.target, e.target if e.form == "module" else e.local) for e in kept])
    if not statement.stays and (statement.is_star or not statement.is_from or "#" not in statement.code):
        return _new(Added(statement.module, statement.joining), statement.lead, style)
    node = cst.ensure_type(_parse(statement.code), cst.ImportFrom)
    row = Row(node if statement.stays else node.with_changes(module=cst.parse_expression(statement.module)))
    joining = dict.fromkeys(statement.joining)
    for each in reversed(statement.gone):
        # A name that only changes its module stays beside its comment.
        same = (split(each.target)[1], each.local)
        if not statement.stays and same in joining:
            del joining[same]
        else:
            row.drop(each.index, with_comment=each in statement.taken_comments)
    for name, local in joining:
        later = (index for index, item in enumerate(row.items) if _order(item.name.value) > _order(name))
        alias = cst.ImportAlias(cst.Name(name), cst.AsName(cst.Name(local)) if local != name else None)
        row.insert(next(later, len(row.items)), alias)
    return code_of(fit(row.build(), statement.lead, "", style))


def _splices(file: Positions, style: Style, statements: list[Statement]) -> Iterator[Splice]:
    is_emptied = not any(each.is_present or each.before or each.after for each in statements)
    needs_pass = is_emptied and _is_whole_block(file, statements[0].span.through(statements[-1].span))
    for statement in statements:
        if statement.gone or statement.joining or statement.before or statement.after:
            yield _splice(file, style, statement, needs_pass and statement is statements[-1])


def _splice(file: Positions, style: Style, statement: Statement, needs_pass: bool) -> Splice:
    indent, beside, own = indentation(statement.lead), statement.beside, _rewritten(statement, style)
    before = [_new(added, indent, style) for added in statement.before]
    after = [_new(added, indent, style) for added in statement.after]
    start, end = file.offsets(statement.span)
    if statement.lead.strip() or beside.lstrip().startswith(";"):
        return Splice(start, end, "; ".join(filter(None, [*before, own, *after])) or "pass")
    if pragma := PRAGMA.search(beside):
        after = [f"{line}  {beside[pragma.start() :]}" for line in after]
    old_lines = (statement.code + beside).split("\n")
    comments = (line[line.index("#") :] for line in old_lines if "#" in line)
    kept = [own + beside] if own else [comment for comment in comments if not is_only_pragmas(comment)]
    start, end = start - len(indent), end + len(beside)
    if lines := [*before, *kept, *after, *(["pass"] if needs_pass else [])]:
        return Splice(start, end, "\n".join(indent + line if line else "" for line in lines))
    # A group that is gone takes one of the blank lines around it along.
    was_a_group = file.text[end : end + 2] == "\n\n" and file.text[max(start - 2, 0) : start] in ("", "\n\n")
    return Splice(start, min(end + 1 + was_a_group, len(file.text)), "")


def _is_whole_block(file: Positions, span: Span) -> bool:
    def depth(lines: list[str]) -> int:
        code = (line for line in lines if line.strip() and not line.lstrip().startswith("#"))
        return len(indentation(next(code, "")))

    return max(depth(file.lines[: span.line - 1][::-1]), depth(file.lines[span.end_line :])) < span.column
