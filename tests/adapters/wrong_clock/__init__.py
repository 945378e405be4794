import os
from pathlib import Path

DAY = 24 * 3600


class WrongClock:
    """The clock of the processes that are started with `environment`."""

    def __init__(self, folder, seconds=0):
        self._file = folder / "clock-error"
        self.set(seconds)
        here = Path(__file__).parent
        self.environment = {
            "PYTHONPATH": os.pathsep.join(map(str, (here, here.parents[2]))),
            "CLOCK_ERROR_FILE": str(self._file),
        }

    def set(self, seconds):
        draft = self._file.with_suffix(".new")
        draft.write_text(str(seconds))
        draft.replace(self._file)
