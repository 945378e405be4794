import json

import pytest

from adapters.exports.chat import Choices, Origin
from adapters.exports.files import read_chat


@pytest.fixture
def load(tmp_path):
    """Reads a path, or text or JSON saved under a name that gives no hint of its format."""

    def load(content, **choices):
        path = tmp_path / "chat"
        if isinstance(content, dict):
            path.write_text(json.dumps(content, indent=1))
        elif isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            path = content
        load.notes, load.origin = [], Origin("untitled")
        notes = load.notes.append
        return list(read_chat(path, notes, choices=Choices(**choices), origin=load.origin))

    return load
