"""A number for each of millions of message ids, in little memory."""

from array import array
from bisect import bisect_left


class IdMap:
    """Ids that are rising numbers, as most platforms' are, take 16 bytes each; others about 150."""

    def __init__(self) -> None:
        self._rising, self._values = array("q"), array("q")
        self._others: dict[str, int] = {}

    def add(self, message_id: str, value: int) -> int | None:
        """An id that is there already keeps its value, which is returned."""
        number = _number(message_id)
        if number is not None and (not self._rising or number > self._rising[-1]):
            self._rising.append(number)
            self._values.append(value)
            return None
        if (known := self.get(message_id)) is None:
            self._others[message_id] = value
        return known

    def get(self, message_id: str) -> int | None:
        number = _number(message_id)
        if number is not None and self._rising and number <= self._rising[-1]:
            place = bisect_left(self._rising, number)
            if self._rising[place] == number:
                return self._values[place]
        return self._others.get(message_id)


def _number(text: str) -> int | None:
    # "007" is not the same id as "7".
    if len(text) < 20 and text.isdigit() and text.isascii() and text[0] != "0":
        return number if (number := int(text)) < 1 << 63 else None
    return None
