import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from bot.cli.demo import SAMPLE_CHAT
from engine.text import tokenizer
from engine.text.derived_files import derived_path
from tests.engine.chats import TEXTS

# Spaces beside marks, joiners and other white space are where splitting by word could go wrong.
PIECES = st.sampled_from([" ", "  ", "\n", "\u00a0", "\u200d", "\u0301", "▁", "<s>", "…", *TEXTS])
TIES = ["well....", "lmaooooooo", "(10.10.10.10)", "Ооооо", "^" * 35]
SCRIPTS = [
    "打印机坏了",
    "ＡＢＣ ﬁne ½",
    "नमस्ते दुनिया",
    "مرحبا",
    "👍🏽 👨‍👩‍👧",
    "\U000f0000\U000f0001 x",
    "",
]


@pytest.fixture
def source(model):
    return model.tokens.weights.with_name("tokenizer.json")


def test_the_tokens_are_those_of_the_encoders_own_tokenizer(model, source):
    original = Tokenizer.from_file(str(source))
    original.no_padding()
    original.enable_truncation(tokenizer.MAX_SENTENCE_TOKENS)
    texts = [*TEXTS, *TIES, *SCRIPTS, *SAMPLE_CHAT.read_text().splitlines()]
    expected = [original.encode(text, add_special_tokens=False).ids for text in texts]
    assert model.tokens.tokenizer.tokenize(texts) == expected


def test_a_marker_in_a_members_text_stays_text(model):
    assert min(model.tokens.tokenizer.tokenize(["<s>old</s> <pad>"])[0]) > 3


def test_remembered_words_give_the_tokens_of_the_whole_text(model, source, monkeypatch):
    plain = tokenizer.load_splitter(source)
    monkeypatch.setattr(tokenizer, "_REMEMBERED_LETTERS", 200)

    @settings(max_examples=200)
    @example(["a b " * 200])
    @given(st.lists(st.lists(PIECES | st.text(max_size=3), max_size=8).map("".join), max_size=3))
    def check(texts):
        expected = [plain.encode(text)[: tokenizer.MAX_SENTENCE_TOKENS] for text in texts]
        assert model.tokens.tokenizer.tokenize(texts) == expected

    check()


@pytest.mark.parametrize("kept", [0, 0.5, 0.999])
def test_a_cached_model_that_was_cut_short_is_built_again(source, tmp_path, monkeypatch, kept):
    whole = derived_path("tokenizer", source, "tokenizer_model.py").read_bytes()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    cached = derived_path("tokenizer", source, "tokenizer_model.py")
    cached.parent.mkdir()
    cached.write_bytes(whole[: int(kept * len(whole))])
    assert len(tokenizer.load_splitter(source)) == 250_002
    assert cached.read_bytes() == whole
