"""The review server, from the outside. Each request goes to a server that the test has started."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from tests.audit.reviewed import NEWS, audit, fill, write_conll

from finpuds import api
from finpuds.audit.decisions import earlier_decisions
from finpuds.audit.decisions.ledger import to_json
from finpuds.errors import FinpudsError


@pytest.fixture
def folder(tmp_path):
    audit(tmp_path / "audit", write_conll(tmp_path / "news.conll", NEWS))
    return tmp_path / "audit"


@pytest.fixture
def entries(folder):
    """A decision on each of the five issues, as the page sends it."""
    table = fill(folder / "issues.csv", dict.fromkeys(range(5), "accept"), copy=folder.with_name("all.csv"))
    return to_json(earlier_decisions(folder, [table]))["decisions"]


@pytest.fixture
def url(folder):
    with api.review(folder, browser=False) as server:
        yield server.url


def ask(url, path="/", body=None, query=None, **headers):
    address = urlsplit(url)
    assert address.hostname == "127.0.0.1"
    connection = HTTPConnection(address.netloc)
    target = f"{path}?{address.query if query is None else query}"
    content = None if body is None else json.dumps(body)
    connection.request(
        "GET" if body is None else "POST", target, content, {"Content-Type": "application/json"} | headers
    )
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def test_it_listens_on_the_loopback_address_only(url):
    own = [c.laddr for c in psutil.Process().net_connections() if c.laddr.port == urlsplit(url).port]
    assert {address.ip for address in own} == {"127.0.0.1"}


@pytest.mark.parametrize(
    "change",
    [
        {"query": ""},
        {"query": "token=%C3%A6"},
        {"Host": "other.invalid"},
        {"Origin": "http://other.invalid"},
        {"Origin": "null"},
    ],
)
def test_a_request_without_the_token_or_from_another_site_gets_and_changes_nothing(
    url, folder, entries, change
):
    for path, body in (("/", None), ("/decisions", {"decisions": entries}), ("/corrected", {})):
        status, text = ask(url, path, body, **change)
        assert status in (400, 403)
        assert "Ravns" not in text
    assert not (folder / "decisions.json").exists()
    assert "Ravns" in ask(url)[1]


def test_saves_at_the_same_time_through_two_servers_are_all_kept(url, folder, entries):
    with api.review(folder, browser=False) as other, ThreadPoolExecutor(5) as pool:
        urls = [url, other.url] * 3
        answers = pool.map(
            lambda own, entry: ask(own, "/decisions", {"decisions": [entry]})[0], urls, entries
        )
        assert set(answers) == {200}
    assert len(earlier_decisions(folder).decisions) == 5


@pytest.mark.parametrize("labels", ["LOC", [[0, 99, "LOC"]]])
def test_a_malformed_decision_is_refused_and_spoils_nothing(url, folder, entries, labels):
    ask(url, "/decisions", {"decisions": entries[:1]})
    before = (folder / "decisions.json").read_bytes()
    assert ask(url, "/decisions", {"decisions": [entries[1] | {"labels": labels}]})[0] == 409
    assert (folder / "decisions.json").read_bytes() == before


def test_a_page_that_stayed_open_through_a_new_audit_still_saves(url, folder, entries):
    audit(folder, longer := write_conll(folder.with_name("longer.conll"), ["Ny linje .", *NEWS]))
    ask(url, "/decisions", {"decisions": entries})
    assert "with 5 corrections" in ask(url, "/corrected", {})[1]
    assert (folder / "corrected" / longer.name).read_text("utf-8").count("Ravnsø B-LOC") == 2


def test_a_reviewers_file_is_read_under_its_proper_name_and_pointed_out_under_another(url, folder):
    table = fill(folder / "issues.csv", {0: "accept"}, copy=folder / "bo.csv")
    assert "rename it to issues-bo.csv" in ask(url)[1]
    table.rename(folder / "issues-bo.csv")
    assert "rename it" not in ask(url)[1]
    assert "with 1 corrections" in ask(url, "/corrected", {})[1]


def test_a_corrected_file_that_was_edited_is_not_replaced(url, folder):
    ask(url, "/corrected", {})
    (corrected := folder / "corrected" / "news.conll").write_text("mine")
    assert ask(url, "/corrected", {})[0] == 409
    assert corrected.read_text() == "mine"


def test_a_folder_that_is_no_audit_and_a_port_in_use_are_named(url, folder):
    with pytest.raises(FinpudsError, match="no finished audit"):
        api.review(folder.parent, browser=False)
    with pytest.raises(FinpudsError, match="in use"):
        api.review(folder, port=urlsplit(url).port, browser=False)


def test_the_command_prints_its_address_and_stops_quietly(start, folder):
    with start("review", folder, "--no-browser") as process:
        try:
            assert ask(process.stdout.readline().split()[-1])[0] == 200
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stdout.read()
    assert process.returncode == 0
