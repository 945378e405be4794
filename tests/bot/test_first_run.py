import subprocess
import sys

import pytest
import typer

from bot.cli.prepare import prepare_once
from engine.errors import UserError


@pytest.fixture
def steps(tmp_path, monkeypatch):
    """The steps that were started. Each ends with the status `steps.status`."""

    class Steps(list):
        status = 0

        def run(self, command, **_):
            self.append(command[-1])
            return subprocess.CompletedProcess(command, self.status)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr("subprocess.run", (started := Steps()).run)
    return started


def test_an_installation_is_prepared_once_and_again_after_a_failure(steps):
    steps.status = -9
    with pytest.raises(UserError, match="signal 9; check the free memory"):
        prepare_once("a/b")
    steps.status = 0
    prepare_once("a/b")
    prepare_once("a/b")
    assert steps == ["0", "0", "1", "2"]


def test_nothing_is_prepared_for_a_cache_that_cannot_be_written(steps, tmp_path):
    (tmp_path / "unbraid").touch()
    prepare_once("a/b")
    assert not steps


def test_a_step_names_its_own_failure(tmp_path, capfd):
    with pytest.raises(typer.Exit) as raised:
        prepare_once(str(tmp_path))
    [line] = capfd.readouterr().err.splitlines()
    assert raised.value.exit_code == 2
    assert "has no model.safetensors" in line


def test_serving_starts_without_the_libraries_that_few_rooms_need():
    code = "import sys, bot.cli.app, bot.operating.serving; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {
        "aiohttp",
        "onnx",
        "PIL",
        "pymorphy3",
        "scipy.optimize",
        "sklearn",
        "tokenizers",
        "torch",
    }
    assert not heavy.intersection(loaded)


def test_compiled_code_runs_and_compiles_after_the_compiler_is_released():
    import numba

    from bot.core.memory import release_compiler

    double = numba.njit(lambda number: 2 * number)
    assert double(1) == 2
    release_compiler()
    assert (double(2), double(0.25)) == (4, 0.5)
