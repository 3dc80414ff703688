"""The rules, for a reader."""

import textwrap

from codemods import rules


def overview() -> str:
    width = max(map(len, rules.names()))
    loaded = map(rules.load, rules.names())
    return "\n".join(
        f"{rule.name:{width}}  {rule.summary}{' (opt-in)' if rule.opt_in else ''}" for rule in loaded
    )


def describe(name: str) -> str:
    rule = rules.load(name)
    examples = (("Before" if rule.after else "Reported", rule.before), ("After", rule.after))
    parts = [f"{rule.name}: {rule.summary}", rule.explanation]
    parts += [f"{title}:\n\n{textwrap.indent(code, '    ')}" for title, code in examples if code]
    return "\n\n".join(parts)
