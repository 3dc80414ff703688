"""Where each name goes in a run of import statements: into a statement, or into a new one in sorted place."""

import re
import sys
from collections import Counter
from typing import NamedTuple

from codemods.core.positions import Positions
from codemods.facts.syntax import Import
from codemods.rewrite.imports import Wanted

Name = tuple[str, str]  # what is imported, and its local name

PRAGMA = re.compile(r"#\s*(noqa|type:|pylint:|isort:)")


class Added(NamedTuple):
    """A new statement. With no names it is a blank line; with no module, a plain `import`."""

    module: str
    names: list[Name]
    comment: str = ""


class Statement:
    def __init__(self, file: Positions, names: list[Import], gone: list[Import]) -> None:
        first = names[0]
        self.span, self.names, self.gone = first.statement, names, gone
        self.is_from, self.is_star = first.form in ("from", "star"), first.form == "star"
        self.module = split(first.target)[0] if self.is_from else first.target
        self.package = self.module.partition(".")[0]
        self.lead = file.lines[self.span.line - 1][: self.span.column]
        self.beside = file.lines[self.span.end_line - 1][self.span.end_column :]
        self.code = file.source(self.span)
        above = file.lines[self.span.line - 2].lstrip() if self.span.line > 1 else ""
        self.has_heading = above.startswith("#") and self.span.line != first.run
        self.section = file.lines[first.run - 1 : self.span.line].count("")  # blank lines divide a run
        self.stays = len(gone) < len(names) and not any(each.local == "*" for each in gone)
        self.joining: list[Name] = []
        self.before: list[Added] = []
        self.after: list[Added] = []
        self.taken_comments: list[Import] = []  # names whose comment has left with them

    @property
    def is_present(self) -> bool:
        return self.stays or bool(self.joining)

    def comment_of(self, name: Import) -> str:
        """The comment on a line of the brackets that holds this name alone."""
        for line in self.code.split("\n")[1:]:
            code, hash_, comment = line.partition("#")
            if hash_ and "," not in code.strip(" \t,") and code.strip(" \t,").split()[-1:] == [name.local]:
                return hash_ + comment
        return ""


def split(dotted: str) -> tuple[str, str]:
    module, dot, name = dotted.rpartition(".")
    return (module + dot if not module.strip(".") else module), name


def _name(wanted: Wanted) -> Name:
    return split(wanted.dotted)[1], wanted.local


def by_statement(wanted: list[Wanted]) -> list[tuple[Added, Wanted]]:
    """The statements that import these names, each with its first. As in isort, an alias stands alone."""
    grouped: dict[tuple[str, str], tuple[Added, Wanted]] = {}
    for each in wanted:
        module, name = split(each.dotted)
        key = (module, "" if module and name == each.local else f"{name} {each.local}")
        grouped.setdefault(key, (Added(module, []), each))[0].names.append(_name(each))
    return [grouped[key] for key in sorted(grouped)]


def place(statements: list[Statement], wanted: list[Wanted]) -> None:
    airflow = [each for each in statements if each.package == "airflow"]
    modules = [each.module for each in airflow if each.is_from]
    origins = {each.span: each for each in statements}
    bound = Counter(each.local for statement in statements for each in statement.names)
    for statement in statements:
        own = [each for each in wanted if each.takes_over and each.near in statement.gone]
        settled = _keep_in_place(statement, own, bound)
        wanted = [each for each in wanted if each not in settled]
    for added, first in by_statement(wanted):
        assert first.near
        origin = origins[first.near.statement]
        hosts = (each for each in statements if each.is_present and each.is_from and not each.is_star)
        host = next((each for each in hosts if each.module == added.module), None)
        if host and all(name == local for name, local in added.names):
            host.joining += added.names
        elif not added.module.startswith("airflow"):
            _place_outsider(statements, added)
        elif not airflow:
            statements[-1].after.append(added)
        elif modules != sorted(modules) or PRAGMA.search(origin.beside):
            origin.after.append(added)
        else:
            _place_sorted(airflow, added)


def _keep_in_place(statement: Statement, own: list[Wanted], bound: Counter[str]) -> list[Wanted]:
    """Settle the names that cannot wander: those with a comment, and those that the run binds twice."""
    settled: list[Wanted] = []
    is_commented = statement.has_heading or "#" in statement.code + statement.beside
    if own and is_commented and not statement.stays:
        statement.module = split(own[0].dotted)[0]
        settled = [each for each in own if split(each.dotted)[0] == statement.module]
        statement.joining = list(map(_name, settled))
    for each in own:
        comment = statement.comment_of(each.near) if each.near else ""
        comment = "" if each.near in statement.taken_comments else comment
        is_contested = each.near and not each.near.sole and (bound[each.near.local] > 1 or bound["*"])
        if each not in settled and each.near and (comment or is_contested):
            statement.after.append(Added(split(each.dotted)[0], [_name(each)], comment))
            statement.taken_comments += [each.near] if comment else []
            settled.append(each)
    return settled


def _place_sorted(airflow: list[Statement], added: Added) -> None:
    later = (each for each in airflow if each.is_present and each.is_from and each.module > added.module)
    following = next(later, None)
    if following is None:
        airflow[-1].after.append(added)
    elif following.has_heading and following is not airflow[0]:
        airflow[airflow.index(following) - 1].after.append(added)
    else:
        following.before.append(added)


def _place_outsider(statements: list[Statement], added: Added) -> None:
    """As isort would: with the standard library, or else with Airflow, and `import x` before `from x`."""
    module = added.module or added.names[0][0]
    is_standard = module.partition(".")[0] in sys.stdlib_module_names
    peers = [each for each in statements if (each.package in sys.stdlib_module_names) == is_standard]
    if not peers:
        (statements[0].before if is_standard else statements[-1].after).insert(0, added)
        statements[0].before[1:1] = [Added("", [])] if is_standard else []
        return
    section = next((each.section for each in peers if each.package == "airflow"), peers[0].section)
    peers = [each for each in peers if each.section == section]
    key = (bool(added.module), module)
    later = next((each for each in peers if (each.is_from, each.module) > key), None)
    (later.before if later else peers[-1].after).append(added)
