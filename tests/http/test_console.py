import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from journey import SELLER, SETTINGS, recent_ride, ride
from mute_server import MuteServer
from playwright.sync_api import Locator, Page, expect, sync_playwright
from serving import HOST, Served, wait_for

MARKUP = "<img src=x onerror=alert(1)>\"'&/"
# The browser calls nobody but the servers of the test.
CHROMIUM_OPTIONS = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@pytest.fixture
def page(served: Served) -> Iterator[Page]:
    """Signed in by the printed link. A script error, a breach of the policy or a stray request fails the test."""
    chromium = shutil.which("chromium")
    assert chromium, "put chromium on PATH"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_OPTIONS).new_context().new_page()
        complaints: list[str] = []
        requests: list[tuple[str, str]] = []
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("dialog", lambda dialog: complaints.append(dialog.message))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("request", lambda request: requests.append((request.url, request.headers.get("referer", ""))))
        page.goto(served.announced["console"])
        page.wait_for_url(f"{served.announced['url']}/console/*/")
        yield page
        assert [complaint for complaint in complaints if "status of 4" not in complaint] == []
        assert all(url.startswith(served.announced["url"]) for url, _ in requests)
        assert not any(served.announced["token"] in url.partition("#")[0] + referer for url, referer in requests)


def search(page: Page, text: str) -> None:
    page.get_by_role("searchbox").fill(text)
    page.get_by_role("searchbox").press("Enter")


def press(page: Page, button: str) -> None:
    page.get_by_role("button", name=button, exact=True).click()


def tile(page: Page, label: str) -> Locator:
    return page.locator(".tile").filter(has=page.get_by_text(label, exact=True)).locator("strong")


def test_the_overview_has_rides_that_are_not_invoiced_yet(served: Served, page: Page) -> None:
    served.http.post("/v1/events", json=ride("r-3", "c-2", 40))

    def updated() -> list[str]:
        press(page, "Update now")
        page.wait_for_load_state()
        return tile(page, "Revenue").all_inner_texts()

    wait_for(updated, ["3.00 EUR"])
    expect(page.get_by_role("img", name="Rides by day").locator("title").last).to_have_text("Sun 2 Nov 2025: 3")
    expect(page.get_by_role("row", name="not yet due")).to_contain_text("1.50 EUR")


def test_support_finds_a_ride_and_adjusts_it(served: Served, page: Page) -> None:
    search(page, "c-1")
    page.get_by_role("link", name="r-1").click()
    expect(page.get_by_role("row", name="Each 15 min").get_by_role("cell").nth(1)).to_have_text("2")
    page.get_by_label("New price").fill("0.305")
    page.get_by_label("Reason").fill("Flat tyre")
    press(page, "Adjust")
    expect(page.get_by_role("alert")).to_contain_text("too many decimals")
    page.go_back()
    page.get_by_label("New price").fill("0.30")
    page.get_by_label("Reason").fill("Flat tyre")
    press(page, "Adjust")
    expect(page.get_by_role("listitem")).to_contain_text("1.00 EUR → 0.30 EUR")
    assert sorted(charge["amount"] for charge in served.farebox("charges")) == [30, 50]


def test_finance_downloads_an_invoice_and_credits_a_line(page: Page) -> None:
    search(page, "inv-000001")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download PDF").click()
    assert (download.value.suggested_filename, download.value.path().read_bytes()[:5]) == ("INV-000001.pdf", b"%PDF-")
    page.get_by_label("What to give back").select_option("Line 1, 0.50 EUR")
    page.get_by_label("Reason").fill("Goodwill")
    press(page, "Issue credit note")
    expect(page.get_by_role("heading", level=1)).to_contain_text("INV-000002")
    page.get_by_role("link", name="INV-000001").click()
    expect(tile(page, "To pay")).to_have_text("1.00 EUR")
    expect(page.get_by_role("listitem").last).to_contain_text("Goodwill")


def test_quarantine_is_retried_accepted_and_dismissed(served: Served, page: Page) -> None:
    long_ride = ride("long", "c-1") | {"startedAt": "2025-09-20T08:00:00Z"}
    served.http.post("/v1/events", json=[long_ride, ride("r-1", "c-1", 40), {"nonsense": 1}])
    page.reload()
    page.get_by_role("link", name="Open the quarantine").click()
    entries = page.get_by_role("article")
    entries.filter(has_text="max_ride_days").get_by_role("button", name="Retry").click()
    expect(page.get_by_role("status")).to_contain_text("still rejected")
    served.configure("max_ride_days = 60" + SELLER)
    entries.filter(has_text="max_ride_days").get_by_role("button", name="Retry").click()
    expect(entries).to_have_count(2)
    entries.filter(has_text="nonsense").get_by_text("Dismiss…").click()
    press(page, "Delete for good")
    expect(entries).to_have_count(1)
    page.get_by_text("Accept…").click()
    page.get_by_label("Reason").fill("The dock was late")
    press(page, "Accept the correction")
    expect(tile(page, "Price")).to_have_text("1.50 EUR")
    assert served.farebox("quarantine") == []
    assert len(served.farebox("charges")) == 3


def test_unknown_messages_are_confirmed_or_sent_again(served: Served, page: Page, mute_server: MuteServer) -> None:
    served.configure(SETTINGS)
    served.http.patch("/v1/customer/contact", json={"customerId": "c-1", "email": "rider@example.com"})

    def statuses() -> list[str]:
        # It spares the wait for the server's next try, and fails while a message still waits.
        with suppress(subprocess.CalledProcessError):
            served.farebox("catch-up")
        return sorted(message["status"] for message in served.farebox("notifications"))

    served.http.post("/v1/events", json=[recent_ride("first", "c-1"), recent_ride("second", "c-1")])
    wait_for(statuses, ["unknown", "unknown"])
    mute_server.answers = True
    page.reload()
    page.get_by_role("link", name="Look at them").click()
    page.get_by_role("row", name="first").get_by_role("button", name="It arrived").click()
    expect(page.get_by_role("status")).to_contain_text("counts as sent")
    page.get_by_role("row", name="second").get_by_role("button", name="Send again").click()
    expect(page.get_by_text("No message is in doubt.")).to_be_visible()
    wait_for(statuses, ["sent", "sent"])
    assert mute_server.mails == 3
    sent = served.farebox("notifications")[0]["id"]
    assert served.http.post("/v1/notifications/resend", params={"id": sent}).status_code == 409


def test_markup_in_ids_and_names_stays_text(served: Served, page: Page) -> None:
    served.http.patch("/v1/customer/contact", json={"customerId": MARKUP, "name": MARKUP}).raise_for_status()
    served.http.post("/v1/events", json=[ride(MARKUP, MARKUP), ride(MARKUP, MARKUP, 30)])
    search(page, MARKUP)
    for _ in ("ride", "customer", "ride"):
        page.get_by_role("link", name=MARKUP).first.click()
        expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
        expect(page.locator("main img")).to_have_count(0)
    page.get_by_role("link", name="Quarantine").click()
    expect(page.get_by_role("article")).to_contain_text("<img src=x")
    expect(page.locator("main img")).to_have_count(0)


def test_another_server_on_this_machine_is_not_shown_the_session(served: Served, page: Page) -> None:
    heads: list[str] = []

    class Neighbour(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            heads.append(str(self.headers))
            self.send_response(200)
            self.end_headers()

    [cookie] = page.context.cookies()
    secret_path = page.url.split("/")[-2]
    with ThreadingHTTPServer((HOST, 0), Neighbour) as neighbour:
        Thread(target=neighbour.serve_forever).start()
        tab = page.context.new_page()
        try:
            for path in ("/", "/console/", "/console/guess/"):
                tab.goto(page.url)
                with tab.expect_navigation():
                    tab.evaluate("address => location = address", f"http://{HOST}:{neighbour.server_port}{path}")
        finally:
            neighbour.shutdown()
    assert len(heads) >= 3
    assert not any(cookie["value"] in head or secret_path in head for head in heads)
    # Nor does the console tell its path to a page that sends the browser there.
    tab.goto(served.announced["url"])
    assert secret_path not in tab.url + tab.content()


def test_the_script_has_its_types_right() -> None:
    script = Path(__file__).parents[2] / "shared/web/assets/sign-in.js"
    options = ["--noEmit", "--strict", "--allowJs", "--checkJs", "--target", "es2022"]
    subprocess.run(["npx", "--yes", "--package", "typescript@5.9.3", "tsc", *options, script], check=True)
