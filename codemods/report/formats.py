"""The output formats. Each is a module with a `render`, imported only when it is asked for."""

import importlib

from codemods.report.run import Run


def render(name: str, run: Run, colour: bool) -> bytes:
    if name not in ("text", "concise"):
        document: str = importlib.import_module(f"codemods.report.as_{name}").render(run)
    elif run.command == "diff":
        from codemods.report import patch

        return patch.render(run, colour)
    else:
        from codemods.report import text

        document = text.render(run, excerpts=name == "text", colour=colour)
    return document.encode("utf-8", "backslashreplace")
