"""Life in a generated house: residents act on their needs, and the log records it."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

from assistant.answer.home import Home
from assistant.learn.concepts import OPPOSITES
from assistant.learn.household import Habit, Household, Resident
from assistant.learn.lexicon import Lexicon
from assistant.log import sentence
from assistant.log.event import Event

HOUR = 3600
# The hours in which each need grows from met to pressing.
_NEEDS = {
    "hunger": 3.5, "thirst": 4, "sleep": 40, "hygiene": 9, "bladder": 3, "company": 7, "fun": 2.5,
    "health": 9, "chore": 7, "work": 8, "errand": 14, "posture": 4,
}  # fmt: skip


@dataclass
class _Life:
    resident: Resident
    free_at: float
    bedtime: float
    room: str | None = None
    met: dict[str, float] = field(default_factory=dict)
    """When each need, and each activity, was last seen to."""


class _Simulation:
    def __init__(self, house: Household, start: datetime, rng: Random) -> None:
        self.house, self.rng = house, rng
        self.events: list[Event] = []
        self.start = start.timestamp()
        self.lives = [
            _Life(r, self.start + rng.randrange(HOUR), rng.uniform(21.5, 23.5)) for r in house.residents
        ]
        self.names_origin = rng.random() < 0.5
        self.item_rooms = {h.concept: rng.choice(list(house.rooms)) for h in house.of_kind("item")}
        self.thing_free_at: dict[str, float] = {}

    def step(self, life: _Life) -> None:
        hour = self._hour(life.free_at)
        night = hour >= life.bedtime or hour < 5
        habit = self._at_night(life) if night else self._most_pressing(life, hour)
        minutes = habit.concept.entry.get("minutes", 0) if habit else 0
        seconds = round(60 * minutes * self.rng.uniform(0.6, 1.5))
        if night and (habit is None or habit.concept.key == "sleep"):
            until_morning = (life.bedtime + self.rng.uniform(7.5, 9) - hour) % 24
            broken = until_morning > 5 and self.rng.random() < 0.3
            seconds = round(HOUR * (self.rng.uniform(2, 4) if broken else min(until_morning, 9)))
        if habit is None:
            life.free_at += seconds or HOUR // 2
        elif "out" in habit.concept.entry.get("rooms", ()) or habit.concept.kind == "place":
            self._go_out(life, habit, seconds or self.rng.randint(HOUR // 2, 3 * HOUR))
        else:
            self._act(life, habit, seconds)
        life.free_at += self.rng.randint(20, 400 if night else 1200)

    def _hour(self, time: float) -> float:
        local = datetime.fromtimestamp(time, self.house.zone)
        return local.hour + local.minute / 60

    def _at_night(self, life: _Life) -> Habit | None:
        key = "toilet" if life.free_at - life.met.get("bladder", 0) > 2 * HOUR else "sleep"
        life.met["bladder"] = life.free_at
        return next((habit for habit in self.house.habits if habit.concept.key == key), None)

    def _most_pressing(self, life: _Life, hour: float) -> Habit | None:
        def urge(habit: Habit) -> float:
            need = habit.concept.entry.get("need", "errand")
            waited = (life.free_at - life.met.get(need, self.start - 5 * HOUR)) / HOUR / _NEEDS[need]
            if "hours" not in habit.concept.entry:
                return min(waited, 3) * self.rng.random()
            first, last = habit.concept.entry["hours"]
            rested = life.free_at - life.met.get(habit.concept.key, 0) > 10 * HOUR
            due = rested and (hour - first) % 24 <= (last - first) % 24
            return due * min(waited + 0.5, 3) * self.rng.uniform(0.3, 1.5)

        options = self.house.of_kind("activity") + self.house.of_kind("place")
        return max((habit for habit in options if habit.concept.key != "sleep"), key=urge, default=None)

    def _act(self, life: _Life, habit: Habit, seconds: int) -> None:
        company = [life]
        if habit.concept.entry.get("together") and self.rng.random() < 0.6:
            company += [o for o in self.lives if o is not life and o.free_at - life.free_at < 900][:2]
        start = max(member.free_at for member in company)
        for member in company:
            member.free_at = start
            self._walk(member, habit.room or member.room or next(iter(self.house.rooms)))
        start = max(member.free_at for member in company)
        self._log(habit.text(life.resident, tuple(m.resident.name for m in company[1:])), start, seconds)
        self._set_off_sensors(life, start, 0.4)
        for member in company:
            self._finish(member, habit, start + seconds)

    def _go_out(self, life: _Life, habit: Habit, seconds: int) -> None:
        self._use_door(life)
        self._log(sentence.acted(life.resident.name, "left the house"), life.free_at + 30)
        self._log(habit.text(life.resident), life.free_at + 600, seconds)
        self._finish(life, habit, life.free_at + seconds + 1200)
        self._use_door(life)
        self._log(sentence.acted(life.resident.name, "came home"), life.free_at + 30)
        life.free_at += 60
        life.room = None

    def _use_door(self, life: _Life) -> None:
        for habit in self.house.habits:
            if habit.concept.key == "open:front_door":
                self._work(life, habit, life.free_at)

    def _finish(self, life: _Life, habit: Habit, end: float) -> None:
        life.free_at = life.met[habit.concept.key] = life.met[habit.concept.entry.get("need", "errand")] = end

    def _walk(self, life: _Life, room: str) -> None:
        if room == life.room:
            return
        lying_here = [h for h in self.house.of_kind("item")[::2] if self.item_rooms[h.concept] == life.room]
        carried = self.rng.choice(lying_here) if lying_here and self.rng.random() < 0.4 else None
        if carried:
            self._log(replace(carried, room=life.room).text(life.resident), life.free_at)
        origin = life.room if self.names_origin else None
        self._log(sentence.moved(life.resident.name, room, origin), life.free_at + 10)
        if carried:
            leaving = self.house.habits[self.house.habits.index(carried) + 1]
            self._log(replace(leaving, room=room).text(life.resident), life.free_at + 20)
            self.item_rooms[carried.concept] = room
        life.room = room
        life.free_at += 30

    def _set_off_sensors(self, life: _Life, time: float, chance: float) -> None:
        for habit in self.house.of_kind("thing"):
            starts = habit.concept.deed not in OPPOSITES.values() and habit.concept.key != "open:front_door"
            if starts and habit.room in {life.room, None} and self.rng.random() < chance:
                self._work(life, habit, time + self.rng.randint(1, 15))

    def _work(self, life: _Life, habit: Habit, time: float) -> None:
        deed, _, name = habit.concept.key.partition(":")
        if time <= self.thing_free_at.get(name, 0):
            return
        seconds = self.rng.choice((8, 20, 45, 300, 2400)) if deed in {*OPPOSITES, "use"} else 0
        self.thing_free_at[name] = time + seconds
        self._log(habit.text(life.resident), time, seconds if deed == "use" else 0)
        for ending in self.house.habits:
            if ending.concept.key == f"{OPPOSITES.get(deed)}:{name}":
                self._log(ending.text(life.resident), time + seconds)

    def _log(self, text: str, time: float, seconds: int = 0) -> None:
        self.events.append(Event(time, text, time + seconds if seconds else None))


def simulate(house: Household, start: datetime, rng: Random, *, count: int) -> list[Event]:
    """Live in a house from `start`, and give its first `count` events in order."""
    simulation = _Simulation(house, start, rng)
    # Those who lag behind may still add earlier events, so run on a little.
    while len(simulation.events) < count + 100:
        simulation.step(min(simulation.lives, key=lambda life: life.free_at))
    return sorted(simulation.events, key=lambda event: event.time)[:count]


def demo_household(end: datetime, days: int = 7) -> tuple[Home, list[Event]]:
    """Give the days up to `end` in the home of two made-up people, Mary and Tom."""
    zone = end.tzinfo if isinstance(end.tzinfo, ZoneInfo) else ZoneInfo("UTC")
    known = Lexicon("all").concepts
    house = Household(
        [Resident("Mary", woman=True, aliases=("grandma", "mum")), Resident("Tom", woman=False)], zone
    )
    house.rooms = {
        known[f"at:{key}"].names[0]: known[f"at:{key}"]
        for key in ("bedroom", "kitchen", "living_room", "bathroom")
    }
    rooms = {
        "bedroom": ["sleep"],
        "kitchen": ["breakfast", "lunch", "dinner", "medicine", "tea"],
        "bathroom": ["toilet", "shower"],
        "living room": ["tv", "read"],
    }
    house.habits = [Habit(known[key], known[key].logs[0], room) for room in rooms for key in rooms[room]]
    house.habits += [
        Habit(known["at:park"], "be at the park"),
        Habit(known["item:glasses"], "pick up the glasses"),
        Habit(known["item:glasses"], "put down the glasses"),
        *(Habit(known[f"{deed}:fridge"], deed, "kitchen", "fridge") for deed in ("open", "close")),
        *(Habit(known[f"{deed}:front_door"], deed, "hall", "front door") for deed in ("open", "close")),
    ]
    start = (end.astimezone(zone) - timedelta(days=days)).replace(hour=7, minute=0, second=0, microsecond=0)
    now = end.timestamp()
    events = [
        event for event in simulate(house, start, Random(7), count=400 * (days + 1)) if event.time <= now
    ]
    return house.home, [replace(e, end=None, ongoing=True) if (e.end or 0) > now else e for e in events]
