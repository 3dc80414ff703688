"""The `# TODO(airflow3):` comments that keep a finding open once a rewrite has removed its evidence."""

from collections.abc import Iterator, Mapping

from codemods.core.spans import Site
from codemods.facts.file import FileFacts
from codemods.facts.syntax import Comment

MARKER = "TODO(airflow3):"
QUESTION = "assume-airflow2"
ELSEWHERE = " elsewhere"  # after a rule's name, in a comment that speaks for the whole project


class Reminders:
    def __init__(self, files: Mapping[str, FileFacts]) -> None:
        self._files = files

    def above(self, statement: Site, topic: str) -> Comment | None:
        """The one on a statement's first line or in the comments just above it, and not a neighbour's."""
        comments = {each.span.line: each for each in self._files[statement.path].comments}
        first = statement.span.line
        while first - 1 in comments:
            first -= 1
        near = (comments[line] for line in range(first, statement.span.line + 1) if line in comments)
        return next((each for each in near if _is_about(each, topic)), None)

    def anywhere(self, topic: str) -> Iterator[Site]:
        for path, file in self._files.items():
            yield from (Site(path, each.span) for each in file.comments if _is_about(each, topic))


def _is_about(comment: Comment, topic: str) -> bool:
    return comment.text.startswith(f"{MARKER} {topic}:")
