from datetime import UTC, datetime, timedelta


def moment(value):
    """A datetime or an ISO date as GitHub keeps it: UTC, in whole seconds."""
    if value is None:
        return None
    if isinstance(value, str):
        value = datetime.fromisoformat(value)
    if value.tzinfo is None:
        value = value.replace(tzinfo=UTC)
    return value.astimezone(UTC).replace(microsecond=0)


def stamp(value):
    return value and value.isoformat().replace("+00:00", "Z")


class Clock:
    """Real time, nudged so that a test which changes something just after a client read it need not sleep."""

    def __init__(self):
        self.was_read = False
        self._floor = datetime.min.replace(tzinfo=UTC)

    def now(self, at=None):
        return moment(at) if at else max(moment(datetime.now(UTC)), self._floor)

    def after(self, previous, at=None):
        if at is None and self.was_read and previous == self.now():
            self._floor = previous + timedelta(seconds=1)
            self.was_read = False
        return self.now(at)
