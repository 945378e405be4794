"""Pages of a long view. A button's action is the command that shows its page."""

import re
from dataclasses import dataclass

from engine.errors import UserError
from engine.views import Button

_PAGE = re.compile(r"(?:^|\s)page\s+([0-9]{1,9})$", re.I)


def split_page(argument: str) -> tuple[str, int]:
    """The argument without its closing `page N`, and N."""
    found = _PAGE.search(argument)
    return (argument[: found.start()].strip(), int(found[1])) if found else (argument, 1)


def button(label: str, command: str) -> Button:
    return Button(label, action=command, command=command)


@dataclass(frozen=True, slots=True)
class Page:
    number: int
    size: int
    items: int

    def __post_init__(self) -> None:
        if not 1 <= self.number <= self.last:
            raise UserError(f"There is no page {self.number}; the last one is {self.last}.")

    @property
    def last(self) -> int:
        return max(1, -(-self.items // self.size))

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    @property
    def label(self) -> str:
        return f" · page {self.number} of {self.last}" if self.last > 1 else ""

    def buttons(self, command: str) -> tuple[Button, ...]:
        targets = {"Previous": self.number - 1, "Next": self.number + 1}
        if self.number > 2:
            targets = {"First": 1, **targets}
        if self.last > self.number + 1:
            targets["Last"] = self.last
        return tuple(
            button(label, f"{command} page {number}")
            for label, number in targets.items()
            if 1 <= number <= self.last
        )
