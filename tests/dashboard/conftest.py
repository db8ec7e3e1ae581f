from datetime import date
from functools import cache
from shutil import copy
from unittest.mock import patch

import pytest
from streamlit import config
from streamlit.components.v2 import manifest_scanner
from streamlit.testing.v1 import AppTest

from npi.services.state.site import open_site


@pytest.fixture(scope="session")
def samples_file(samples_on):
    return samples_on(date.today())


@pytest.fixture
def demo(samples_file, tmp_path, database_url):
    """The demo's site, on this test's own copy of the samples."""
    copy(samples_file, tmp_path / "npi.db")
    site = open_site(database_url, demo=True)
    yield site
    site.store.close()


@pytest.fixture(scope="session", autouse=True)
def components_scanned_once():
    """Streamlit's tester reads every installed package's metadata for each page, which doubles its time."""
    scan = manifest_scanner.scan_component_manifests
    with patch.object(manifest_scanner, "scan_component_manifests", cache(scan)):
        yield


@pytest.fixture(scope="session", autouse=True)
def no_collection_after_each_run():
    """As in the server. A full collection takes longer than most pages."""
    config.set_option("runner.postScriptGC", False)


def page_script(path):
    from npi.dashboard.main import PAGES, show_page

    show_page(next(page for page in PAGES if page.path == path))


@pytest.fixture
def open_page(demo):
    """Runs a page without a browser. A fault in it is raised, not turned into a sentence."""

    def open_page(path, **address):
        app = AppTest.from_function(page_script, args=(path,), default_timeout=120)
        app.query_params.update(address)
        app.run()
        assert not app.exception, "\n".join([app.exception[0].message, *app.exception[0].stack_trace])
        return app

    return open_page
