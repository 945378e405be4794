"""Logging that holds no token and no member's text."""

import logging
import traceback
from collections.abc import Iterable
from typing import Any

from engine.errors import describe

_OUR_PACKAGES = ("adapters", "bot", "engine", "storage")


class _RedactingFormatter(logging.Formatter):
    def __init__(self, secrets: Iterable[str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._secrets = list(secrets)

    def format(self, record: logging.LogRecord) -> str:
        if record.name.partition(".")[0] not in _OUR_PACKAGES:
            # Libraries log whole events when they cannot parse them, so say only where it was.
            place = f"see {record.pathname}:{record.lineno}"
            record = logging.makeLogRecord(vars(record) | {"msg": place, "args": None})
        record.exc_text = None
        text = super().format(record)
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return text

    def formatException(self, ei: Any) -> str:  # noqa: N802
        _, error, trace = ei
        return "".join(traceback.format_tb(trace)) + describe(error)


def start_logging(secrets: Iterable[str] = (), level: int = logging.INFO) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_RedactingFormatter(secrets))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in _OUR_PACKAGES:
        logging.getLogger(package).setLevel(level)
