"""Against a real mosquitto, which each test starts on the loopback address."""

import getpass
import json
import os
import queue
import shutil
import socket
import subprocess
import time
from contextlib import closing, contextmanager, suppress

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tests.command import run_command
from thermovolt.watch import delivery
from thermovolt.watch.mqtt import Broker

PASSWORD = "pä ss:word"


class Mosquitto:
    """It demands TLS and a password, and keeps its subscribers' sessions through a restart."""

    def __init__(self, folder, program):
        self.certificate, key, users = folder / "certificate.pem", folder / "key.pem", folder / "users"
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
        names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", self.certificate]
        subprocess.run(["openssl", *request.split(), *names], check=True, capture_output=True)
        subprocess.run(["mosquitto_passwd", "-c", "-b", users, "robot", PASSWORD], check=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        (folder / "conf").write_text(
            f"user {getpass.getuser()}\npersistence true\npersistence_location {folder}/\npassword_file {users}\n"
            f"listener {self.port} 127.0.0.1\ncertfile {self.certificate}\nkeyfile {key}\nlog_dest none\n"
        )
        self.address, self._command = (
            f"mqtts://robot@127.0.0.1:{self.port}/north/yard",
            [program, "-c", folder / "conf"],
        )

    def start(self):
        self._process = subprocess.Popen(self._command)
        while self._process.poll() is None:
            with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.01)
        pytest.fail("mosquitto did not start")

    def stop(self):
        self._process.terminate()
        self._process.wait()

    def broker(self, password=PASSWORD):
        return closing(Broker(self.address, password, self.certificate))

    @contextmanager
    def subscriber(self, topic="north/yard/events"):
        """Gives a function that waits for the next message."""
        heard = queue.Queue()
        client = Client(CallbackAPIVersion.VERSION2, client_id="scada", clean_session=False)
        client.username_pw_set("robot", PASSWORD)
        client.tls_set(str(self.certificate))
        client.reconnect_delay_set(0.05, 0.05)
        subscribed = queue.Queue()
        client.on_subscribe = lambda *_: subscribed.put(True)
        client.on_message = lambda client, data, message: heard.put(message)
        client.connect("127.0.0.1", self.port)
        client.subscribe(topic, qos=1)
        client.loop_start()
        try:
            subscribed.get(timeout=60)
            yield lambda: heard.get(timeout=60)
        finally:
            client.disconnect()
            client.loop_stop()


@pytest.fixture
def mosquitto(tmp_path_factory):
    program = shutil.which("mosquitto", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if not (program and shutil.which("openssl")):
        pytest.skip("mosquitto and openssl are not both installed")
    server = Mosquitto(tmp_path_factory.mktemp("mosquitto"), program)
    server.start()
    yield server
    server.stop()


def test_the_command_publishes_events_and_says_when_it_stops(site, mosquitto, monkeypatch):
    site.save(b"")
    monkeypatch.setenv("THERMOVOLT_MQTT_PASSWORD", PASSWORD)
    with mosquitto.subscriber("north/yard/#") as hear:
        options = "--mqtt", mosquitto.address, "--mqtt-ca", mosquitto.certificate, "--segmenter", "otsu", "--settle", 0
        assert run_command("watch", site.folder, "--out", site.out, "--once", "--workers", 1, *options).exit_code == 0
        online, event, offline = hear(), hear(), hear()
    assert [(each.topic, each.payload) for each in (online, offline)] == [
        ("north/yard/status", b"online"),
        ("north/yard/status", b"offline"),
    ]
    assert (event.topic, event.qos, [json.loads(event.payload)]) == ("north/yard/events", 1, site.events())


def test_no_event_is_lost_to_a_restart_of_the_broker(site, mosquitto, monkeypatch):
    monkeypatch.setattr(delivery, "FIRST_RETRY_S", 0.01)
    warnings = queue.Queue()
    with (
        mosquitto.subscriber() as hear,
        mosquitto.broker() as broker,
        site.watching(broker=broker) as watcher,
        delivery.delivering(broker, site.out, warnings.put),
    ):

        def arrive(now):
            site.save(b"")
            watcher.look(now)
            watcher.look(now + 1)

        arrive(0)
        heard = [hear().payload]
        mosquitto.stop()
        arrive(2)
        arrive(4)
        assert "MQTT broker" in warnings.get(timeout=60)
        mosquitto.start()
        while len(set(heard)) < 3:
            heard.append(hear().payload)
    assert list(map(json.loads, dict.fromkeys(heard))) == site.events()


def test_events_wait_in_the_store_for_the_right_password_and_certificate(site, mosquitto):
    site.save(b"")
    with mosquitto.subscriber() as hear:
        with mosquitto.broker("guess") as broker, pytest.raises(OSError, match=r"refused .*Not authorized"):
            site.run(broker=broker)
        with pytest.raises(OSError, match="certificate verify failed"):
            site.run(broker=Broker(mosquitto.address, PASSWORD))
        with mosquitto.broker() as broker:
            site.run(broker=broker)
        assert [json.loads(hear().payload)] == site.events()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["127.0.0.1"], "must be like"),
        (["mqtt://127.0.0.1:x"], "must be like"),
        (["mqtt://127.0.0.1/a/#"], "must be like"),
        (["mqtt://robot:secret@127.0.0.1"], "not in its address"),
        (["mqtt://127.0.0.1", "--mqtt-password", "secret"], "needs a user name"),
        (["mqtt://127.0.0.1", "--mqtt-ca", "absent.pem"], "mqtts://"),
        (["mqtts://127.0.0.1", "--mqtt-ca", "absent.pem"], "cannot read absent.pem"),
    ],
)
def test_wrong_options_are_refused_at_the_start(site, options, cause):
    run = run_command("watch", site.folder, "--out", site.out, "--once", "--mqtt", *options)
    assert (run.exit_code, cause in run.output, "secret" in run.output, site.out.exists()) == (2, True, False, False)
