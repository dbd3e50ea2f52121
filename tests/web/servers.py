"""Running the server for a test: without a socket, or on a free loopback port."""

import threading
import time
from contextlib import contextmanager

from fastapi.testclient import TestClient

from tests.survey.cards import OTSU
from thermovolt.survey.plan import SurveyPlan
from thermovolt.web.app import create_app
from thermovolt.web.server import address_of, listen, server_for

HOT, HOTTER, SOUND = 1, 2, 3
"""The ids of the images in the `folder` fixture."""
MARKUP = "<img src=x onerror=alert(1)> & 变电站"


def app_for(folder=None, **options):
    return create_app(folder, SurveyPlan(OTSU), **options)


def client_for(folder=None, **options):
    return TestClient(app_for(folder, **options), base_url="http://localhost")


@contextmanager
def running(app, port=0):
    """Gives the server's address."""
    with listen("127.0.0.1", port) as listener:
        server = server_for(app)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield address_of("127.0.0.1", listener)
        finally:
            server.should_exit = True
            thread.join()


def eventually(condition, patience_s=60):
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result
