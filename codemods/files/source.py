"""A file's text, and writing it back as it was saved."""

import hashlib
import io
import os
import tokenize

from msgspec import Struct

MAX_BYTES = 5 * 1024 * 1024
TOO_DEEP = "nested too deeply; split the expression"


class FileError(Exception):
    """A file cannot be handled. The message gives the cause."""

    def __init__(self, cause: str, line: int = 1) -> None:
        super().__init__(cause, line)
        self.cause = cause
        self.line = line


def own_fault(error: Exception) -> str:
    """The cause to give when the tool itself has failed on a file."""
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{os.path.basename(frame.filename)}:{frame.lineno}"
    return f"airflow-codemods failed ({error!r} at {where}); please report it, and --exclude the file"


class Source(Struct, frozen=True):
    text: str  # with the file's own newlines and without its BOM
    encoding: str


def read_bytes(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_size > MAX_BYTES:
                raise FileError(f"larger than the limit of {MAX_BYTES >> 20} MiB; split or --exclude it")
            return file.read()
    except OSError as error:
        raise FileError(f"cannot read: {error.strerror}") from error


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def decode(path: str, content: bytes) -> Source:
    try:
        if not path.endswith(".py"):
            # Airflow reads templates as UTF-8. Other bytes pass through untouched.
            return Source(content.decode("utf-8", "surrogateescape"), "utf-8")
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content.replace(b"\r", b"\n", 2)).readline)
        return Source(content.decode(encoding), encoding)
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise FileError(f"cannot decode: {error}; save it as UTF-8 or add a coding line") from error


def encode(source: Source) -> bytes:
    try:
        return source.text.encode(source.encoding, "surrogateescape")
    except UnicodeError as error:
        raise FileError(f"the new text does not fit the file's encoding: {error}") from error


def with_unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
