"""The HTML report, in a real browser."""

import os
import shutil

import pytest
from harness import invoke, write_files
from playwright.sync_api import expect, sync_playwright
from projects import MANUAL, with_cleanup

AWKWARD = """</script><img src=x onerror="document.title='run'">'&amp;"""


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_report(browser, tmp_path):
    """Also checks that the page raises no error and asks for no other file."""
    page, errors, requests = browser.new_page(offline=True), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    page.on("request", lambda request: requests.append(request.url))

    def opened(files):
        write_files(tmp_path / "dags", files)
        invoke(tmp_path, "check", "dags", "--format", "html", "--output", "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield opened
    page.close()
    assert errors == [] and len(requests) == 1


def sdk_dag(name, imports=""):
    return f"from airflow.sdk import DAG\n{imports}\ndag = DAG({name!r})\n"


def test_each_dag_has_a_state_and_its_own_work(open_report):
    files = {"a.py": with_cleanup(), "b.py": sdk_dag("blocked", "import helper"), "c.py": sdk_dag("done")}
    page = open_report({**files, "helper.py": MANUAL})
    expect(page.locator("#dags tbody button")).to_have_text(["blocked", "sandbox", "done"])
    expect(page.locator("#dags .tag")).to_have_text(["Needs a person", "fix is enough", "Ready"])
    page.get_by_role("button", name="sandbox").click()
    expect(page.locator("#manual li")).to_be_hidden()
    page.locator("#diffs summary").click()
    expect(page.locator("#diffs .added", has_text="as_teardown")).to_be_visible()
    page.get_by_role("button", name="Show all DAGs").click()
    expect(page.locator("#manual li")).to_contain_text("dags/helper.py:1")
    page.get_by_label("Filter DAGs").fill("ready")
    expect(page.locator("#dags tbody button:visible")).to_have_text(["done"])


def test_a_changed_graph_is_drawn_before_and_after(open_report):
    before, after = open_report({"a.py": with_cleanup()}).locator("#graphs figure").all()
    expect(before.locator("g")).to_have_text(["create_sandbox", "delete_sandboxall_done", "price"])
    expect(after.locator("g.changed")).to_have_text(
        ["create_sandboxsetup", "delete_sandboxteardown", "work_done"]
    )
    left_edges = [each.bounding_box()["x"] for each in before.locator("rect").all()]
    assert left_edges[0] < left_edges[2] < left_edges[1]


def test_awkward_text_stays_text(open_report):
    page = open_report(
        {"<b>x.py": with_cleanup(AWKWARD, AWKWARD), "b.py": MANUAL.replace("\n", f"  # {AWKWARD}\n", 1)}
    )
    expect(page.locator("img, main b:text-is('x.py')")).to_have_count(0)
    expect(page.locator("#dags tbody button")).to_have_text(AWKWARD)
    expect(page.locator("#dags tbody .path")).to_have_text("dags/<b>x.py")
    expect(page.locator("#manual code")).to_contain_text(AWKWARD)
    assert AWKWARD in page.locator("#graphs svg title").all_text_contents()


def test_1500_dags_can_be_searched(open_report):
    page = open_report(
        {f"d{number}.py": sdk_dag(f"dag_{number}") for number in range(1499)} | {"z.py": with_cleanup()}
    )
    expect(page.locator("#dags tbody tr")).to_have_count(1500)
    page.get_by_label("Filter DAGs").fill("dag_1234")
    expect(page.locator("#dags tbody tr:visible")).to_have_count(1)
