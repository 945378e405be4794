"""The XML of ConcertChat logs, as the LTfLL project's report on chat feedback defines it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO
from xml.parsers import expat

from adapters.exports.chat import BadLine, Numbered, Reading
from adapters.exports.times import read_times
from engine.errors import UserError
from engine.messages import Kind, Message

MAX_BYTES = 100_000_000
MAX_DEPTH = 100
_NOTICES = ("joins the room", "leaves the room")
_NO_REFERENCE = ("", "0", "-1")


@dataclass
class _Utterance:
    line: int
    nickname: str
    attributes: dict[str, str]
    text: list[str] = field(default_factory=list)


def recognises(head: bytes) -> bool:
    return re.search(rb"<(?:!DOCTYPE\s+)?Dialog[\s>\[]", head, re.IGNORECASE) is not None


def read(reading: Reading, file: BinaryIO) -> Iterator[Numbered]:
    reading.origin.format = "ConcertChat XML"
    document = file.read(MAX_BYTES + 1)
    if len(document) > MAX_BYTES:
        raise UserError(f"{reading.path}: over {MAX_BYTES:,} bytes; give one chat to a file")
    reading.advance(len(document))
    utterances = _Parser(reading).parse(document)
    # Forums in this format can lack times, which then stay where they were.
    written, cells = "00:00", []
    for each in utterances:
        written = each.attributes.get("time", "").strip() or written
        cells.append((each.line, written))
    times = read_times(reading, cells)
    for number, (each, time) in enumerate(zip(utterances, times, strict=True), 1):
        text, name = "".join(each.text).strip(), each.nickname
        reference = each.attributes.get("ref", "").strip()
        message = Message(
            id=each.attributes.get("genid", "").strip() or str(number),
            time=time,
            author=name,
            name=name,
            text=f"{name} {text}" if text in _NOTICES else text,
            reply_to=None if reference in _NO_REFERENCE else reference,
            kind=Kind.SYSTEM if text in _NOTICES else Kind.MESSAGE,
        )
        yield each.line, message


class _Parser:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._open: list[str] = []
        self._nickname = ""
        self._utterances: list[_Utterance] = []
        self._expat = expat.ParserCreate()
        self._expat.buffer_text = True
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = lambda _: self._open.pop()
        self._expat.CharacterDataHandler = self._text
        self._expat.EntityDeclHandler = self._entity

    def parse(self, document: bytes) -> list[_Utterance]:
        try:
            self._expat.Parse(document, True)
        except (expat.ExpatError, LookupError, ValueError) as error:
            cause = str(error).partition(": line")[0]
            raise self._fault(f"the XML is damaged ({cause}); mend it there") from None
        return self._utterances

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._open.append(name.lower())
        if len(self._open) > MAX_DEPTH:
            raise self._fault(f"nested more than {MAX_DEPTH} deep; close the open elements")
        if self._open[-1] == "turn":
            self._nickname = attributes.get("nickname", "").strip()
        elif self._open[-1] == "utterance":
            line = self._expat.CurrentLineNumber
            self._utterances.append(_Utterance(line, self._nickname, attributes))

    def _text(self, text: str) -> None:
        if "utterance" in self._open:
            self._utterances[-1].text.append(text)

    def _entity(self, *_: object) -> None:
        raise self._fault("declares an XML entity, which is never expanded; remove the DOCTYPE")

    def _fault(self, cause: str) -> BadLine:
        return BadLine(self._reading.path, self._expat.CurrentLineNumber, cause)
