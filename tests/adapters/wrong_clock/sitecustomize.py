"""Sets a Python process's clock off by the seconds in a file, which a test may change."""

import datetime
import os
import time
from pathlib import Path

_FILE = Path(os.environ["CLOCK_ERROR_FILE"])
_true_time, _datetime = time.time, datetime.datetime


def _wrong_time():
    return _true_time() + float(_FILE.read_text())


class _WrongDatetime(_datetime):
    fromtimestamp = _datetime.fromtimestamp

    @classmethod
    def now(cls, tz=None):
        return _datetime.fromtimestamp(_wrong_time(), tz)


# Only where the bot reads the time, since compiled libraries need the real class.
import adapters.clock  # noqa: E402

time.time = _wrong_time
adapters.clock.datetime = _WrongDatetime
