"""What a command has to show."""

from typing import Literal, NamedTuple

from codemods.core.findings import Finding, Problem
from codemods.core.outcome import Outcome, SurveyedDag
from codemods.files.lines import SourceLines
from codemods.settings.workspaces import Workspace

Command = Literal["fix", "diff", "check"]

SEVERITIES = ("breaks", "changes", "modernize")  # the gravest first


class Result(NamedTuple):
    workspace: Workspace
    outcome: Outcome  # without the findings that the baseline holds
    baseline: str | None = None  # its path, if one was used
    known: int = 0  # findings that it holds
    settled: int = 0  # entries of it that are dealt with
    dags: tuple[SurveyedDag, ...] = ()  # only for the HTML report


class Run(NamedTuple):
    command: Command
    paths: tuple[str, ...]  # as the user gave them
    results: list[Result]
    lines: SourceLines
    notes: list[str]
    has_options: bool = False  # some that affect what is rewritten

    @property
    def outcomes(self) -> list[Outcome]:
        return [result.outcome for result in self.results]

    @property
    def findings(self) -> list[Finding]:
        return [finding for outcome in self.outcomes for finding in outcome.findings]

    @property
    def open_findings(self) -> list[Finding]:
        """Those that the files still hold once the command is over."""
        return [each for each in self.findings if not (each.fixable and self.command == "fix")]

    @property
    def fixable(self) -> list[Finding]:
        return [finding for outcome in self.outcomes for finding in outcome.fixable]

    @property
    def manual(self) -> list[Finding]:
        return [finding for outcome in self.outcomes for finding in outcome.manual]

    @property
    def advice(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_advice]

    @property
    def problems(self) -> list[Problem]:
        return [problem for outcome in self.outcomes for problem in outcome.problems]


def gravest_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))


def explanation(finding: Finding) -> str:
    """The message, with what its fix changes on purpose unless the message already says so."""
    news = [part for part in finding.differs.split(". ") if part not in finding.message]
    is_told = not news or finding.message.endswith(finding.differs.partition(". ")[2] or finding.differs)
    return finding.message if is_told else f"{finding.message} After fix: {'. '.join(news).rstrip('.')}."


def with_next_step(finding: Finding) -> str:
    """For a place where a finding stands alone, such as an annotation."""
    return explanation(finding) + (" `airflow-codemods fix` rewrites this." if finding.fixable else "")
