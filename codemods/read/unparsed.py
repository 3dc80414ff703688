"""The little that can be said of a file that does not parse: which imported names it may use."""

import re

from codemods.core.findings import Problem
from codemods.core.spans import Span
from codemods.facts.file import FileFacts
from codemods.facts.pipeline import Trace
from codemods.facts.syntax import Definition

_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|.*)", re.MULTILINE)
_NAME = re.compile(r"(\w[\w.]*)(?:\s+as\s+(\w+))?")


def unparsed_facts(path: str, digest: str, text: str, problem: Problem) -> FileFacts:
    """It may become a DAG, as a template does, so no rewrite elsewhere may assume that it uses nothing."""
    mentions: set[str] = set()
    for module, names in _IMPORT.findall(text):
        prefix = module if module.endswith(".") or not module else f"{module}."
        for name, alias in _NAME.findall(re.sub(r"#.*", "", names)):
            attributes = re.findall(rf"\b{re.escape(alias or name)}((?:\.\w+)*)", text)
            mentions.update(f"@{prefix}{name}{each}" for each in attributes)
    definition = Definition("", "module", Span(1, 0, 1, 0), mentions=tuple(sorted(mentions)))
    trace = Trace(
        dags=(), tasks=(), groups=(), defaults=(), ran=(), skipped=(), orphan_of=None, complete=False
    )
    return FileFacts(path, digest, problem=problem, definitions={"": definition}, traces=(trace,))
