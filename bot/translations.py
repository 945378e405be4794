"""`make translations`: brings the catalogues in line with the source, and lists what is left to do.

With a language's code as its argument, it works on that catalogue alone, and starts it if need be.
"""

import sys
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.messages.catalog import Catalog
from babel.messages.pofile import write_po

from bot.app import COMMANDS
from engine import languages
from engine.i18n.checking import faults
from engine.i18n.extraction import extract

ROOT = Path(__file__).parents[1]
PACKAGES = ("adapters", "bot", "engine")
# Discord's limits, which are tighter than Telegram's.
_SUMMARY = "Describes /{} in menus. At most 100 characters."
_ARGUMENT = "Follows /{}. Translate only “or” and the words in capitals. At most 100 characters."


def template() -> Catalog:
    texts = extract(ROOT, PACKAGES)
    for spec in COMMANDS.values():
        for text, comment in ((spec.summary, _SUMMARY), (spec.argument, _ARGUMENT)):
            if text and (message := texts.get(text)):
                message.auto_comments.append(comment.format(spec.name))
    return texts


def update(language: str, texts: Catalog) -> Catalog:
    if language in languages.available():
        catalogue = languages.read_catalogue(language)
    else:
        header = f"# Unbraid in {Locale.parse(language).english_name}."
        catalogue = Catalog(language, header_comment=header, project="Unbraid", fuzzy=False)
    # Babel's guesses at similar texts are mostly wrong for texts this short.
    catalogue.update(texts, no_fuzzy_matching=True, update_creation_date=False)
    languages.CATALOGUES.mkdir(exist_ok=True)
    with (languages.CATALOGUES / f"{language}.po").open("wb") as file:
        write_po(file, catalogue, width=100, ignore_obsolete=True, include_lineno=False)
    return catalogue


def main(chosen: list[str]) -> str | None:
    """What is left to do, if anything."""
    for language in chosen:
        if language == languages.ENGLISH or not _is_known(language):
            return f"{language!r} is no language to translate into; give a code such as it or nl."
    texts = template()
    return (
        "\n".join(
            f"{language}: {fault}"
            for language in chosen or languages.available()[1:]
            for fault in faults(update(language, texts), texts)
        )
        or None
    )


def _is_known(language: str) -> bool:
    try:
        return Locale.parse(language).language == language
    except (UnknownLocaleError, ValueError):
        return False


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
