import threading
from types import SimpleNamespace

import pytest

from assistant.voice import loop
from assistant.voice.listener import Utterance
from assistant.voice.loop import FAILED, NOT_HEARD, NOTHING_TO_REPEAT, Conversation
from assistant.voice.settings import VoiceSettings

LITERAL = SimpleNamespace(name="literal", transcribe=str)  # The "samples" are the words.


def conversation(reply=str.upper, **options):
    return Conversation(VoiceSettings(), LITERAL, reply, **options)


def test_the_reply_gets_the_question_without_the_wake_word():
    assert (
        conversation().respond(Utterance("Okay Nabu, is Tom in?", True, has_wake_word=True)) == "IS TOM IN?"
    )


@pytest.mark.parametrize(("addressed", "words"), [(True, NOT_HEARD), (False, "")])
def test_hearing_nothing_is_admitted_only_when_called(addressed, words):
    assert conversation(follow_up=str.upper).respond(Utterance("", addressed)) == words


def test_talk_without_the_wake_word_goes_only_to_the_follow_up():
    assert conversation().respond(Utterance("pass the salt", False)) == ""
    assert conversation(follow_up=str.title).respond(Utterance("and tom", False)) == "And Tom"


def test_an_answer_is_repeated_only_while_it_is_fresh():
    now = [0]
    talk, again = conversation(clock=lambda: now[0]), Utterance("Say that again.", False)
    assert talk.respond(again) == NOTHING_TO_REPEAT
    talk.respond(Utterance("is tom in", True))
    now[0] = 100
    assert talk.respond(again) == "IS TOM IN"
    now[0] = 200
    assert talk.respond(again) == NOTHING_TO_REPEAT


def test_repeating_after_a_missed_question_does_not_give_the_answer_before():
    talk = conversation()
    talk.respond(Utterance("is tom in", True))
    talk.respond(Utterance("", True))
    assert talk.respond(Utterance("pardon", True)) == NOT_HEARD


def test_a_failing_reply_is_logged_and_admitted(caplog):
    assert conversation(lambda _: 1 / 0).respond(Utterance("is tom in", True)) == FAILED
    assert "ZeroDivisionError" in caplog.text


def test_a_hung_reply_times_out(monkeypatch):
    monkeypatch.setattr(loop, "THINK_SECONDS", 0.1)
    release = threading.Event()
    assert conversation(lambda _: release.wait()).respond(Utterance("is tom in", True)) == FAILED
    release.set()
