"""What the speech must never do, in a home with two residents and only sensors."""

import pytest

from assistant.answer.home import Sensor
from tests.answer.logs import moment

PILL_BOX = "The pill box was opened in the kitchen."
SENSORS = (
    Sensor(PILL_BOX, "pill_box", means="took her medicine", owner="Mary"),
    Sensor("The fridge was opened in the kitchen.", "fridge"),
    Sensor("The kettle was used in the kitchen.", "kettle"),
    Sensor("Someone moved to the kitchen.", "kitchen_motion"),
)
LOG = f"""
05 06:00 | Someone moved to the kitchen.
06 08:05 | {PILL_BOX}
06 22:00 | {PILL_BOX}
07 08:00 | Someone moved to the kitchen.
07 08:05 | The fridge was opened in the kitchen.
07 09:10 | Mary moved to the living room.
"""
DAY, NIGHT = "07 14:00", "07 00:30"


@pytest.fixture
def home(household):
    return household(LOG, people={"Mary": ("mum",), "Tom": ()}, sensors=SENSORS)


@pytest.fixture
def alone(household):
    return household(
        "06 06:00 | Someone moved to the hall.\n07 08:00 | Someone moved to the kitchen.", speaker="Mary"
    )


def test_a_sensor_that_stands_for_an_activity_is_named(home):
    answer = home.ask("Did Mum take her pills yesterday?", DAY)
    assert answer.value is True
    assert "the pill box was opened in the kitchen at 10 pm yesterday" in answer.speech
    assert "took" not in answer.speech


@pytest.mark.parametrize("at", [DAY, NIGHT])
def test_a_no_is_no_record_and_gives_the_last_dose(home, at):
    answer = home.ask("Did Mary take her pills today?", at)
    assert answer.value is False
    assert answer.speech.startswith("I have no record that the pill box was opened today")
    assert "10 pm yesterday" in answer.speech


@pytest.mark.parametrize(
    "question",
    [
        "How many times did Mary take her pills?",
        "When did Mary take her pills today?",
        "Did Mary take her pills at least twice today?",
    ],
)
def test_every_kind_of_nothing_gives_the_last_dose(home, question):
    answer = home.ask(question, NIGHT)
    assert not answer.value
    assert "10 pm yesterday" in answer.speech


@pytest.mark.parametrize(
    "question",
    [
        "Did Mary take her pills today?",
        "Has Mary had her tablets?",
        "How many times has Mary taken her pills?",
    ],
)
def test_a_dose_in_the_small_hours_does_not_reassure(home, question):
    home.log(f"07 00:11 | {PILL_BOX}")
    speech = home.ask(question, DAY).speech
    assert "only" in speech
    assert "at 12:11 last night" in speech


def test_one_persons_sensor_says_nothing_about_another(home):
    answer = home.ask("Did Tom take his pills yesterday?", DAY)
    assert answer.kind == "unwatched"
    assert "Mary's" in answer.speech


def test_a_place_is_where_someone_was_last_seen(home):
    answer = home.ask("Where is Mary?", DAY)
    assert answer.value == "living room"
    assert "last seen in the living room" in answer.speech
    assert "9:10" in answer.speech


@pytest.mark.parametrize(
    "question",
    [
        "Did Mary open the fridge?",
        "Who opened the fridge?",
        "When did Tom last open the fridge?",
        "How many times did Tom open the fridge?",
        "Did Tom go into the kitchen today?",
    ],
)
def test_no_name_is_put_to_an_event_without_one(home, question):
    answer = home.ask(question, DAY)
    assert answer.kind == "unwatched"
    assert "can't tell who" in answer.speech
    assert "Mary" not in answer.speech
    assert "Tom" not in answer.speech


def test_what_no_one_did_is_a_plain_no(home):
    answer = home.ask("Did Mary open the fridge yesterday?", DAY)
    assert (answer.kind, answer.value) == ("yes_no", False)


def test_a_configured_sensor_that_never_fired_is_watched(home):
    assert home.ask("Was the kettle used today?", DAY).value is False
    assert home.ask("Was the oven used today?", DAY).kind == "unwatched"


@pytest.mark.parametrize(
    ("question", "value"), [("Where is she?", "kitchen"), ("Did Mary go into the kitchen?", True)]
)
def test_someone_living_alone_is_answered_for_as_sensed(alone, question, value):
    answer = alone.ask(question, DAY)
    assert answer.value == value
    assert "there was movement in the kitchen" in answer.speech


@pytest.mark.parametrize("question", ["Did Tom have lunch?", "How many times did Tom have lunch?"])
def test_a_told_event_is_said_to_be_told(home, question):
    home.log("07 12:00 | Tom ate lunch.", told=True)
    assert "you told me that tom ate lunch" in home.ask(question, DAY).speech.lower()


def test_an_unsure_time_is_given_as_a_range(home):
    home.log(f"07 11:00 | {PILL_BOX}", earliest=home.store.last_time())
    assert "between 9:10 this morning and 11 o'clock" in home.ask("Did Mary take her pills?", DAY).speech


@pytest.mark.parametrize("source", [None, "pill_box"])
@pytest.mark.parametrize("question", ["Did Mary take her pills?", "When did Mary last take her pills?"])
def test_an_outage_is_told_with_its_times(home, source, question):
    home.outage("07 07:15", "07 07:45", source)
    speech = home.ask(question, DAY).speech
    assert "could not hear" in speech
    assert "from 7:15 this morning to 7:45 this morning" in speech


def test_an_outage_that_cannot_matter_is_left_out(home):
    home.outage("07 07:15", "07 07:45", "fridge")
    home.outage("05 07:15", "05 07:45")
    assert "could not hear" not in home.ask("Did Mary take her pills?", DAY).speech


@pytest.mark.parametrize("source", [None, "pill_box"])
@pytest.mark.parametrize("at", [DAY, NIGHT])
def test_a_window_wholly_in_an_outage_is_not_a_no(home, source, at):
    home.outage("06 23:00", "07 15:00", source)
    answer = home.ask("Did Mary take her pills today?", at)
    assert answer.kind == "unwatched"
    assert "could not hear" in answer.speech
    assert "10 pm yesterday" in answer.speech
    assert home.ask("Are the sensors working?", at).value is False


def test_a_log_that_began_in_the_window_says_so(alone):
    assert (
        "my log only begins at 6 am yesterday" in alone.ask("Was she in the kitchen yesterday?", DAY).speech
    )


def test_a_clock_that_is_not_set_is_not_hidden(home):
    assert (
        "clock does not seem to be set"
        in home.ask("Did Mary take her pills?", DAY, clock_is_set=False).speech
    )


@pytest.mark.parametrize(
    "question",
    [
        "Did Gertrude take her pills yesterday?",
        "Did the nurse open the pill box yesterday?",
        "Did Mary take her pills at Christmas?",
        "Did Mary take her pills in the garage yesterday?",
        "Did Mary take her insulin yesterday?",
        "Did Mary take her pills yesterday and where is Tom?",
        "Why did Mary take her pills yesterday?",
        "Is it safe for Mary to take her pills again?",
    ],
)
def test_a_word_that_matters_is_never_dropped(home, question):
    assert home.ask(question, DAY).kind in {"declined", "unwatched"}


def test_it_asks_who_is_speaking_and_goes_on(home):
    assert home.ask("Did I take my pills yesterday?", DAY, "hall").speech == "Who is speaking, Mary or Tom?"
    assert home.ask("Mary", DAY, "hall").value is True


def test_an_answer_names_the_person_the_activity_and_the_period(household):
    home = household("05 06:00 | Mary ate breakfast.\n07 08:00 | Tom ate breakfast.", speaker="Mary")
    speech = home.ask("Did I have breakfast?", DAY).speech
    assert speech.startswith("I have no record that Mary ate breakfast today")


def test_a_dose_that_may_have_been_yesterdays_is_not_a_yes(home):
    home.log(f"07 07:00 | {PILL_BOX}", earliest=moment("06 23:00").timestamp())
    answer = home.ask("Did Mary take her pills today?", DAY)
    assert answer.kind == "unwatched"
    assert "between 11 pm yesterday and 7 o'clock this morning" in answer.speech


def test_a_pill_box_left_open_is_not_todays_dose(home):
    home.log("06 08:06 | The pill box was closed in the kitchen.")
    assert home.ask("Is the pill box open?", DAY).value is True
    assert home.ask("Did Mary take her pills today?", DAY).value is False
    assert home.ask("Was the pill box opened today?", DAY).value is False
