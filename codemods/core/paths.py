"""How paths and other text of the user's are shown."""

import os


def shown(path: str, start: str = "") -> str:
    """Relative to a folder, by default the working directory, with forward slashes."""
    start = start or os.getcwd()
    is_inside = path.startswith(start + os.sep)
    return (path[len(start) + 1 :] if is_inside else os.path.relpath(path, start)).replace(os.sep, "/")


def printable(text: str) -> str:
    """On one line, with control characters and undecodable bytes written as escapes."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
