"""However Python spells a template, after `fix` it renders what it rendered before."""

import json
import random
from types import SimpleNamespace

import jinja2
from harness import fixed

# K is the key. Python fills in FILL.
EXPRESSIONS = [
    "{{ dag_run.conf.get('K') }}",
    '{{dag_run.conf.get("K", 3) + 1}}',
    "{{ dag_run.conf.get('K', 'FILL') | upper }}",
    "{{ dag_run.conf.K | default('é') }}",
    "{{ dag_run.conf['K'] | default('FILL', true) }}",
    "{{- (dag_run.conf or {}).get('K', [1, {'a': 2}]) -}}",
    "{{ dag_run.conf['K'] if 'K' in dag_run.conf else 'FILL' }}",
    "{{ dag_run.conf.get('K') if dag_run.conf is not none and dag_run.conf.get('K') is not none else 7 }}",
    "{{ 'x' ~ dag_run.conf.get('K', logical_date) ~ \"y\" }}",
    "{% if dag_run.conf.get('K', 1 + 1) > 3 %}many{% else %}few{% endif %}",
    "{% for each in dag_run.conf.get('K', 'FILL') | string %}{{ each }},{% endfor %}",
    "{{ dag_run.conf.get(\n'K',\n2) * 2 }}",
    "{{ dag_run.conf.get('K', execution_date) }} {{ execution_date.upper() }}",
]
SURROUNDINGS = ["", "a\\b ", "100% ", "it's ", '"é" ', "line\n", "{# dag_run.conf #}", "# "]
FILLING = "oats"


def escaped(text, quote):
    text = text.replace("\\", "\\\\").replace(quote[0], "\\" + quote[0])
    return text if len(quote) == 3 else text.replace("\n", "\\n")


def spelled(text, chance):
    """Python source for `text` with FILL filled in, in one of the ways that people write strings."""
    quote = chance.choice(["'", '"', "'''", '"""'])

    def literal(part, own_quote=quote):
        return own_quote + escaped(part, own_quote) + own_quote

    doubled = text.replace("{", "{{").replace("}", "}}")
    whole = text.replace("FILL", FILLING)
    cut = chance.randrange(len(whole))
    other_quote = chance.choice([quote, "'", '"'])
    count = text.count("FILL")
    return chance.choice(
        [
            literal(whole),
            "f" + literal(doubled.replace("FILL", "{filling}")),
            literal(doubled.replace("FILL", "{0}")) + ".format(filling)",
            literal(text.replace("%", "%%").replace("FILL", "%s")) + f" % ({'filling,' * count})",
            " + filling + ".join(map(literal, text.split("FILL"))),
            f"({literal(whole[:cut])}\n {literal(whole[cut:], other_quote)})",
            literal(text) + '.replace("FILL", filling)',
        ]
    )


def templates_and_params(source):
    """Run the file's own Python, with plain functions that hand back their arguments."""
    lines = (line for line in source.split("\n") if not line.startswith("from airflow"))
    names = {"DAG": lambda name, **given: given, "BashOperator": dict, "Param": lambda default: default}
    exec("\n".join(lines), names)
    return [task["bash_command"] for task in names["tasks"]], names["dag"].get("params", {})


def test_templates_render_the_same_after_fix(tmp_path):
    chance = random.Random(2024)
    texts = [
        chance.choice(SURROUNDINGS) + expression + chance.choice(SURROUNDINGS)
        for expression in EXPRESSIONS * 25
    ]
    commands = (spelled(text.replace("K", f"k{n}"), chance) for n, text in enumerate(texts))
    tasks = "".join(
        f"    BashOperator(task_id='t{n}', dag=dag, bash_command={command}),\n"
        for n, command in enumerate(commands)
    )
    before = (
        "from airflow import DAG\nfrom airflow.operators.bash import BashOperator\n"
        f"filling = {json.dumps(FILLING)}\ndag = DAG('fuzz', schedule=None)\ntasks = [\n{tasks}]\n"
    )
    after = fixed(tmp_path, before, "--select", "params,context")

    old_templates, _ = templates_and_params(before)
    new_templates, params = templates_and_params(after)
    assert len(params) > len(texts) * 0.8
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined)
    for n, sources in enumerate(zip(old_templates, new_templates, strict=True)):
        old, new = map(environment.from_string, sources)
        for conf in ({}, {f"k{n}": 5}, {f"k{n}": 0}):
            context = {"dag_run": SimpleNamespace(conf=conf), "logical_date": "d", "execution_date": "d"}
            assert new.render(context, params=params | conf) == old.render(context), sources
