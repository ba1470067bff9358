"""The exceptions that queries raise."""


class Error(Exception):
    """A failed statement or call. `error_class` is Spark's where Spark has one; `position` is a byte offset."""

    def __init__(self, error_class: str, message: str, position: int | None = None) -> None:
        super().__init__(error_class, message, position)
        self.error_class = error_class
        self.message = message
        self.position = position

    def __str__(self) -> str:
        return f"[{self.error_class}] {self.message}"


class Cancelled(Error):
    """The query was cancelled."""


class TimedOut(Error):
    """The query worked for longer than the `timeout` setting."""


class OutOfMemory(Error):
    """The query needs more than the `memory_limit` setting, or than the system has."""


class Unsupported(Error):
    """The query or its data use a feature that Soliton lacks."""


_BY_STATUS: dict[int, type[Error]] = {3: Cancelled, 4: TimedOut, 5: OutOfMemory, 7: Unsupported}


def make_error(status: int, error_class: str, message: str, position: int) -> Error:
    """The exception for a soliton_status."""
    return _BY_STATUS.get(status, Error)(error_class, message, position if position >= 0 else None)
