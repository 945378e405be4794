"""The parts into which the bot divides to run on several machines."""

from enum import StrEnum


class Role(StrEnum):
    GATEWAY = "gateway"
    WORKER = "worker"
