import doctest
import re
import runpy
from pathlib import Path

from harness import invoke, write_files

from codemods.cli.group import FORMATS
from codemods.core.settings import Settings

ROOT = Path(__file__).parent.parent


def test_the_rule_reference_is_current():
    page = runpy.run_path(str(ROOT / "scripts/document_rules.py"))["page"]()
    assert (ROOT / "docs/rules.md").read_text("utf-8") == page, "run python scripts/document_rules.py"


def test_the_readme_shows_a_corpus_case():
    shown = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    case = ROOT / "corpus/readme_example"
    assert shown == [(case / side / "prices.py").read_text("utf-8") for side in ("before", "after")]


def test_every_setting_and_format_is_documented():
    settings, reports = ((ROOT / "docs" / name).read_text("utf-8") for name in ("settings.md", "reports.md"))
    assert [
        name for name in Settings.__struct_fields__ if f"`{name.replace('_', '-')}`" not in settings
    ] == []
    assert [name for name in FORMATS if f"`{name}`" not in reports] == []


def test_the_example_settings_are_accepted(tmp_path):
    example = re.search(r"```toml\n(.*?)```", (ROOT / "docs/settings.md").read_text("utf-8"), re.DOTALL)[1]
    write_files(tmp_path, {"pyproject.toml": example, "a.py": ""})
    assert "for Airflow 3.1" in invoke(tmp_path, "check", ".").stdout


def test_the_example_of_the_tables_holds():
    example = re.search(r"```pycon\n(.*?)```", (ROOT / "docs/data.md").read_text("utf-8"), re.DOTALL)[1]
    test = doctest.DocTestParser().get_doctest(example, {}, "data.md", None, 0)
    assert doctest.DocTestRunner().run(test) == (0, 4)


def test_links_between_pages_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        links = re.findall(r"\]\((?!https?:|#)([\w./-]+)[#)]", page.read_text("utf-8"))
        assert [link for link in links if not (page.parent / link).exists()] == [], page
