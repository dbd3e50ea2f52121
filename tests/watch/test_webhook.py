import json
import queue
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.command import run_command
from thermovolt.watch import delivery
from thermovolt.watch.webhook import Webhook


class Receiver(BaseHTTPRequestHandler):
    """Answers with the server's `statuses` in turn, then with 204. None hangs up."""

    def do_POST(self):
        event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = self.server.statuses.pop(0) if self.server.statuses else 204
        if status == 204:
            self.server.taken.put((event, self.headers["Authorization"]))
        if status:
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    def do_GET(self):
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.statuses, server.taken = [], queue.Queue()
        server.hook = Webhook(f"http://127.0.0.1:{server.server_port}/secret", "key")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def site(site):
    """With two events to come."""
    site.save(b"")
    site.save(b"")
    return site


@pytest.mark.parametrize("status", [503, 401, 302, None])
def test_events_wait_for_the_receiver_across_a_restart(site, receiver, status):
    receiver.statuses = [204, status]
    with pytest.raises(OSError, match="webhook") as failure:
        site.run(webhook=receiver.hook)
    assert "secret" not in str(failure.value)
    site.run(webhook=receiver.hook)
    assert len(site.events()) == 2
    assert list(receiver.taken.queue) == [(event, "Bearer key") for event in site.events()]


def test_a_running_watch_retries_in_order_and_warns_once(site, receiver, monkeypatch):
    monkeypatch.setattr(delivery, "FIRST_RETRY_S", 0.01)
    receiver.statuses, warnings = [500, None, 429], []
    with site.watching(webhook=receiver.hook) as watcher, delivery.delivering(receiver.hook, site.out, warnings.append):
        watcher.look(0)
        watcher.look(1)
        assert [receiver.taken.get(timeout=60)[0] for _ in range(2)] == site.events()
    assert warnings == ["the webhook answered with status 500; trying again until it works"]


def test_an_event_that_is_refused_for_good_holds_up_no_other(site, receiver):
    receiver.statuses, warnings = [422], []
    site.run(webhook=receiver.hook, warn=warnings.append)
    assert [event["file"] for event, _ in receiver.taken.queue] == ["2.npy"]
    assert "status 422" in warnings[0]


@pytest.mark.parametrize("url", ["127.0.0.1/hook", "ftp://127.0.0.1", "http://", "http://127.0.0.1:x", "http://[::1"])
def test_a_wrong_address_is_refused_at_the_start(site, url):
    run = run_command("watch", site.folder, "--out", site.out, "--webhook", url, "--once")
    assert (run.exit_code, "webhook's address" in run.output, site.out.exists()) == (2, True, False)
