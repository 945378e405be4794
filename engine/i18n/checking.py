"""What is wrong with a catalogue, when held against the texts in the source."""

import re
from collections.abc import Iterator
from string import Formatter

from babel.messages.catalog import Catalog, Message

from engine.languages import forms_of

# A comment for translators can state these two rules.
_LIMIT = re.compile(r"[Aa]t most (\d+) characters")
_KEPT = re.compile(r'[Kk]eep ((?:"[^"]+"(?:, | and )?)+)')
# What members type as it stands: settings, periods, filters and the command line.
_TYPED = re.compile(r"\b(?:[a-z]+_[a-z]+|\d+[mhdw]|unbraid [a-z]+)\b|\b(?:from|since|until):(?=\S)")


def faults(catalogue: Catalog, template: Catalog) -> Iterator[str]:
    for message in catalogue:
        if message.id and template.get(message.id, message.context) is None:
            yield f"stale: {forms_of(message.id)[0]!r}"
    for original in template:
        if original.id:
            found = _faults_of(catalogue.get(original.id, original.context), original, catalogue)
            yield from (f"{fault}: {forms_of(original.id)[0]!r}" for fault in dict.fromkeys(found))


def _faults_of(message: Message | None, original: Message, catalogue: Catalog) -> Iterator[str]:
    if message is None or not all(forms := forms_of(message.string or "")):
        yield "missing"
        return
    if message.fuzzy or forms_of(message.id) != forms_of(original.id):
        yield "stale, since its English has changed"
    if original.pluralizable and len(forms) != catalogue.num_plurals:
        yield f"needs {catalogue.num_plurals} plural forms"
    english, comment = forms_of(original.id)[-1], " ".join(original.auto_comments)
    named = re.findall('"([^"]+)"', " ".join(_KEPT.findall(comment)))
    kept = [*_TYPED.findall(re.sub(r"\{\w+\}", "", english)), *(w for w in named if w in english)]
    for form in forms:
        if _placeholders(form) != _placeholders(english):
            yield "its placeholders differ"
        yield from (f"must keep {word!r}" for word in kept if word not in form)
        yield from (f"over {n} characters" for n in _LIMIT.findall(comment) if len(form) > int(n))


def _placeholders(text: str) -> set[tuple[str | None, ...]] | None:
    """None if its braces do not pair."""
    try:
        return {part[1:] for part in Formatter().parse(text) if part[1] is not None}
    except ValueError:
        return None
