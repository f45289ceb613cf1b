"""Start the wizard and use it in Chromium. The tests, the screenshots and the benchmarks share this."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright
from playwright.sync_api import TimeoutError as PlaywrightTimeout

APP = Path(__file__).resolve().parents[2] / "streamlit_app.py"
HOST = "127.0.0.1"
LAPTOP, TABLET = (1280, 800), (768, 1024)
PATIENCE_SECONDS = 90
LIST_SECONDS = 3
STEPS = ("Data", "Question", "Study", "Data check", "Model", "Diagnostics", "Advice", "Paper")

# Counts the server's reports that a script has run to its end, so that nothing has to wait for a fixed time.
# In Streamlit's ForwardMsg, field 6 says how a run finished, and 2 means that another run follows.
WATCH_RUNS = """
window.finishedRuns = 0;
window.WebSocket = class extends WebSocket {
    constructor(...given) {
        super(...given);
        this.addEventListener("message", ({ data }) => {
            if (data.byteLength > 400) return;
            const bytes = new Uint8Array(data);
            let at = 0;
            const number = () => {
                let value = 0;
                for (let scale = 1; ; scale *= 128) {
                    const byte = bytes[at++];
                    value += (byte & 127) * scale;
                    if (!(byte & 128)) return value;
                }
            };
            while (at < bytes.length) {
                const tag = number(), value = number();
                if (tag === 6 * 8 && value !== 2) window.finishedRuns++;
                if (tag % 8 === 2) at += value;
            }
        });
    }
};
"""
AT_REST = """runs => window.finishedRuns > runs
    && document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]')
    && !document.getAnimations().some(fold => fold.effect.target.matches('details') && fold.playState === 'running')"""


@contextmanager
def serving(
    script: Path | None = None, folder: Path | None = None, env: Mapping[str, str] | None = None
) -> Iterator[str]:
    """Run the `modelreview` command, or a Streamlit script, on a free loopback port, and give its address."""
    with socket.socket() as free:
        free.bind((HOST, 0))
        port = free.getsockname()[1]
    options = {"server.address": HOST, "server.port": port, "server.headless": True, "browser.gatherUsageStats": False}
    program = ["streamlit", "run", str(script)] if script else ["modelreview"]
    command = [sys.executable, "-m", *program, *(f"--{k}={v}" for k, v in options.items())]
    server = subprocess.Popen(command, cwd=folder, env={**os.environ, **(env or {})}, stdout=subprocess.DEVNULL)
    try:
        _wait_for(server, port)
        yield f"http://{HOST}:{port}"
    finally:
        server.kill()
        server.wait()


def _wait_for(server: subprocess.Popen[bytes], port: int) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex((HOST, port)) == 0:
                return
        time.sleep(0.02)
    raise RuntimeError("The app did not start.")


@contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium on PATH, or else Playwright's own."""
    expect.set_options(timeout=1000 * PATIENCE_SECONDS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


class Wizard:
    """One tab. Each action returns when the screen has settled, and counts as one interaction."""

    def __init__(self, page: Page, address: str) -> None:
        self.page, self.address = page, address
        self.interactions = 0
        self.requests: list[str] = []
        page.set_default_timeout(1000 * PATIENCE_SECONDS)
        page.add_init_script(WATCH_RUNS)
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("websocket", lambda websocket: self.requests.append(websocket.url))

    @classmethod
    def start(cls, browser: Browser, address: str, size: tuple[int, int] = LAPTOP, *, dark: bool = False) -> "Wizard":
        """In a browser profile of its own, as another user would have."""
        context = browser.new_context(
            viewport={"width": size[0], "height": size[1]},
            color_scheme="dark" if dark else "light",
            reduced_motion="reduce",
        )
        # A request for another host is recorded, and never made.
        context.route(re.compile(rf"^(?!{re.escape(address)}/)"), lambda route: route.abort())
        return cls(context.new_page(), address)

    @property
    def outside_requests(self) -> list[str]:
        home = urlsplit(self.address).netloc
        return [url for url in self.requests if url.startswith(("http", "ws")) and urlsplit(url).netloc != home]

    @property
    def text(self) -> str:
        return self.page.locator("body").inner_text().replace("\u2060", "")

    def visit(self, path: str = "") -> None:
        self.page.goto(f"{self.address}/{path}")
        self.settle()

    def refresh(self) -> None:
        """With a review open."""
        self.page.reload()
        self.page.locator(".st-key-save").wait_for()
        self.settle()

    def settle(self, runs_before: int = 0) -> None:
        self.page.wait_for_function(AT_REST, arg=runs_before)
        # The wizard has no alerts of Streamlit's own, so one means that an element could not be drawn.
        if self.page.locator("[data-testid=stException], [data-testid=stAlert], .callout.fault").count():
            raise AssertionError(f"The page failed:\n{self.text}")

    @contextmanager
    def acting(self) -> Iterator[None]:
        runs = self.page.evaluate("window.finishedRuns")
        yield
        self.interactions += 1
        self.settle(runs)

    def upload(self, file: Path) -> None:
        with self.acting():
            self.page.locator("input[type=file]").set_input_files(file)

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=_pattern(name)).filter(visible=True).first

    def click(self, name: str) -> None:
        with self.acting():
            self.button(name).click()

    def example(self, title: str) -> None:
        """One of those that the first screen keeps folded."""
        self.page.locator("summary").filter(has_text="more examples").click()
        self.click(title)

    def next(self, times: int = 1) -> None:
        for _ in range(times):
            self.click("Next:")

    def go_to(self, step: str) -> None:
        with self.acting():
            self.page.locator(".st-key-steps button").filter(visible=True).nth(STEPS.index(step)).click()

    def select(self, question: str, *options: str) -> None:
        """In a list of one choice or of several."""
        box = self.page.get_by_role("combobox", name=_pattern(question)).first
        for option in options:
            with self.acting():
                self._pick(box, option)
            box.blur()

    def _pick(self, box: Locator, option: str) -> None:
        entry = self.page.get_by_role("option", name=re.compile(rf"^(Add: )?{_pattern(option).pattern}(?!\w)")).first
        # A list closes when the page scrolls, and a late scroll can follow the click that opened it.
        for attempts_left in reversed(range(PATIENCE_SECONDS // LIST_SECONDS)):
            box.click()
            box.fill(option)
            try:
                entry.wait_for(timeout=1000 * LIST_SECONDS)
            except PlaywrightTimeout:
                if not attempts_left:
                    raise
                box.fill("")
                box.blur()
            else:
                entry.dispatch_event("click")
                return

    def choose(self, option: str, question: str = "") -> None:
        """A radio button or a switch."""
        within = self.page.get_by_role("radiogroup", name=_pattern(question)) if question else self.page
        with self.acting():
            within.locator("label").filter(has_text=_pattern(option, start=True)).first.click()

    def write(self, question: str, answer: str) -> None:
        with self.acting():
            box = self.page.get_by_label(_pattern(question, start=True)).and_(self.page.locator("input:visible")).first
            box.fill(answer)
            box.press("Enter")

    def unfold(self, title: str) -> None:
        with self.acting():
            self.page.locator("summary").filter(has_text=_pattern(title)).first.click()

    def download(self, name: str) -> bytes:
        with self.page.expect_download() as started:
            self.button(name).click()
        return Path(started.value.path()).read_bytes()

    def wait_for_charts(self) -> None:
        for chart in self.page.get_by_test_id("stVegaLiteChart").filter(visible=True).all():
            chart.locator("canvas, svg.marks").first.wait_for()


def _pattern(words: str, *, start: bool = False) -> re.Pattern[str]:
    """Finds the words however their punctuation was escaped for Markdown."""
    marks = (c if c.isalnum() or c == " " else f"\u2060?\\\\?\\u{ord(c):04x}" for c in words)
    return re.compile(r"^\s*" * start + "".join(marks))
