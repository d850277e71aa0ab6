"""Logging by the real daemon from a real broker. No model is installed, and logging must not need one."""

import signal
import subprocess
import threading
import time
from contextlib import ExitStack

import pytest

from assistant.log.store import Store
from assistant.mosquitto import Mosquitto
from assistant.paths import log_file
from tests.rig import CLOSED, OPENED, PILL_BOX, House, Peer, homerecall
from tests.soundcard import wait_until

BOX, EVENT = "zigbee2mqtt/pill_box", "homerecall/event"
OPEN, SHUT = {"contact": False}, {"contact": True}


def test_messages_become_sentences_and_bad_ones_are_skipped(house):
    house.configure(PILL_BOX)
    house.send(BOX, SHUT, retain=True)
    house.send(EVENT, {"text": "Mary left the house."}, retain=True)
    house.start()
    house.send(BOX, OPEN, "{broken", b"\xff\xd8", b"x" * 5_000_000, OPEN, SHUT)
    house.send(EVENT, {"text": 5}, {"text": "Mary came home."})
    assert house.texts() == [OPENED, CLOSED, "Mary came home."]
    assert {event.earliest for event in house.events()} == {None}
    assert house.gaps() == []
    assert "Skipped a message on homerecall/event: text: must be text" in house.output()
    assert "Cannot answer, but logging goes on" in house.output()
    assert house.stop() == 0


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_time_down_is_a_gap_and_what_the_broker_kept_is_logged_as_unsure(house, how):
    house.configure(PILL_BOX)
    house.send(BOX, SHUT, retain=True)
    house.start()
    house.stop(how)
    stopped = time.time()
    house.send(BOX, *[OPEN, SHUT] * 30, retain=True)  # more than the broker sends at once
    restarted = time.time()
    house.start()
    [gap] = house.gaps()
    assert gap.time < stopped < restarted < gap.end
    assert house.texts() == [OPENED, CLOSED] * 30
    assert {event.earliest for event in house.events()} == {gap.time}


def test_kills_in_mid_stream_lose_nothing_and_double_nothing(house):
    house.start()
    texts = [f"Event {number}." for number in range(900)]  # with neither time nor id
    with Peer(house.broker.port) as peer:

        def publish(some):
            for text in some:
                peer.send(EVENT, {"text": text})

        for start in range(0, 900, 300):
            sender = threading.Thread(target=publish, args=(texts[start : start + 300],))
            sender.start()
            time.sleep(0.03)
            house.stop(signal.SIGKILL)
            house.start()
            sender.join()
    assert house.texts() == texts


def test_it_waits_for_the_broker_and_subscribes_again_after_a_restart(house):
    house.broker.stop()
    house.start(until="READY=1\nSTATUS=Waiting for the broker")
    house.wait_for("WATCHDOG=1")
    house.broker.start()
    house.wait_for("STATUS=Logging")
    house.broker.stop()
    stopped = time.time()
    house.wait_for("STATUS=Waiting for the broker")
    house.broker.start()
    house.wait_for("STATUS=Logging")
    house.send(EVENT, {"text": "Mary came home."})
    assert house.texts() == ["Mary came home."]
    [gap] = house.gaps()
    assert gap.time < stopped < gap.end


def test_a_message_is_not_acknowledged_until_it_is_committed(house):
    house.start()
    with Store(log_file(house.data)) as store, store.transaction():
        house.send(EVENT, {"text": "Mary came home."})
        wait_until(lambda: "Cannot write to the log" in house.output(), "the daemon to try")
        house.stop(signal.SIGKILL)
    house.start()
    assert house.texts() == ["Mary came home."]


def test_messages_wait_out_a_long_import(house):
    house.start()
    with Store(log_file(house.data)) as store, store.transaction():
        house.send(EVENT, {"text": "Mary came home."}, qos=0)
        wait_until(lambda: "Cannot write to the log" in house.output(), "the daemon to try")
        house.reports.clear()
        house.wait_for("WATCHDOG=1")
    assert house.texts() == ["Mary came home."]


def test_a_broker_that_wants_a_password_is_given_it_and_the_output_is_not(tmp_path):
    subprocess.run(["mosquitto_passwd", "-c", "-b", tmp_path / "users", "home", "s3cret"], check=True)
    with Mosquitto(tmp_path, [f"password_file {tmp_path}/users"]) as broker, ExitStack() as stack:
        house = House(tmp_path, broker, stack)
        house.configure(mqtt='username = "home"\npassword = "s3cret?"')
        house.start(until="Waiting for the broker")
        wait_until(lambda: "Not authorized" in house.output(), "the refusal")
        assert house.stop() == 0
        house.configure(mqtt='username = "home"\npassword = "s3cret"')
        house.start()
        assert "s3cret" not in house.output()


def test_it_logs_even_if_the_broker_lets_it_publish_nothing(tmp_path):
    (tmp_path / "rules").write_text(f"topic read #\ntopic write {EVENT}\n")
    settings = ["allow_anonymous true", f"acl_file {tmp_path}/rules"]
    with Mosquitto(tmp_path, settings) as broker, ExitStack() as stack:
        house = House(tmp_path, broker, stack)
        house.start()
        house.send(EVENT, {"text": "Mary came home."})
        assert [(event.text, event.earliest) for event in house.events()] == [("Mary came home.", None)]


def test_without_a_model_it_says_so_and_is_not_online(house):
    with Peer(house.broker.port, "homerecall/status") as peer:
        house.start(until="STATUS=Logging; cannot answer")
        assert peer.next().payload == b"offline"
    asked = homerecall("ask", "Where is Mary?", *house.options)
    assert (asked.returncode, asked.stdout) == (1, "")
    assert "run `homerecall setup`" in asked.stderr


def test_the_folder_is_private_and_has_one_daemon(house):
    house.start()
    modes = {path.name: path.stat().st_mode & 0o777 for path in (house.data, *house.data.iterdir())}
    assert (modes.pop("data"), modes.pop("ask.sock"), set(modes.values())) == (0o700, 0o660, {0o600})
    second = homerecall("run", "--no-voice", "--no-download", *house.options)
    assert second.returncode == 1
    assert "another daemon" in second.stderr
