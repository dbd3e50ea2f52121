"""Publishing the queued messages to an MQTT broker, each until the broker has acknowledged it."""

import ssl
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import MQTT_ERR_SUCCESS, Client
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from thermovolt.records.errors import InputError
from thermovolt.store.store import Store
from thermovolt.watch.delivery import ANSWER_WITHIN_S

_PORTS = {"mqtt": 1883, "mqtts": 8883}
_AT_LEAST_ONCE = 1
_KEEP_ALIVE_S = 30
_AT_ONCE = 20
_LONGEST_PREFIX = 1000


class Broker:
    """One connection, for one thread at a time. The store is the only queue: a lost connection forgets the rest."""

    def __init__(self, address: str, password: str | None = None, authority: Path | None = None) -> None:
        """`authority` holds the certificates to trust in place of the system's."""
        try:
            parts = urlsplit(address)
            self._host, self._port = (parts.hostname or "").encode("idna").decode(), parts.port or _PORTS[parts.scheme]
            self._prefix = unquote(parts.path).strip("/") or "thermovolt"
            is_topic = self._prefix.isprintable() and len(self._prefix) <= _LONGEST_PREFIX
            is_valid = (
                self._host and parts.scheme in _PORTS and is_topic and set("+#?").isdisjoint(self._prefix + address)
            )
        except (ValueError, KeyError):
            is_valid = False
        if not is_valid:
            raise InputError("a broker's address must be like mqtts://user@host:8883/topic, with no + or #")
        if parts.password is not None:
            raise InputError("give the broker's password as THERMOVOLT_MQTT_PASSWORD, and not in its address")
        if password and not parts.username:
            raise InputError("a broker's password needs a user name, as in mqtts://user@host")
        if authority and parts.scheme != "mqtts":
            raise InputError("--mqtt-ca is for an address that starts with mqtts://")
        self._user, self._password = unquote(parts.username or "") or None, password
        try:
            self._tls = ssl.create_default_context(cafile=authority) if parts.scheme == "mqtts" else None
        except OSError as error:
            raise InputError(f"cannot read {authority} as PEM certificates: {error.strerror}") from None
        self._client: Client | None = None

    def deliver_waiting(self, store: Store, warn: Callable[[str], None]) -> None:
        try:
            client = self._client = self._client or self._connect()
            self._listen(client, 0)
            while messages := store.outbox.first(_AT_ONCE):
                self._publish(client, [(each.topic, each.json, each.is_retained) for each in messages])
                store.outbox.drop([message.id for message in messages])
        except OSError:
            self._hang_up()
            raise

    def close(self) -> None:
        """Say that the watch has stopped, as the broker would after a crash."""
        if client := self._client:
            client.publish(f"{self._prefix}/status", "offline", retain=True)
            self._hang_up()

    def _hang_up(self) -> None:
        client, self._client = self._client, None
        if client:
            client.disconnect()

    def _connect(self) -> Client:
        client = Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
        client.connect_timeout = ANSWER_WITHIN_S
        client.username_pw_set(self._user, self._password)
        client.will_set(f"{self._prefix}/status", "offline", _AT_LEAST_ONCE, retain=True)
        if self._tls:
            client.tls_set_context(self._tls)
        answers: list[ReasonCode] = []
        client.on_connect = lambda client, data, flags, reason, properties: answers.append(reason)
        try:
            client.connect(self._host, self._port, _KEEP_ALIVE_S)
        except OSError as error:
            raise OSError(f"cannot reach the MQTT broker ({error.strerror or error})") from None
        try:
            self._wait(client, lambda: bool(answers))
        finally:
            if answers and answers[0].is_failure:
                raise OSError(f"the MQTT broker refused the connection ({answers[0]})") from None
        self._publish(client, [("status", "online", True)])
        return client

    def _publish(self, client: Client, messages: list[tuple[str, str, bool]]) -> None:
        sent = [client.publish(f"{self._prefix}/{topic}", text, _AT_LEAST_ONCE, kept) for topic, text, kept in messages]
        if any(each.rc != MQTT_ERR_SUCCESS for each in sent):
            raise OSError("the connection to the MQTT broker was lost")
        self._wait(client, lambda: all(each.is_published() for each in sent))

    def _wait(self, client: Client, is_done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + ANSWER_WITHIN_S
        while not is_done():
            if time.monotonic() > deadline:
                raise OSError("the MQTT broker does not answer")
            self._listen(client, 1)

    def _listen(self, client: Client, at_most_s: float) -> None:
        """This also keeps an idle connection alive."""
        if client.loop(at_most_s) != MQTT_ERR_SUCCESS:
            raise OSError("the connection to the MQTT broker was lost")
