import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file

from engine.acts.act import Act
from engine.acts.tagger import ActTagger
from engine.errors import UserError
from engine.training.act_corpora import Utterance, read_molweni, read_mrda

EXAMPLES = {
    Act.QUESTION: [
        "which port?",
        "hi all, how do i reset my password",
        "does the bot support matrix",
        "Thanks! But is there a way to undo it",
        "как поменять порт у сервера",
        "wie kann ich mein Passwort ändern",
        "dónde está el archivo de configuración",
        "这个怎么安装",
    ],
    Act.STATEMENT: [
        "I know how to do it",
        "Good morning. The printer is out of paper.",
        "https://example.org/page?id=1",
        "the pattern is `colou?r`",
        "> which port?\nthe server listens on 8080",
        "как раз вчера обновил сервер",
    ],
    Act.REQUEST: ["please send me the slides", "попробуй перезапустить"],
    Act.AGREEMENT: ["I agree", "ага"],
    Act.DISAGREEMENT: ["no that's wrong", "nein"],
    Act.THANKS: ["thanks a lot!", "большое спасибо", "谢谢"],
    Act.GREETING: ["hello everyone!", "Good morning Mira", "Всем привет"],
    Act.APOLOGY: ["sorry about that"],
    Act.OTHER: ["", "👍"],
}


@pytest.fixture(scope="module")
def tagger(model):
    return ActTagger(model.tokens)


@pytest.mark.parametrize("act", EXAMPLES)
def test_tags_plain_examples(tagger, act):
    texts = EXAMPLES[act]
    assert dict(zip(texts, tagger.tag(texts), strict=True)) == dict.fromkeys(texts, act)


@given(st.lists(st.text(), max_size=5))
def test_a_tag_does_not_depend_on_the_batch(tagger, texts):
    assert tagger.tag(texts) == [tagger.tag([text])[0] for text in texts]


def test_a_question_at_the_end_of_a_huge_text_is_found(tagger):
    assert tagger.tag(["hi " * 20_000 + ". why is that"]) == [Act.QUESTION]


def test_only_a_reply_to_a_question_is_an_answer():
    assert Act.STATEMENT.after(Act.QUESTION) is Act.ANSWER
    assert Act.STATEMENT.after(Act.STATEMENT) is Act.STATEMENT
    assert Act.THANKS.after(Act.QUESTION) is Act.THANKS


def test_reads_both_corpora(tmp_path):
    mrda, molweni = tmp_path / "mrda", tmp_path / "molweni"
    mrda.write_text("a|is it on?|Q|qy|rt\nb|which|D|%|%\nb|yeah.|S|s|aa\n")
    units = [{"text": "is n't it on", "speaker": "a"}, {"text": "it is", "speaker": "b"}]
    links = [{"x": 0, "y": 1, "type": "QAP"}]
    molweni.write_text(json.dumps([{"edus": units, "relations": links}]))
    assert [each.act for each in read_mrda(mrda)] == [Act.QUESTION, Act.AGREEMENT]
    assert read_molweni(molweni) == [("isn't it on", Act.QUESTION, None), ("it is", Act.ANSWER, 0)]
    with pytest.raises(UserError, match="not a Molweni file"):
        read_molweni(mrda)


def test_serving_reads_what_training_learnt(model, tmp_path):
    pytest.importorskip("torch", reason="needs torch, which `make test-all` installs")
    from engine.training.acts import train_acts

    taught = {"green apples": Act.REQUEST, "heavy trains": Act.QUESTION, "cold": Act.DISAGREEMENT}
    lessons = [Utterance(text, act) for text, act in taught.items()] * 10
    weights = train_acts(model.tokens, lessons, [], epochs=60, seed=0, report=lambda _: None)
    save_file(weights._asdict(), tmp_path / "acts")
    assert ActTagger(model.tokens, tmp_path / "acts").tag([*taught]) == [*taught.values()]
