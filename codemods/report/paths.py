"""How paths are shown."""

import os


def shown(path: str) -> str:
    """Relative to the working directory, with forward slashes."""
    return os.path.relpath(path).replace(os.sep, "/")
