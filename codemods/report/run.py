"""What a command has to show."""

import os
from collections.abc import Callable
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from codemods.core.findings import Finding, Problem
from codemods.core.outcome import Outcome, RuleText
from codemods.core.paths import shown
from codemods.files.lines import SourceLines
from codemods.files.roots import is_repository
from codemods.settings.workspaces import Workspace

Command = Literal["fix", "diff", "check"]

SEVERITIES = ("breaks", "changes", "modernize")  # the gravest first


class Result(NamedTuple):
    workspace: Workspace
    outcome: Outcome  # without the findings that the baseline holds
    baseline: str | None = None  # its path, if one was used
    known: int = 0  # findings that it holds
    settled: int = 0  # entries of it that are dealt with


class Run(Struct, frozen=True, dict=True):
    command: Command
    paths: tuple[str, ...]  # as the user gave them
    results: list[Result]
    lines: SourceLines
    notes: list[str]
    options: tuple[str, ...] = ()  # those given that affect what is rewritten
    is_verbose: bool = False

    @cached_property
    def outcomes(self) -> list[Outcome]:
        return [result.outcome for result in self.results]

    @cached_property
    def news(self) -> list[Outcome]:
        """Where the baseline holds every finding, what was assumed and noted for them is old news."""
        return [each.outcome for each in self.results if each.outcome.findings or not each.known]

    @cached_property
    def findings(self) -> list[Finding]:
        return [finding for outcome in self.outcomes for finding in outcome.findings]

    @cached_property
    def open_findings(self) -> list[Finding]:
        """Those that the files still hold once the command is over."""
        return [each for each in self.findings if not (each.fixable and self.command == "fix")]

    @cached_property
    def fixable(self) -> list[Finding]:
        return [finding for outcome in self.outcomes for finding in outcome.fixable]

    @cached_property
    def manual(self) -> list[Finding]:
        return [finding for outcome in self.outcomes for finding in outcome.manual]

    @cached_property
    def advice(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_advice]

    @cached_property
    def problems(self) -> list[Problem]:
        return [problem for outcome in self.outcomes for problem in outcome.problems]

    @cached_property
    def skipped(self) -> list[Problem]:
        return [problem for outcome in self.outcomes for problem in outcome.skipped]

    @cached_property
    def rule_texts(self) -> dict[str, RuleText]:
        return {text.name: text for outcome in self.outcomes for text in outcome.rule_texts}

    @cached_property
    def top(self) -> str:
        """Where paths start for a reader who does not share the working directory."""
        return top_above([outcome.root for outcome in self.outcomes])

    @cached_property
    def from_top(self) -> Callable[[str], str]:
        return cache(partial(shown, start=self.top))

    def blocks(self, finding: Finding) -> int:
        """How many DAGs wait for it once the command is over."""
        if finding.fixable and self.command == "fix":
            return 0
        return len(self._outcome_of[finding.path].blocked_by(finding))

    @cached_property
    def _outcome_of(self) -> dict[str, Outcome]:
        return {at.path: each for each in self.outcomes for finding in each.findings for at in finding.places}

    def urgency(self, finding: Finding) -> tuple[bool, bool, int, int]:
        """A key that puts a person's work first, by the DAGs that it blocks, and advice last."""
        return finding.is_advice, finding.fixable, -self.blocks(finding), SEVERITIES.index(finding.severity)

    def standing_alone(self, finding: Finding) -> str:
        """The message for a place with no report around it, such as an annotation."""
        if finding.fixable:
            return f"{explanation(finding)} `airflow-codemods fix` rewrites this."
        blocks = self.blocks(finding)
        return f"{finding.message} This blocks {blocks} DAGs." if blocks > 1 else finding.message


def top_above(folders: list[str]) -> str:
    """The repository that holds them. With none, the working directory if it does, else their own top."""
    common, here = Path(os.path.commonpath(folders or [os.getcwd()])), Path.cwd()
    outside = here if common.is_relative_to(here) else common
    return str(next(filter(is_repository, (common, *common.parents)), outside))


def explanation(finding: Finding) -> str:
    """The message, with what its fix changes on purpose unless the message already says so."""
    if not finding.differs:
        return finding.message
    news = [part for part in finding.differs.split(". ") if part not in finding.message]
    is_told = not news or finding.message.endswith(finding.differs.partition(". ")[2] or finding.differs)
    return finding.message if is_told else f"{finding.message} After fix: {'. '.join(news).rstrip('.')}."
