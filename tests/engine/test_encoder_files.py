import errno
import hashlib
import os

import pytest

from engine.errors import UserError
from engine.text import encoder_files
from engine.text.encoder_files import locate
from engine.text.settings import ENCODER_REVISION, ENCODER_SHA256

NAME = "tokenizer.json"


@pytest.fixture(autouse=True)
def small_encoder(tmp_path, monkeypatch):
    monkeypatch.setitem(ENCODER_SHA256, NAME, hashlib.sha256(b"right").hexdigest())
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    (tmp_path / NAME).write_text("right")


def test_a_folder_is_hashed_once_and_again_when_it_changes(tmp_path, monkeypatch):
    path = locate(str(tmp_path), NAME)
    encoder_files._has_hash.cache_clear()
    with monkeypatch.context() as patch:
        patch.delattr(hashlib, "file_digest")
        assert locate(str(tmp_path), NAME) == path
    path.write_text("wrong")
    os.utime(path, (1, 1))
    with pytest.raises(UserError, match=f"damaged.*{ENCODER_REVISION}"):
        locate(str(tmp_path), NAME)


@pytest.mark.parametrize("revision", [ENCODER_REVISION, "1" * 40])
def test_the_right_file_in_the_hubs_cache_needs_no_network(tmp_path, revision):
    cached = tmp_path / "models--a--b"
    (snapshot := cached / "snapshots" / revision).mkdir(parents=True)
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(revision)
    (snapshot / NAME).write_text("right")
    assert locate("a/b", NAME) == snapshot / NAME
    (snapshot / NAME).write_text("damaged")
    with pytest.raises(UserError, match=r"is damaged|cannot download"):
        locate("a/b", NAME)


def test_a_download_into_a_read_only_cache(monkeypatch):
    def download(encoder, name, revision):
        raise OSError(errno.EROFS, "Read-only file system", revision)

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    with pytest.raises(UserError, match=f"{ENCODER_REVISION}: Read-only.*writable"):
        locate("a/b", NAME)
