import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from adapters.exports.id_map import IdMap
from engine.errors import UserError

OPENING = '{"name": "Makers", "messages": [{"id": 1, "date_unixtime": "1772380685", "text": '
PAGE = '<div class="page_wrap"><div class="page_body"><div class="message default" id="message1">'


@pytest.mark.parametrize(
    "content",
    [
        "Dear all,\nthe meeting is on Monday.",
        "a,b\n1,2",
        '{"name": "a package"}',
        '{\n "name": "a package"\n}',
        '{"messages": [{"role": "user", "content": "hi"}]}',
        "[1, 2]",
        "<html><body>hello</body></html>",
        b"\x89PNG\r\n\x1a\n\x00",
        b"PK\x03\x04",
    ],
)
def test_another_kind_of_file_hears_what_is_supported(load, content):
    with pytest.raises(UserError, match=r"Telegram.*Discord.*Element.*ConcertChat.*CSV.*IRC"):
        load(content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (OPENING + "[" * 1_000_000, "nested more than 100"),
        (OPENING + '"' + "a" * 17_000_000, "one entry is over"),
        (OPENING + '"' + "\\" * 17_000_000, "one entry is over"),
        (OPENING + "[" + "[]," * 50_000, "damaged or cut short"),
        (PAGE + "<div>" * 30_000, "one message is over"),
    ],
    ids=["deep", "long", "escapes", "cut short", "deep page"],
)
def test_limits(load, content, cause):
    with pytest.raises(UserError, match=cause):
        load(content)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text('"\\[{x1F\U0001f600', max_size=300), min_size=1, max_size=5))
def test_text_is_never_taken_for_structure_wherever_a_chunk_ends(load, monkeypatch, texts):
    monkeypatch.setattr("adapters.exports.json_stream._CHUNK", 7)
    monkeypatch.setattr("adapters.exports.json_stream.MAX_DEPTH", 3)
    entries = [{"id": n, "date_unixtime": 1772380685, "text": t} for n, t in enumerate(texts)]
    assert [message.text for message in load(json.dumps({"messages": entries}))] == texts


@given(
    st.lists(st.sampled_from(["0", "7", "07", "8", "12", "-3", "$a", "٧", "9" * 19]), unique=True)
)
def test_the_id_map_acts_like_a_dictionary(ids):
    compact = IdMap()
    for place, name in enumerate(ids):
        assert compact.get(name) is None
        assert (compact.add(name, place), compact.add(name, -1)) == (None, place)
    assert [compact.get(name) for name in ids] == list(range(len(ids)))
