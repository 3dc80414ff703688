"""How paths and other text of the user's are shown."""

import os


def shown(path: str) -> str:
    """Relative to the working directory, with forward slashes."""
    inside = path.removeprefix(os.path.join(os.getcwd(), ""))
    return (os.path.relpath(path) if inside == path else inside).replace(os.sep, "/")


def printable(text: str) -> str:
    """On one line, with control characters and undecodable bytes written as escapes."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
