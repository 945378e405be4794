"""How long the report takes to open in Chromium, and to answer a reader.

python benchmarks/report.py [--chat CHAT] [--messages 50000]
"""

import argparse
import shutil
import statistics
from pathlib import Path
from tempfile import TemporaryDirectory

from commands import run_program
from exports import LAYOUTS, write
from playwright.sync_api import sync_playwright

from adapters.exports.files import read_chat
from bot.cli.demo import SAMPLE_CHAT

# Each is timed until the browser has drawn the next frame.
ACTIONS = {
    "list the threads": "choose({ tab: 'threads' })",
    "search": "choose({ q: 'e' })",
    "search again": "choose({ q: 'er' })",
    "clear the search": "choose({ q: '' })",
    "move the slider": "choose({ threshold: '0.5' })",
    "open a thread": "choose(opening(20))",
    "list the people": "choose({ tab: 'people', open: '' })",
    "change the zone": "choose({ tab: 'overview', zone: 'America/New_York' })",
    "open the methods": "choose({ tab: 'methods' })",
    "graph the whole chat": "byId('zoom-all').click()",
}
DRAWN = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def browse(report: Path, runs: int) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        opening, working = [], []
        for _ in range(runs):
            page = browser.new_page(timezone_id="Europe/Berlin")
            devtools = page.context.new_cdp_session(page)
            devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
            page.goto(report.as_uri())
            opening.append(page.evaluate(f"async () => {{ {DRAWN}; return performance.now() }}"))
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            working += [each["value"] for each in metrics if each["name"] == "ProcessTime"]
        print(
            f"opens in {statistics.median(opening):.0f} ms (median), {max(opening):.0f} at worst;"
            f" {statistics.median(working):.2f} CPU s"
        )
        for name, action in ACTIONS.items():
            timed = f"const t = performance.now(); {action}; {DRAWN}; return performance.now() - t"
            print(f"{name}: {page.evaluate(f'async () => {{ {timed} }}'):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chat", type=Path, default=SAMPLE_CHAT, help="whose messages to repeat")
    parser.add_argument("--messages", type=int, default=50_000)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    chat = [message for message in read_chat(options.chat) if message.author]
    with TemporaryDirectory() as folder:
        source, report = Path(folder, "chat.jsonl"), Path(folder, "report.html")
        write(source, LAYOUTS["jsonl"], chat, options.messages, 0)
        run_program(["report", source, "-o", report], Path(folder))
        print(f"the page is {report.stat().st_size / 1e6:.1f} MB")
        browse(report, options.runs)


if __name__ == "__main__":
    main()
