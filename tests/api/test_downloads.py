from pathlib import Path

from tests.support.browser import sign_in
from tests.support.servers import running_module

APP = Path(__file__).with_name("downloads_app.py")


def test_a_download_answers_only_the_session_it_was_offered_to(store, new_page):
    command = ("streamlit", "run", APP, "--server.address", "127.0.0.1", "--server.port", 0)
    with running_module(*command) as server:
        owner, other = new_page(), new_page()
        sign_in(owner, server, store, "tpm")
        sign_in(other, server, store, "stranger")
        owner.goto(server.url)
        for label, content in (("Ready", b"made at once"), ("Deferred", b"made on the click")):
            with owner.expect_download() as download:
                owner.get_by_role("button", name=label).click()
            assert download.value.path().read_bytes() == content
            statuses = [page.request.get(download.value.url).status for page in (other, owner)]
            assert statuses == [404, 200]
