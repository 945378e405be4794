"""Pages of a long view. A button's action is the command that shows its page."""

import re
from dataclasses import dataclass

from engine.errors import UserError
from engine.i18n import _, pgettext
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
            raise UserError(
                _(
                    "There is no page {page}; the last one is {last}.",
                    page=self.number,
                    last=self.last,
                )
            )

    @property
    def last(self) -> int:
        return max(1, -(-self.items // self.size))

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    @property
    def label(self) -> str:
        """Empty if there is only one."""
        return _("page {page} of {last}", page=self.number, last=self.last) * (self.last > 1)

    def buttons(self, command: str) -> tuple[Button, ...]:
        targets = (
            # Translators: a button that turns pages. At most 12 characters.
            (pgettext("page", "First"), 1, self.number > 2),
            # Translators: a button that turns pages. At most 12 characters.
            (pgettext("page", "Previous"), self.number - 1, self.number > 1),
            # Translators: a button that turns pages. At most 12 characters.
            (pgettext("page", "Next"), self.number + 1, self.last > self.number),
            # Translators: a button that turns pages. At most 12 characters.
            (pgettext("page", "Last"), self.last, self.last > self.number + 1),
        )
        return tuple(
            button(label, f"{command} page {number}") for label, number, shown in targets if shown
        )
