"""The rules, for a reader."""

import textwrap

from codemods import rules
from codemods.core.findings import STALE_IGNORE


def overview() -> str:
    width = max(map(len, rules.names()))
    loaded = map(rules.load, rules.names())
    return "\n".join(
        f"{rule.name:{width}}  {rule.summary}{' (opt-in)' if rule.opt_in else ''}" for rule in loaded
    )


def about(name: str) -> tuple[str, str]:
    """The summary and explanation for a finding's rule."""
    if name == STALE_IGNORE:
        return "Report a comment that ignores nothing.", ""
    rule = rules.load(name)
    return rule.summary, rule.explanation


def describe(name: str) -> str:
    rule = rules.load(name)
    examples = (("Before" if rule.after else "Reported", rule.before), ("After", rule.after))
    parts = [f"{rule.name}: {rule.summary}", rule.explanation]
    parts += [f"{title}:\n\n{textwrap.indent(code, '    ')}" for title, code in examples if code]
    return "\n\n".join(parts)
