"""Write docs/rules.md from the rules' docstrings and the corpus."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from codemods import rules

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "rules.md"

LANGUAGES = {".py": "python", ".yaml": "yaml", ".yml": "yaml", ".sh": "sh", ".cfg": "ini"}
_INTRODUCTION = """\
# Rules

<!-- Written by scripts/document_rules.py. Edit the rule's module, then run that. -->

`--select`, `--ignore` and [ignore comments](settings.md#ignore-comments) take these names, and
`airflow-codemods rules NAME` prints a rule's section. An opt-in rule runs only when `--select` or
`--extend-select` names it. Each corpus case is a small project in which the rule finds something.
"""


def cases_by_rule() -> dict[str, set[str]]:
    """Check every corpus case, each as a repository of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        for before in (ROOT / "corpus").glob("*/before"):
            shutil.copytree(before, Path(scratch, before.parent.name, "dags"))
            Path(scratch, before.parent.name, ".git").mkdir()
        options = ["--format=json", "--no-cache", f"--select={','.join(rules.names())}"]
        command = [sys.executable, "-m", "codemods", "check", ".", *options]
        output = subprocess.run(command, cwd=scratch, stdout=subprocess.PIPE, check=False).stdout
    cases = defaultdict(set)
    for finding in json.loads(output)["findings"]:
        cases[finding["rule"]].add(finding["path"].partition("/")[0])
    return cases


def section(rule: rules.Rule, cases: set[str]) -> str:
    # A case that is named after the rule is about it. Others merely meet it on the way.
    own = [case for case in cases if case.startswith(rule.name)] or sorted(cases)[:3]
    links = ", ".join(f"[{case}](../corpus/{case})" for case in sorted(own))
    examples = (("Before" if rule.after else "Reported", rule.before), ("After", rule.after))
    language = LANGUAGES.get(Path(rule.example_file).suffix, "text")
    parts = [f"## {rule.name}", rule.summary, rule.explanation]
    parts += [f"{title}:\n\n```{language}\n{code}\n```" for title, code in examples if code]
    return "\n\n".join(filter(None, [*parts, links and f"Corpus cases: {links}."]))


def page() -> str:
    loaded, cases = [rules.load(name) for name in rules.names()], cases_by_rule()
    table = ["| Rule | What it does |", "| --- | --- |"]
    table += (
        f"| [{each.name}](#{each.name}) | {each.summary}{' Opt-in.' * each.opt_in} |" for each in loaded
    )
    sections = (section(rule, cases[rule.name]) for rule in loaded)
    return "\n\n".join([_INTRODUCTION.rstrip(), "\n".join(table), *sections]) + "\n"


if __name__ == "__main__":
    PAGE.write_bytes(page().encode())
