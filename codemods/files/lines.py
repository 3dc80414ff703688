"""The source lines behind findings, for excerpts and fingerprints."""

from collections.abc import Mapping

from codemods.files.source import FileError, decode, read_bytes, with_unix_newlines


class SourceLines:
    def __init__(self, unsaved: Mapping[str, bytes]) -> None:
        self._unsaved = unsaved  # content that stands in for what is on disk
        self._read: dict[str, list[str]] = {}

    def of(self, path: str) -> list[str]:
        if path not in self._read:
            self._read[path] = source_text(path, self._unsaved.get(path)).split("\n")
        return self._read[path]


def source_text(path: str, content: bytes | None = None) -> str:
    """With Unix newlines. Empty if the file cannot be read, which is reported elsewhere."""
    try:
        return with_unix_newlines(decode(path, read_bytes(path) if content is None else content).text)
    except FileError:
        return ""
