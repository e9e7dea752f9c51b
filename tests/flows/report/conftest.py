import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="package")
def browser():
    program = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not program:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_report(browser):
    """Opens a file. The test fails on any console error or any request beyond the file."""
    context, trouble = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.on("console", lambda said: said.type == "error" and trouble.append(said.text))
    context.on("weberror", lambda failure: trouble.append(failure.error.stack))

    def open_file(path):
        page = context.new_page()
        page.on("request", lambda asked: asked.url == path.as_uri() or trouble.append(asked.url))
        page.goto(path.as_uri())
        return page

    yield open_file
    context.close()
    assert trouble == []
