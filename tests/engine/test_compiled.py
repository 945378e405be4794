import errno

import numba
import pytest

from engine.compiled import compiled


def double(number):
    return 2 * number


@pytest.mark.parametrize("warm", [False, True])
def test_a_read_only_cache_is_read_and_never_in_the_way(tmp_path, monkeypatch, warm):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    if warm:
        compiled(double)(1)
    # Permissions would not stop a test that runs as root.
    monkeypatch.setattr("os.makedirs", refuse)
    monkeypatch.setattr("tempfile.TemporaryFile", refuse)
    loop = compiled(double)
    assert loop(2) == 4
    assert len(loop.stats.cache_hits) == warm
