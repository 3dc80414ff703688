"""Dropping the findings that a comment or `per-file-ignores` switches off, fixes included."""

import os
from collections.abc import Container, Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from codemods import rules
from codemods.core.edits import Edit, MoveImport
from codemods.core.findings import STALE_IGNORE, Finding, finding
from codemods.core.spans import Site, Span
from codemods.core.spelling import no_such
from codemods.files.gitignore import patterns
from codemods.model.project import Project


@dataclass
class _Ignore:
    site: Site
    rule: str
    lines: range | None
    used: bool = False


class Suppressions:
    def __init__(self, project: Project, paths: Container[str]) -> None:
        """The comments in `paths` count."""
        self._project = project
        self._comments = {
            path: [
                _Ignore(Site(path, each.span), each.rule, range(*each.lines) if each.lines else None)
                for each in file.ignores
            ]
            for path, file in project.files.items()
            if file.ignores and path in paths
        }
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
        if not self._patterns:
            return covered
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
