"""Decides, for all workers together, when the next call may start and when the provider is down."""

import threading
import time

OUTAGE_SECONDS = 20.0  # of nothing but faults
RATE_LIMIT_SECONDS = 180.0  # the same for a provider that has answered and now says to wait
LONGEST_PAUSE = 120.0  # that a rate limit may ask for
LONGEST_DOWNTIME = 45.0  # that is sat out when a failing server says when it will be back


class Stopped(Exception):
    """No more calls are made. The text says why, and what to do."""


class Throttle:
    def __init__(self, requests_per_minute: int | None) -> None:
        self._gap = 60 / requests_per_minute if requests_per_minute else 0
        self._changed = threading.Condition()
        self._next_start = 0.0
        self._in_flight = 0
        self._answered = False
        self._last_reply = 0.0
        self._failing_since: float | None = None
        self._faults = 0  # since the last reply
        self._outage: str | None = None  # final only once no call is in flight, since one reply disproves it
        self._closed = False

    def start(self, not_before: float = 0) -> float:
        """Wait for a turn, and return the time. `replied` or `failed` must follow."""
        with self._changed:
            while True:
                if self._closed:
                    raise Stopped("The run was interrupted.")
                if self._outage and not self._in_flight:
                    raise Stopped(self._outage)
                now = time.monotonic()
                wait = max(self._next_start, not_before) - now
                if wait <= 0 and not self._outage:
                    self._next_start = now + self._gap
                    self._in_flight += 1
                    return now
                self._changed.wait(None if self._outage else wait)

    def replied(self) -> None:
        with self._changed:
            self._in_flight -= 1
            self._answered, self._last_reply = True, time.monotonic()
            self._failing_since, self._faults, self._outage = None, 0, None
            self._changed.notify_all()

    def declined(self, why: str | None) -> None:
        """The provider is up, and turned this call down. With a reason, it would turn down any other too."""
        with self._changed:
            self._in_flight -= 1
            if why and not self._answered:
                self._outage = why
            self._changed.notify_all()

    def failed(self, started: float, why: str, pause: float, rate_limited: bool) -> None:
        """A passing fault. Every worker keeps to the pause, since a rate limit is on the whole account."""
        with self._changed:
            now = time.monotonic()
            self._in_flight -= 1
            self._faults += 1
            self._failing_since = self._failing_since or max(started, self._last_reply)
            patience = RATE_LIMIT_SECONDS if rate_limited and self._answered else OUTAGE_SECONDS
            lasting = now - self._failing_since >= patience and (self._faults >= 3 or not self._answered)
            foretold = pause > (LONGEST_PAUSE if rate_limited else LONGEST_DOWNTIME - (now - self._failing_since))
            if lasting or (pause and foretold):
                self._outage = why
            self._next_start = max(self._next_start, now + min(pause, LONGEST_PAUSE))
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
