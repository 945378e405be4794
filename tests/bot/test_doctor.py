import pytest

from bot.operating import doctor
from bot.settings.operator import OperatorSettings
from storage.keys import create_key
from storage.opening import open_database
from storage.sqlite import FILE_NAME
from tests.adapters.installation import WORLDS, Installation


@pytest.fixture
def examine(tmp_path, model, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(doctor, "load_model", lambda *_: model)

    async def examine(**changes):
        paths = {"data_dir": tmp_path / "data", "key_file": tmp_path / "key"}
        return {
            part: found async for part, found in doctor.examine(OperatorSettings(**paths | changes))
        }

    return examine


@pytest.fixture
async def installed(tmp_path):
    async with open_database(tmp_path / "data", tmp_path / "key"):
        pass
    return tmp_path


async def test_a_first_run_lacks_only_a_platform_and_nothing_is_made(examine, tmp_path):
    failed = {part: found for part, found in (await examine()).items() if not found.ok}
    assert list(failed) == ["platforms"]
    assert "UNBRAID_TELEGRAM__TOKEN" in failed["platforms"].fix
    assert not list(tmp_path.iterdir())


async def test_a_key_that_is_readable_missing_or_wrong(examine, installed):
    key = installed / "key"
    assert "sound" in (await examine())["database"].text
    key.chmod(0o644)
    assert (await examine())["key"].fix == f"chmod 600 {key}"
    key.unlink()
    assert "restore the key" in (await examine())["key"].fix
    create_key(key)
    assert "is not the key" in (await examine())["database"].text


async def test_a_damaged_database(examine, installed):
    with (installed / "data" / FILE_NAME).open("r+b") as file:
        file.seek(-4096, 2)
        file.write(b"\xff" * 4096)
    found = (await examine())["database"]
    assert not found.ok
    assert "backup" in found.fix


async def test_weights_that_are_no_weights(examine, tmp_path, monkeypatch):
    monkeypatch.undo()
    found = (await examine(weights=tmp_path / "absent"))["model"]
    assert not found.ok
    assert "unbraid train" in found.fix


async def test_the_command_checks_every_platform_and_prints_the_invitations(tmp_path):
    async with (
        WORLDS["telegram"](tmp_path) as telegram,
        WORLDS["discord"](tmp_path) as discord,
        WORLDS["matrix"](tmp_path) as matrix,
    ):
        wrong = {"UNBRAID_MATRIX__PASSWORD": "not it"}
        environments = (telegram.environment, discord.environment, matrix.environment, wrong)
        status, output = await Installation(tmp_path, *environments).call("doctor")
    assert status == 2
    assert all(part in output for part in ("t.me/", "oauth2/authorize", "FAIL matrix", "fix: "))
    assert telegram.environment["UNBRAID_TELEGRAM__TOKEN"] not in output
