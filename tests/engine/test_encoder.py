from hypothesis import example, given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from engine.text import tokenizer
from tests.engine.chats import TEXTS

# Spaces beside marks, joiners and other white space are where splitting by word could go wrong.
PIECES = st.sampled_from([" ", "  ", "\n", "\u00a0", "\u200d", "\u0301", "▁", "<s>", "…", *TEXTS])


def test_remembered_words_give_the_tokenizers_own_tokens(model, monkeypatch):
    plain = Tokenizer.from_file(str(model.tokens.weights.with_name("tokenizer.json")))
    plain.no_padding()
    plain.enable_truncation(tokenizer.MAX_SENTENCE_TOKENS)
    monkeypatch.setattr(tokenizer, "_REMEMBERED_LETTERS", 200)

    @settings(max_examples=200)
    @example(["a b " * 200])
    @given(st.lists(st.lists(PIECES | st.text(max_size=3), max_size=8).map("".join), max_size=3))
    def check(texts):
        expected = [plain.encode(text, add_special_tokens=False).ids for text in texts]
        assert model.tokens.tokenizer.tokenize(texts) == expected

    check()
