"""Dropping the findings that a comment or `per-file-ignores` switches off, fixes included."""

import io
import os
import re
import tokenize
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from codemods import rules
from codemods.core.edits import Edit, MoveImport
from codemods.core.findings import STALE_IGNORE, Finding, finding
from codemods.core.spans import Site, Span
from codemods.core.spelling import no_such
from codemods.files.discover import TEMPLATE_SUFFIXES
from codemods.files.gitignore import patterns
from codemods.files.lines import source_text
from codemods.model.project import Project

_DIRECTIVE = re.compile(r"airflow-codemods:\s*ignore(?P<whole_file>-file)?\s*(?:\[(?P<rules>[^\]\n]*)\])?")
_NOT_CODE = {tokenize.COMMENT, tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER}


@dataclass
class _Ignore:
    """One rule that a comment names."""

    site: Site
    rule: str  # "" if the comment names none
    lines: range | None  # None for the whole file
    used: bool = False


class Suppressions:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._comments = {path: list(_read(project, path)) for path in project.named & project.files.keys()}
        self._patterns = [
            (patterns((pattern,)), names) for pattern, names in project.settings.per_file_ignores
        ]

    def apply(self, findings: Iterable[Finding]) -> list[Finding]:
        kept = (each for each in findings if not self._covers(each.rule, each.path, each.line))
        return [self._sparing_ignored_code(each) for each in kept]

    def stale(self) -> list[Finding]:
        """Advice on each comment that `apply` had no use for."""
        ignores = (ignore for ignores in self._comments.values() for ignore in ignores)
        stale = ((ignore.site, said) for ignore in ignores if (said := self._complaint(ignore)))
        return [replace(finding(site, "modernize", said), rule=STALE_IGNORE) for site, said in stale]

    def _complaint(self, ignore: _Ignore) -> str | None:
        if not ignore.rule:
            return "This comment ignores nothing. Name a rule, as in ignore[schedule]."
        if ignore.rule not in rules.names():
            return f"This comment ignores nothing: {no_such('rule', ignore.rule, rules.names())}"
        if ignore.used or ignore.rule not in self._project.rules:
            return None
        if ignore.lines is None:
            return f"This file has no {ignore.rule} finding to ignore. Remove the rule from the comment."
        return (
            f"There is no {ignore.rule} finding here to ignore. Remove the rule from the comment, "
            f"or write ignore-file[{ignore.rule}] for the whole file."
        )

    def _covers(self, rule: str, path: str, line: int) -> bool:
        covered = False
        for ignore in self._comments.get(path, ()):
            if ignore.rule == rule and (ignore.lines is None or line in ignore.lines):
                covered = ignore.used = True
        relative = path.removeprefix(os.path.join(self._project.root, ""))
        return covered or any(rule in names and spec.match_file(relative) for spec, names in self._patterns)

    def _sparing_ignored_code(self, found: Finding) -> Finding:
        """A fix lands whole or not at all, so one that reaches into ignored code is withheld."""
        for edit in found.edits if self._patterns or self._has_comments(found) else ():
            site = Site(edit.path, self._span(edit))
            if self._covers(found.rule, site.path, site.span.line):
                where = self._project.where(site, found.path)
                reason = f"The rewrite also changes {where}, where {found.rule} is ignored."
                return replace(found.without_fix(), message=f"{found.message} {reason}")
        return found

    def _has_comments(self, found: Finding) -> bool:
        return any(self._comments.get(edit.path) for edit in found.edits)

    def _span(self, edit: Edit) -> Span:
        if isinstance(edit, MoveImport):
            return self._project.files[edit.path].imports[edit.index].statement
        return edit.holder if hasattr(edit, "holder") else edit.span


def _read(project: Project, path: str) -> Iterator[_Ignore]:
    comments = [each for each in project.files[path].comments if _DIRECTIVE.search(each.text)]
    if comments:
        statements = list(_statements(source_text(path)))
        for comment in comments:
            # The statement that the comment is in, or else the next one.
            lines = next((each for each in statements if comment.span.line < each.stop), range(0))
            yield from _ignores(Site(path, comment.span), comment.text, lines)
    elif _takes_any_comment(project, path) and "airflow-codemods:" in (text := source_text(path)):
        for number, line in enumerate(text.split("\n"), 1):
            if match := _DIRECTIVE.search(line):
                is_alone = not re.search(r"\w", line[: match.start()])
                site = Site(path, Span(number, match.start(), number, match.end()))
                yield from _ignores(site, line, range(number, number + 1 + is_alone))


def _takes_any_comment(project: Project, path: str) -> bool:
    is_deployment = project.files[path].deployment is not None and not path.endswith(".py")
    return is_deployment or path.endswith(TEMPLATE_SUFFIXES)


def _ignores(site: Site, comment: str, lines: range) -> Iterator[_Ignore]:
    for match in _DIRECTIVE.finditer(comment):
        for rule in re.findall(r"[^\s,]+", match["rules"] or "") or [""]:
            yield _Ignore(site, rule, None if match["whole_file"] else lines)


def _statements(source: str) -> Iterator[range]:
    """The lines of each statement. That of a block is its header, with any decorators."""
    first_line, first_word = 0, ""
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.NEWLINE:
            if first_word != "@":
                yield range(first_line, token.start[0] + 1)
                first_line = 0
            first_word = ""
        elif token.type not in _NOT_CODE:
            first_line, first_word = first_line or token.start[0], first_word or token.string
