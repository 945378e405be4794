import ast
import re

import pytest
from babel.messages.catalog import Catalog

from bot import translations
from engine import languages
from engine.i18n import _, ngettext, speaking, styled
from engine.i18n.checking import faults
from engine.i18n.extraction import MARKERS
from engine.views import Span, Style
from tests.pseudo_language import pseudo

# What makes a part of a post, or an answer to a command that went wrong.
SHOWING = {"Button", "OnlyInPrivate", "Span", "UserError", "usage"}
SHOWING |= {"bold", "button", "dotted", "heading", "italic", "line", "say"}
CHAT_CODE = ("bot/core/commands", "bot/core/views", "bot/features", "engine/patterns")


@pytest.fixture(scope="module")
def texts():
    return translations.template()


def test_every_catalogue_is_complete_and_current(texts):
    assert {"de", "es", "fr", "pl", "pt", "ru", "uk"} <= {*languages.available()}
    found = [
        f"{language}: {fault}"
        for language in languages.available()[1:]
        for fault in faults(languages.read_catalogue(language), texts)
    ]
    assert not found, "run `make translations`, and mend what it lists"


def test_the_english_keeps_its_own_rules(texts):
    english = Catalog("en")
    for message in filter(lambda each: each.id, texts):
        english.add(message.id, message.id, context=message.context)
    assert list(faults(english, texts)) == []


@pytest.mark.parametrize(
    ("english", "translated", "flags", "fault"),
    [
        ("Undo {name} in 6h", "Отмена {name} за 6h, undo", (), "must keep 'Undo'"),
        ("Undo {name} in 6h", "Undo {name} за 6 ч", (), "must keep '6h'"),
        ("Undo {name} in 6h", "", (), "missing"),
        ("Undo {name} in 6h", "Undo {name} за 6h", ["fuzzy"], "stale"),
        ("Undo {name} in 6h", "Undo {имя} за 6h", (), "its placeholders differ"),
        ("Undo {name} in 6h", "Undo {name.title} за 6h", (), "its placeholders differ"),
        ("Undo {name} in 6h", "Undo {name за 6h", (), "its placeholders differ"),
        ("Undo {name} in 6h", "Undo {name} за 6h" + "!" * 20, (), "over 30 characters"),
        ("An older text", "Старый текст", (), "stale"),
    ],
)
def test_a_faulty_translation_is_found(english, translated, flags, fault):
    source, catalogue = Catalog(), Catalog("ru")
    source.add("Undo {name} in 6h", auto_comments=['Keep "Undo". At most 30 characters.'])
    catalogue.add(english, translated, flags=flags)
    assert next(faults(catalogue, source)).startswith(fault)


def test_a_plural_needs_every_form_of_its_language():
    source, catalogue = Catalog(), Catalog("ru")
    source.add(("{count} day", "{count} days"))
    catalogue.add(("{count} day", "{count} days"), ("{count} день", "{count} дня"))
    assert list(faults(catalogue, source)) == ["needs 3 plural forms: '{count} day'"]


def test_a_new_language_is_one_file_and_an_update_keeps_its_translations(greek):
    assert "it: missing: 'Digest'" in translations.main(["it"])
    assert "no language" in translations.main(["../it"])
    path = languages.CATALOGUES / "it.po"
    entry = 'msgid "Digest"\nmsgstr "{}"'
    path.write_text(path.read_text().replace(entry.format(""), entry.format("Riepilogo")))
    languages.available.cache_clear()
    assert "it: missing: 'Digest'" not in translations.main(["it"])
    with speaking("it-IT"):
        assert (_("Digest"), _("Status")) == ("Riepilogo", "Status")


def test_a_members_words_are_never_read_as_a_template(greek):
    words = "{command} {0.__class__} %s"
    with speaking(greek):
        assert _("Usage: {command}", command=words) == pseudo("Usage: ") + words
        spans = styled("Usage: {command}", command=Span(words, Style.CODE))
        assert spans == [Span(pseudo("Usage: ")), Span(words, Style.CODE)]
        assert ngettext("{count} person", "{count} people", 1200) == pseudo("1.200 people")


def calls_in(*folders):
    for path in (path for name in folders for path in (translations.ROOT / name).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Call):
                name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
                yield f"{path.name}:{node.lineno}", name, node.args


def literal_words(node):
    """Those that an expression spells out itself, outside any call."""
    if isinstance(node, ast.Constant):
        return re.findall("[A-Za-z]{2,}", node.value) if isinstance(node.value, str) else []
    if isinstance(node, ast.Call | ast.Subscript | ast.Compare):
        return []
    return [word for child in ast.iter_child_nodes(node) for word in literal_words(child)]


def test_no_literal_text_goes_straight_into_a_post():
    """This reaches the rare answers that the walk through the pseudo-language does not."""
    found = [
        (place, words)
        for place, name, given in calls_in(*CHAT_CODE)
        if name in SHOWING
        # A button's other arguments are commands.
        for argument in (given[:1] if name.lower() == "button" else given)
        if (words := literal_words(argument)) not in ([], ["Unbraid"])
    ]
    assert found == []
    assert [place for place, name, _given in calls_in(*CHAT_CODE) if name == "counted"] == []


def test_no_text_is_put_together_before_it_is_translated():
    found = [
        place
        for place, name, given in calls_in(*translations.PACKAGES)
        if name in MARKERS
        and any(isinstance(each, ast.JoinedStr | ast.BinOp) for each in given[: MARKERS[name]])
    ]
    assert found == []
