"""Whole sentences with named placeholders, looked up in the current language's catalogue.

Only the catalogue's text is read as a template. The values are put in as they are, so they may
hold members' words.
"""

from collections.abc import Mapping, Sequence
from string import Formatter

from engine.i18n.formats import number
from engine.languages import current, translations
from engine.views import Span

Value = str | int | Span | Sequence[Span]


def N_(text: str) -> str:  # noqa: N802
    """Marks a constant for the catalogues. Pass it to `_` where it is shown."""
    return text


def _(text: str, /, **values: object) -> str:
    return _translated(text).format(**values)


def pgettext(context: str, text: str, /, **values: object) -> str:
    """For a short text that means different things in different places."""
    return translations(current()).pgettext(context, text).format(**values)


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> str:
    """The form that suits `count`, which also fills `{count}`."""
    form = translations(current()).ngettext(singular, plural, count)
    return form.format(count=number(count), **values)


def styled(text: str, /, **values: Value) -> list[Span]:
    """Like `_`, where values have a style or a link."""
    return _filled(_translated(text), values)


def nstyled(singular: str, plural: str, count: int, /, **values: Value) -> list[Span]:
    form = translations(current()).ngettext(singular, plural, count)
    return _filled(form, {"count": number(count), **values})


def _translated(text: str) -> str:
    # In gettext, the empty text stands for the catalogue's header.
    return text and translations(current()).gettext(text)


def _filled(template: str, values: Mapping[str, Value]) -> list[Span]:
    parts: list[str | Span] = []
    for words, name, _format, _conversion in Formatter().parse(template):
        value = values[name] if name else ""
        if isinstance(value, int):
            value = str(value)
        given: Sequence[str | Span] = [value] if isinstance(value, str | Span) else value
        for part in (words, *given):
            if isinstance(part, str) and parts and isinstance(parts[-1], str):
                parts[-1] += part
            elif part:
                parts.append(part)
    return [Span(part) if isinstance(part, str) else part for part in parts]
