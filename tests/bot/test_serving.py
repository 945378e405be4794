import asyncio
import logging
import os
import signal
import sys

import pytest

from bot.operating import connections, logs
from bot.settings.operator import load_settings
from engine.errors import UserError
from tests.adapters.telegram.world import open_world


@pytest.fixture
def configure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("UNBRAID_")]:
        monkeypatch.delenv(name)
    return (tmp_path / "unbraid.toml").write_text


def test_the_environment_overrides_the_file(configure, monkeypatch):
    configure('open = true\n[telegram]\ntoken = "1:file"\nconsent = "opt-in"')
    monkeypatch.setenv("UNBRAID_TELEGRAM__TOKEN", "1:environment")
    settings = load_settings()
    assert list(settings.secrets()) == ["1:environment"]
    assert settings.policy.open
    assert settings.policy.forced["telegram"]["consent"] == "opt-in"
    assert "consent" not in settings.policy.forced["discord"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[telegram]\ntokn = "1:hush"', "telegram.tokn: no such setting"),
        ('open = "1:hush"', "UNBRAID_OPEN"),
        ("token = 1:hush", "cannot read unbraid.toml"),
    ],
)
def test_a_bad_setting_is_named_without_its_value(configure, content, cause):
    configure(content)
    with pytest.raises(UserError, match=cause) as raised:
        load_settings()
    assert "hush" not in str(raised.value)


def test_logs_hold_no_token_and_no_text(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    logs.start_logging(["1:hush"], logging.NOTSET)
    words = "a member's words"
    logging.getLogger("library.events").warning("cannot parse %s", words)
    try:
        raise ValueError(words)
    except ValueError:
        logging.getLogger("bot.x").exception("calling /bot%s/getMe", "1:hush")
    written = capsys.readouterr().err
    assert all(part in written for part in ("library.events", "/bot[secret]/getMe", "ValueError"))
    assert words not in written


class Failing:
    def __init__(self, name, *errors):
        self.name, self.errors = name, list(errors)

    async def run(self, host):
        raise self.errors.pop(0)


async def test_a_platform_is_restarted_and_the_bot_ends_only_when_none_can_run(bot, monkeypatch):
    monkeypatch.setattr(connections, "FIRST_PAUSE", 0.001)
    revoked = Failing("a", UserError("Revoked."))
    flaky = Failing("b", OSError(), KeyError(), UserError("Signed out."))
    running = connections.Connections(bot.service, bot.service.metrics, platforms=2)
    running.start(revoked)
    running.start(flaky)
    with pytest.raises(UserError, match=r"Revoked\. Signed out\."):
        await running.watch()


async def test_run_admits_by_code_backs_up_and_stops_cleanly_on_sigterm(tmp_path):
    async with open_world(tmp_path) as world, asyncio.timeout(120):
        paths = {"UNBRAID_DATA_DIR": f"{tmp_path}/data", "UNBRAID_KEY_FILE": f"{tmp_path}/key"}

        def unbraid(*words):
            return asyncio.create_subprocess_exec(
                *(sys.executable, "-m", "bot", *words),
                env={**os.environ, **world.environment, **paths},
                cwd=tmp_path,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.PIPE,
            )

        process = await unbraid("run")
        try:
            code = (await process.stdout.readline()).decode().split()[-1]
            await world.add_bot()
            assert "90 days" in await world.ask("ada", f"start {code}")
            question = await world.say("ben", "which xylophone?")
            assert "xylophone" in await world.ask("cy", "thread", question)
            listed, _ = await (await unbraid("rooms")).communicate()
            assert listed.decode().split()[:4] == [world.room, "admitted", "1", "message"]
            assert code not in listed.decode()
            assert await (await unbraid("backup", "copy.db")).wait() == 0
        finally:
            process.send_signal(signal.SIGTERM)
            _, logged = await process.communicate()
    assert process.returncode == 0
    for unwanted in (
        "Traceback",
        "ERROR",
        "xylophone",
        world.environment["UNBRAID_TELEGRAM__TOKEN"],
    ):
        assert unwanted not in logged.decode()
