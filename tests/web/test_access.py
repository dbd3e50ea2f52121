"""No test here opens a socket: an address is only a text from which the rules are made."""

import pytest

from tests.web.servers import client_for
from thermovolt.records.errors import InputError
from thermovolt.web.access import Access

TOKEN = "sixteen-or-more-letters"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture(scope="module")
def local():
    return client_for()


@pytest.fixture
def shared(folder):
    return client_for(folder, access=Access.on("0.0.0.0", TOKEN, ["thermo.example"]))


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8664", 200),
        ("LOCALHOST", 200),
        ("127.0.0.1:8664", 200),
        ("[::1]:8664", 200),
        ("other.example", 403),
        ("localhost.other.example", 403),
        ("127.0.0.1.other.example", 403),
        ("other.example@localhost", 403),
        ("192.0.2.7", 403),
        ("", 403),
    ],
)
def test_only_its_own_names_are_answered(local, host, status):
    assert local.get("/health", headers={"Host": host}).status_code == status


@pytest.mark.parametrize("origin", ["http://other.example", "http://localhost:3000", "null"])
def test_another_site_cannot_change_the_survey(client, origin):
    assert client.post("/review/drops", headers={"Origin": origin}).status_code == 403
    assert client.post("/review/drops", headers={"Origin": "http://localhost"}).json() == 1


@pytest.mark.parametrize("address", ["127.0.0.1", "::1", "localhost"])
def test_loopback_needs_no_token(address):
    assert Access.on(address).token is None


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "", "192.0.2.7", "thermo.example"])
def test_any_other_address_gets_a_token_of_its_own(address):
    first, second = Access.on(address), Access.on(address)
    assert len(first.token) >= 32
    assert first.accepts(first.token)
    assert not any(map(first.accepts, [second.token, "", None]))


def test_a_proxy_in_front_of_loopback_needs_a_token_too():
    assert not Access.on("127.0.0.1", other_names=["thermo.example"]).accepts(None)


@pytest.mark.parametrize("token", ["", "short", "sixteen letters or more"])
def test_a_weak_token_is_refused(token):
    with pytest.raises(InputError, match="16 or more"):
        Access.on("0.0.0.0", token)


def test_everything_needs_the_token(shared):
    for path in ["/", "/docs", "/openapi.json", "/health", "/metrics", "/static/logo.svg", "/review/survey"]:
        assert shared.get(path).status_code == 401
        assert shared.get(path, headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert shared.get(path, headers=BEARER).status_code == 200
    statuses = [
        shared.get("/health", headers=BEARER | {"Host": host}).status_code
        for host in ("thermo.example", "192.0.2.7:8664", "other.example")
    ]
    assert statuses == [200, 200, 403]


def test_a_browser_trades_the_token_for_a_cookie(shared):
    assert shared.get("/?token=wrong").status_code == 401
    page = shared.get(f"/?token={TOKEN}")
    assert str(page.url) == "http://localhost/"
    assert "HttpOnly" in page.history[0].headers["set-cookie"]
    assert shared.get("/review/survey").status_code == 200


@pytest.mark.parametrize(
    "path",
    [
        "/survey.db",
        "/static/%2e%2e/app.py",
        "/review/documents/survey.db",
        "/review/documents/..%2fprivate.txt",
        "/review/images/1/pictures/..%2f..%2fprivate.txt",
        f"/review/images/{2**70}",
    ],
)
def test_no_other_file_is_served(client, folder, path):
    (folder.parent / "private.txt").write_text("private")
    assert client.get(path).status_code in (404, 422)


def test_a_document_that_links_out_of_the_survey_is_not_served(client, folder):
    (folder.parent / "private.txt").write_text("private")
    try:
        (folder / "report.pdf").symlink_to(folder.parent / "private.txt")
    except OSError:
        pytest.skip("this account may not make links")
    assert client.get("/review/documents/report.pdf").status_code == 404


@pytest.mark.parametrize("page", ["/", "/docs"])
def test_pages_may_load_nothing_from_elsewhere(local, page):
    policy = local.get(page).headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
