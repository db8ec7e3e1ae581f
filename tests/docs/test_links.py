import re

import pytest

from tests.docs.pages import PAGES, ROOT, prose_of


def anchors_of(path):
    headings = re.findall(r"(?m)^#+ (.+)", prose_of(path))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(path):
    return re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose_of(path))


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_link_resolves(path):
    targets = [(path.parent / (file or path.name), anchor) for file, anchor in links_of(path)]
    assert [file.name for file, _ in targets if not file.exists()] == []
    assert [
        (file.name, anchor) for file, anchor in targets if anchor and anchor not in anchors_of(file)
    ] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_source_file_that_a_page_names_exists(path):
    named = re.findall(r"`((?:npi|tests|benchmarks)/[\w/.]*)`", prose_of(path))
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_readme_leads_to_every_page():
    linked = {ROOT / file for file, _ in links_of(PAGES[0])}
    assert [path.name for path in PAGES[1:] if path not in linked] == []
