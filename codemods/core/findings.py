"""What rules yield and every command shows."""

from collections.abc import Iterable, Set
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from codemods.core.edits import Edit
from codemods.core.spans import Site

# breaks: fails on Airflow 3. changes: silently differs there. modernize: works, but has a better form.
Severity = Literal["breaks", "changes", "modernize"]

STALE_IGNORE = "stale-ignore"  # in place of a rule's name, for a comment that ignores nothing
LAST_TURN = 3  # for a pin of Airflow, which is evidence for every other file


class Finding(Struct, frozen=True, order=True):
    path: str  # absolute
    line: int
    column: int  # from 1, in characters
    severity: Severity
    message: str
    fixable: bool = False
    edits: tuple[Edit, ...] = ()  # applied together or not at all
    differs: str = ""  # what the fix changes on purpose
    dags: tuple[str, ...] = ()  # ids of the DAGs concerned, where a rule knows them
    rule: str = ""
    evidence: Site | None = None  # the statement of a DAG, if this holds only while that DAG is Airflow 2's
    end: tuple[int, int] = (0, 0)  # the line and column just after the code that it is about
    question: str = ""  # the setting that would settle it, if only the user knows that
    turn: int = 0  # files with a lower one are written first, so that a kill loses no evidence
    is_discreet: bool = False  # a secret may stand beside it, so no report shows the rest of its line
    gains: str = ""  # what the fix writes, if every report should name the DAGs that get it
    parts: "tuple[Finding, ...]" = ()  # if it stands for several places, the finding at each
    edited: tuple[str, ...] = ()  # in an outcome, which holds no edits: the files, unless just its own
    reach: int = 0  # the DAGs that it concerns, as an index into its outcome's `reaches`

    @property
    def is_advice(self) -> bool:
        """Advice explains a declined modernisation and never fails a run."""
        return self.severity == "modernize" and not self.fixable

    @property
    def places(self) -> "tuple[Finding, ...]":
        return self.parts or (self,)

    @property
    def files_rewritten(self) -> tuple[str, ...]:
        return (self.edited or (self.path,)) if self.fixable else ()

    def without_fix(self) -> "Finding":
        return replace(self, fixable=False, edits=(), differs="", gains="")


def without_fixes_in(paths: Set[str], findings: Iterable[Finding]) -> list[Finding]:
    """The findings, with each fix that touches one of these files taken back."""
    touched = ((each, {each.path, *(edit.path for edit in each.edits)}) for each in findings)
    return [each if paths.isdisjoint(own) else each.without_fix() for each, own in touched]


def finding(
    site: Site,
    severity: Severity,
    message: str,
    *edits: Edit,
    differs: str = "",
    dags: tuple[str, ...] = (),
    evidence: Site | None = None,
) -> Finding:
    place = (site.path, site.span.line, site.span.column + 1)
    end = (site.span.end_line, site.span.end_column + 1)
    return Finding(
        *place, severity, message, bool(edits), edits, differs, dags, "", evidence, end, turn=-bool(evidence)
    )


class Problem(Struct, frozen=True, order=True):
    """A file that could not be read, parsed, rewritten or written."""

    path: str
    cause: str
    line: int = 1
    reach: int = 0  # as for a finding
