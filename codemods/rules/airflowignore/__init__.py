"""Translate .airflowignore from regular expressions to globs, which is how Airflow 3 reads it.

Otherwise patterns stop matching, and ignored DAGs are loaded. A pattern with no exact glob is reported. A
plain name or path stays if it ignores the same Python files either way. A comment marks what has been
translated. Nothing changes if the repository sets `dag_ignore_file_syntax`, or with `--target 2.11`. Where
every DAG is written for Airflow 3, only patterns that cannot be meant as globs are touched. A file
that looks like globs already is only reported.
"""

import os
import re
from collections.abc import Iterator
from pathlib import PurePath

from msgspec.structs import replace

from codemods.core.edits import Replace
from codemods.core.findings import Finding, finding
from codemods.core.spans import Site, Span
from codemods.facts.file import FileFacts
from codemods.model.project import Project
from codemods.model.reminders import QUESTION
from codemods.rules.airflowignore.globs import globs_for
from codemods.rules.shared import checklist
from codemods.rules.shared.era import is_airflow2
from codemods.rules.shared.questions import asking

BEFORE = r".*_old\.py$"
AFTER = r"""
# Was the regexp .*_old\.py$
*_old.py
"""
NEEDS_EVIDENCE = True

_SETTING = "dag_ignore_file_syntax"
_MARK = "# Was the regexp "
_ONLY_IN_REGEXPS = re.compile(r"\\[.\w/-]|^\^|[$|(){]|\.\+|^\.\*_|/\.\*$")
_READS_AS_GLOB = re.compile(r"[\w./-]+\*?")
_KEEP_REGEXPS = f"set [core] {_SETTING} = regexp"


def find(project: Project) -> Iterator[Finding]:
    files = [file for file in project.files.values() if file.ignore_lines]
    if not files:
        return
    syntax = project.old_site.setting(_SETTING)
    if syntax.path:
        if syntax.value == "regexp":
            checklist.add(project, f"Keep {_SETTING} = regexp on the new site: .airflowignore relies on it.")
        return
    verdicts = {is_airflow2(project, dag, "airflowignore") for dag in project.dags}
    for file in files:
        for each in _findings(project, _IgnoreFile(project, file), verdicts):
            project.old_site.consult(_SETTING)
            if project.reaches("3.0") or not each.fixable:
                yield each
            else:
                project.notes["Airflow 2 reads .airflowignore as regexps, so a 3.x target translates it."] = (
                    None
                )


def _findings(project: Project, file: "_IgnoreFile", verdicts: set[bool | None]) -> Iterator[Finding]:
    """Some hold whichever Airflow the code is for, and the others only for Airflow 2."""
    yield from (anyway := list(file.findings(was_regexp=False)))
    for each in file.findings(was_regexp=True) if verdicts != {False} else ():
        if each not in anyway and not each.is_advice:
            site = Site(each.path, Span(each.line, 0, each.line, 0))
            is_decided = True in verdicts or not verdicts
            if is_decided:
                yield replace(each, evidence=site, turn=-3)
            else:
                asked = asking(QUESTION, project.dags[0])
                yield replace(asked, path=each.path, line=each.line, column=1, end=each.end)
        elif each not in anyway:
            yield each


class _IgnoreFile:
    def __init__(self, project: Project, file: FileFacts) -> None:
        self._project, self._file = project, file
        self._folder = os.path.dirname(file.path) + os.sep
        inside = (path for path in project.files if path.startswith(self._folder) and path.endswith(".py"))
        self._paths = [path.removeprefix(self._folder).replace(os.sep, "/") for path in inside]
        self._prefix = _path_from_dags_folder(os.path.relpath(self._folder, project.root))

    def findings(self, was_regexp: bool) -> Iterator[Finding]:
        lines = self._file.ignore_lines
        marked = (line.removeprefix(_MARK) for line, _ in lines if line.startswith(_MARK))
        translated = {glob for regexp in marked for glob in self._globs(regexp)}
        left = ((line, span) for line, span in lines if not line.startswith("#") and line not in translated)
        sites = {Site(self._file.path, span): line for line, span in left}
        seems_glob = _seems_written_as_globs(list(sites.values()))
        for site, pattern in sites.items():
            if not _is_regexp(pattern):
                yield from self._newly_valid(site, pattern) if was_regexp else ()
            elif (was_regexp or _ONLY_IN_REGEXPS.search(pattern)) and not self._reads_alike(pattern):
                yield self._in_doubt(site, pattern) if seems_glob else self._translation(site, pattern)

    def _globs(self, regexp: str) -> list[str]:
        # A regexp is matched against the path from the dags folder, and a glob from the file's own.
        return globs_for(regexp.replace(f"^{self._prefix}", "^", 1))

    def _reads_alike(self, pattern: str) -> bool:
        if not _READS_AS_GLOB.fullmatch(pattern):
            return False
        ignored = self._ignored_by_regexp(pattern)
        return bool(ignored) and ignored == self._ignored_by_globs([pattern])

    def _translation(self, site: Site, pattern: str) -> Finding:
        problem = f"Airflow 3 reads `{pattern}` as a glob, so it ignores other files."
        globs = self._globs(pattern)
        if not globs or self._ignored_by_globs(globs) != self._ignored_by_regexp(pattern):
            message = f"{problem} It has no exact glob: list what it should ignore, or {_KEEP_REGEXPS}."
            return finding(site, "changes", message)
        lines = "\n".join([_MARK + pattern, *globs])
        return finding(site, "changes", problem, Replace(site.path, site.span, (lines,)))

    def _in_doubt(self, site: Site, pattern: str) -> Finding:
        """The old site may have set the syntax outside the repository, so nothing is rewritten."""
        differs = self._ignored_by_regexp(pattern) != self._ignored_by_globs([pattern])
        message = (
            f"This file looks like globs, but Airflow 2 read `{pattern}` as a regexp unless the site set "
            f"{_SETTING}. Check that it still ignores the right files."
        )
        return finding(site, "changes" if differs else "modernize", message)

    def _newly_valid(self, site: Site, pattern: str) -> Iterator[Finding]:
        """Airflow 2 passed over a pattern such as `*_test.py`, which now takes effect."""
        hidden = self._ignored_by_globs([pattern])
        for other, _ in self._file.ignore_lines:
            if globs_for(other) and _is_regexp(other):
                hidden -= self._ignored_by_regexp(other)
        files = {os.path.normpath(self._folder + path) for path in hidden}
        if names := tuple(sorted({dag.name for dag in self._project.dags if dag.file in files})):
            message = (
                f"`{pattern}` is no regexp, so Airflow 2 passed over it. As a glob it hides the DAG "
                f"{names[0]}. Remove the pattern, or the DAGs that it matches."
            )
            yield finding(site, "changes", message, dags=names)

    def _ignored_by_regexp(self, pattern: str) -> set[str]:
        search = re.compile(pattern).search
        return {path for path in self._paths if any(search(self._prefix + each) for each in _way_to(path))}

    def _ignored_by_globs(self, globs: list[str]) -> set[str]:
        from pathspec import GitIgnoreSpec  # slow to import, and few projects get here

        try:
            return set(GitIgnoreSpec.from_lines(globs).match_files(self._paths))
        except ValueError:
            return set()


def _seems_written_as_globs(patterns: list[str]) -> bool:
    has_glob = any(pattern.startswith(("*", "!")) or "**" in pattern for pattern in patterns)
    return has_glob and not any(map(_ONLY_IN_REGEXPS.search, patterns))


def _is_regexp(pattern: str) -> bool:
    try:
        re.compile(pattern)
    except (re.error, OverflowError):
        return False
    return True


def _way_to(path: str) -> list[str]:
    """A path and the folders above it. Airflow does not enter a folder that matches."""
    return [path, *(path[:index] for index, character in enumerate(path) if character == "/")]


def _path_from_dags_folder(folder: str) -> str:
    """Empty for the dags or plugins folder itself, and for a folder that is in neither."""
    parts = PurePath(folder).parts
    top = max((index for index, name in enumerate(parts) if name in ("dags", "plugins")), default=len(parts))
    return "".join(f"{name}/" for name in parts[top + 1 :])
