from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from adapters.clock import CheckedClock

START = datetime(2026, 3, 3, 17, tzinfo=UTC)
FAR = timedelta(days=100)


class Machine:
    def __init__(self):
        self.seconds, self.error, self.slept = 0, timedelta(), timedelta()
        self.clock = CheckedClock(lambda: self.now + self.error, lambda: self.seconds)

    @property
    def now(self):
        return START + self.slept + timedelta(seconds=self.seconds)

    def hear(self, source="telegram", error=timedelta()):
        self.clock.read_header(source, format_datetime(self.now + error, usegmt=True))


@pytest.fixture
def machine():
    return Machine()


@pytest.mark.parametrize("error", [FAR, -FAR, timedelta(minutes=6), timedelta(minutes=-6)])
def test_a_jump_of_the_machines_clock_is_not_followed(machine, error):
    machine.hear()
    machine.seconds, machine.error = 500, error
    assert machine.clock() == machine.clock.at_latest() == machine.now
    assert machine.clock.errors() == {"telegram": error.total_seconds()}


def test_until_a_platform_answers_it_counts_on_from_the_last_known_time(machine):
    machine.slept = FAR
    machine.clock.reset(START)
    machine.seconds = 100
    assert machine.clock() == START + timedelta(seconds=100)
    assert machine.clock.at_latest() == machine.now
    machine.hear()
    assert machine.clock() == machine.now


def test_a_server_that_shares_the_machines_jump_is_not_followed_but_a_long_sleep_is(machine):
    machine.hear("matrix")
    for machine.error in (FAR, FAR, timedelta(), FAR):
        machine.seconds += 15
        machine.hear("matrix", machine.error)
        assert machine.clock() == machine.now
    machine.error, machine.slept = timedelta(), FAR
    machine.seconds += 30
    machine.hear("matrix")
    assert machine.clock() == machine.now


def test_a_server_far_ahead_is_believed_only_if_its_messages_agree(machine):
    for machine.seconds in (0, 100, 10_000):
        machine.hear(error=FAR)
        assert machine.clock() == machine.now
    machine.clock.witness("telegram", machine.now + FAR, live=True)
    assert machine.clock() == machine.now + FAR


def test_where_platforms_differ_the_earliest_counts(machine):
    machine.error = FAR
    machine.hear("matrix", FAR)
    machine.hear("telegram")
    for machine.seconds in (30, 60):
        machine.hear("matrix", FAR)
    assert machine.clock() == machine.now


def test_an_old_event_never_turns_the_clock_back(machine):
    old = START - timedelta(hours=5)
    machine.clock.witness("telegram", old, live=False)
    assert (machine.clock.at_latest(), machine.clock.errors()) == (START, {})
    machine.clock.witness("telegram", START, live=True)
    machine.clock.witness("telegram", old, live=True)
    assert machine.clock() == START


def test_one_event_from_the_future_moves_nothing(machine):
    machine.hear()
    for machine.seconds in (1, 100):
        machine.clock.witness("telegram", machine.now + FAR, live=True)
        assert machine.clock() == machine.now


@pytest.mark.parametrize("date", [None, "", "yesterday", "Tue, 03 Mar 99999999999 17:00:00 GMT"])
def test_an_unreadable_date_is_no_check(machine, date):
    machine.clock.read_header("telegram", date)
    assert not machine.clock.errors()
