from assistant.log.ageing import lapse_ongoing, prune
from assistant.log.event import Event, Gap
from assistant.log.store import UPTIME

DAY = 86_400
KEEP = 400 * DAY


def add_on(store, day, *records):
    store.remember(UPTIME, day * DAY)
    store.add(records, now=day * DAY)


def test_old_events_go_with_their_sentences_and_gaps(store):
    add_on(store, 1, Event(DAY, "old"), Gap(DAY, 2 * DAY))
    add_on(store, 10, Event(10 * DAY, "young"))
    add_on(store, 405)
    assert prune(store, 405 * DAY, KEEP) == 1
    assert list(store.records()) == [Event(10 * DAY, "young")]
    assert store.sentences() == ["young"]


def test_a_clock_far_in_the_future_erases_nothing(store):
    add_on(store, 1, Event(DAY, "a"))
    add_on(store, 399)
    assert prune(store, 40_000 * DAY, KEEP) == 0


def test_events_stamped_by_a_clock_far_in_the_past_are_kept_for_the_full_time(store):
    store.remember(UPTIME, 500 * DAY)
    store.add([Event(0, "a")], now=0)
    add_on(store, 899)
    assert prune(store, 899 * DAY, KEEP) == 0


def test_imported_history_counts_from_its_import_and_leaves_no_hidden_hole(store):
    add_on(store, 10, Event(10 * DAY, "recorded"))
    add_on(store, 20, Event(20 * DAY, "recorded"))
    add_on(store, 300, Event(2 * DAY, "imported"), Event(300 * DAY, "recorded"))
    add_on(store, 415)
    assert prune(store, 415 * DAY, KEEP) == 1
    assert store.gaps(0, KEEP) == [Gap(2 * DAY, 20 * DAY)]
    add_on(store, 699)
    assert prune(store, 699 * DAY, KEEP) == 1
    assert store.gaps(0, KEEP) == [Gap(2 * DAY, 300 * DAY)]
    add_on(store, 701)
    assert prune(store, 701 * DAY, KEEP) == 2
    assert list(store.records()) == []


def test_a_lapsed_event_gets_no_invented_end_but_can_still_be_given_its_own(store):
    store.add([Event(1, "a", ongoing=True, id="x"), Event(9, "b", ongoing=True)])
    assert lapse_ongoing(store, 5) == 1
    assert list(store.records()) == [Event(1, "a", id="x"), Event(9, "b", ongoing=True)]
    store.add([Event(1, "a", end=7, id="x")])
    assert store.between(["a"], 0, 9) == [Event(1, "a", end=7, id="x")]
