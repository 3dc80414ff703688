"""Telling whether the facts that an earlier run kept still hold."""

import zlib
from collections.abc import Mapping

import msgspec

from codemods.core.spans import Fact
from codemods.facts.inputs import Inputs, Outline
from codemods.files.source import digest
from codemods.read.python.locate import Locator


class Receipt(Fact, frozen=True):
    """What is known of a file's facts without unpacking them."""

    digest: str  # of the file
    mark: str  # that digest, or one of the facts if nothing else of the file can matter to a finding
    inputs: Inputs
    depends_on: tuple[str, ...]
    named: tuple[str, ...]  # the endings of the paths that its tasks name, of files that are read on demand
    checksum: int = 0  # of the packed facts
    contents_key: str = ""  # of the modules that were loaded
    outlines_key: str = ""  # of all that it depends on


class Surroundings:
    """The project as it is now."""

    def __init__(self, locator: Locator, digests: Mapping[str, str]) -> None:
        self._locator, self._digests = locator, dict(digests)
        self.outlines: dict[str, Outline] = {}
        self._marks: dict[str, str] = {}  # of the outlines

    def note(self, path: str, receipt: Receipt) -> None:
        """Take in what a fresh receipt, or one that `has_same_sources`, tells of its own file."""
        self._digests[path] = receipt.digest
        if outline := receipt.inputs.outline:
            self.outlines[path], self._marks[path] = outline, digest(msgspec.msgpack.encode(outline))

    def has_same_sources(self, path: str, receipt: Receipt) -> bool:
        """Whether it and the modules that it loaded are unchanged, and imports lead where they did."""
        inputs, find = receipt.inputs, self._locator.find
        if receipt.digest != self._digests.get(path) or receipt.contents_key != self._contents_key(receipt):
            return False
        return not inputs.outline or (
            all(find(path, dotted) == found for dotted, found in inputs.outline.imports.items())
            and all(find(importer, dotted) == found for importer, dotted, found in inputs.found)
            and all(self._locator.child(package, name) == found for package, name, found in inputs.children)
        )

    def has_same_outlines(self, receipt: Receipt) -> bool:
        """To be asked once every Python file has been noted."""
        return receipt.outlines_key == self._outlines_key(receipt)

    def signed(self, path: str, receipt: Receipt, facts: bytes) -> Receipt | None:
        """None if it rests on a file whose reading failed, and may not fail next time."""
        modules = (each for each in (path, *receipt.depends_on) if each.endswith(".py"))
        if not (receipt.digest and all(self._digests.get(each) and each in self._marks for each in modules)):
            return None
        return msgspec.structs.replace(
            receipt,
            checksum=zlib.crc32(facts),
            contents_key=self._contents_key(receipt),
            outlines_key=self._outlines_key(receipt),
        )

    def _contents_key(self, receipt: Receipt) -> str:
        return _key(receipt.inputs.loaded, self._digests)

    def _outlines_key(self, receipt: Receipt) -> str:
        return _key(receipt.depends_on, self._marks)


def _key(paths: tuple[str, ...], marks: Mapping[str, str]) -> str:
    return digest(" ".join([marks.get(path, "") for path in paths]).encode()) if paths else ""
