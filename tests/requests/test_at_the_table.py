"""A real server, a real MCP client, and phones and a TV in Chromium."""

import re
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from mcp import StdioServerParameters
from playwright.sync_api import expect

from tests.support.clients import mcp_client
from tests.support.install import COMMAND, Install
from tests.support.waiting import wait_for

PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
MAKE_LINK = (
    "from rolls.campaigns.models import Campaign; "
    "print(Campaign.objects.get(slug='main').links.create(role='player').token)"
)


@pytest.fixture(params=["in this process", "PostgreSQL with two workers"])
def addresses(request, tmp_path):
    """The assistant's URL and the players' link."""
    fixture = request.getfixturevalue
    if request.param == "in this process":
        yield f"{fixture('live_url')}/mcp/{fixture('gm').key}", fixture("live_url") + fixture("players_link")
        return
    install = Install(tmp_path, fixture("postgres").new_database())
    with install.serve("--workers", "2") as served:
        token = install.output("manage", "shell", "-c", MAKE_LINK).split()[-1]
        yield re.search(r"http://\S+/mcp/\S+", served.output)[0], f"{served.url}/l/{token}/"


def test_two_phones_answer_an_assistant_that_waits(addresses, new_page):
    mcp_url, log = addresses
    with mcp_client(mcp_url) as assistant, ThreadPoolExecutor(1) as pool:
        assistant.call("track", changes=[{"name": name, "set": 20, "max": 20} for name in ("Mira", "Tom")])
        mira, tom, tv = new_page(**PHONE), new_page(**PHONE), new_page()
        for page, address in ((mira, log), (tom, log), (tv, f"{log}tv")):
            page.goto(address)
            expect(page.locator("#connection")).to_have_text("Live", timeout=30_000)
        tv.evaluate("window.wasNotReloaded = true")

        save = {"who": ["Mira", "Tom"], "notation": "1d20+2 vs 15", "label": "Dexterity save"}
        waiting = pool.submit(assistant.call, "request_roll", wait=45, **save)
        expect(tv.locator(".awaited")).to_have_text(["Mira", "Tom"], timeout=15_000)
        toms_answer = tom.locator(".answer", has_text="Tom: Dexterity save")
        toms_answer.get_by_text("physical dice").first.tap()
        toms_answer.get_by_label("Physical dice").fill("9")

        mira.get_by_role("button", name="Roll for Mira").tap()
        expect(tv.locator(".awaited")).to_have_text(["Tom"], timeout=15_000)
        expect(mira.locator("#tray [name=who]")).to_have_value("Mira")
        expect(tom.locator(".answer")).to_have_count(1)
        assert not waiting.done()
        toms_answer.get_by_role("button").tap()  # what he had typed has outlived the update

        answered = waiting.result(30)
        rolled, entered = answered["answers"]
        assert answered["pending"] == []
        assert (rolled["who"], rolled["total"]) == ("Mira", rolled["rolls"][0]["result"] + 2)
        assert (entered["who"], entered["total"], entered["success"]) == ("Tom", 9, False)

        damage = {answer["who"]: 4 if answer["success"] else 8 for answer in answered["answers"]}
        assistant.call("track", changes=[{"name": name, "add": -amount} for name, amount in damage.items()])
        for name, amount in damage.items():
            expect(tv.locator(f".tracker[data-who={name}] .value")).to_have_text(f"{20 - amount}/20", timeout=15_000)
        expect(tv.locator(".request")).to_have_count(0)
        assert tv.evaluate("window.wasNotReloaded")


def test_a_stop_answers_a_waiting_call_and_the_request_outlives_it(install_on_this_database, gm, campaign):
    install, headers = install_on_this_database, {"Authorization": f"Bearer {gm.key}"}
    with ThreadPoolExecutor(1) as pool:
        with install.serve() as served:
            url, asked = f"{served.url}/v1/requests", {"who": ["Mira"], "notation": "1d20", "wait": 45}
            stopped = pool.submit(httpx2.post, url, json=asked, headers=headers, timeout=30)
            wait_for(lambda: stopped.done() or campaign.requests.exists())
        assert stopped.result().json()["pending"] == ["Mira"]
        assert "Traceback" not in served.output

        stdio = StdioServerParameters(command=COMMAND, args=["stdio"], env=install.env)
        with mcp_client(stdio) as assistant:
            waiting = pool.submit(assistant.call, "request_roll", request=1, wait=45)
            assert assistant.call("request_roll", request=1)["status"] == "open"
            gm.send("post", "/v1/requests/1/answers", {"who": "Mira", "total": 7})
            assert waiting.result(30)["answers"][0]["total"] == 7


def test_a_gm_asks_and_withdraws_from_the_page(visit, gm_client, players_link, gm):
    page, phone = visit("/c/main/", gm_client), visit(players_link, **PHONE)
    page.get_by_text("Ask for a roll").click()
    for label, text in {"Names": "Mira, Tom", "What it is": "Stealth", "Dice and target": "1d20 vs 17"}.items():
        page.locator("#ask").get_by_label(label).fill(text)
    page.get_by_label("Hide the target").check()
    page.get_by_role("button", name="Ask", exact=True).dblclick()

    answer = phone.locator(".answer", has_text="Mira: Stealth")
    answer.locator("summary").tap()
    answer.get_by_label("Own bonus").fill("+1d4")
    answer.locator("select").select_option("adv")
    answer.get_by_role("button").dblclick()
    expect(phone.locator("#roll-1")).to_contain_text("Own bonus +1d4")
    expect(phone.locator("#roll-1 .die")).to_have_count(3)
    expect(phone.locator("#roll-1 .result.plain")).to_have_count(1)
    expect(page.locator("#roll-1 .verdict")).to_have_text(re.compile("Success|Failure"))
    assert "vs 17" not in phone.content()

    page.get_by_role("button", name="Withdraw request 1").click()
    expect(phone.locator(".request")).to_have_count(0)
    assert len(gm.get("/v1/requests?closed_too=true").json()["results"]) == 1


def test_a_phone_in_a_fight_shows_the_dice_that_it_rolled(visit, players_link, gm, ask):
    gm.call("track", changes=[{"name": f"Goblin {n}", "set": 7, "max": 7, "initiative": n} for n in range(16)])
    ask()
    phone = visit(players_link, **PHONE)
    phone.get_by_role("button", name="Roll for Mira").tap()
    expect(phone.locator("#roll-2 .score")).to_be_in_viewport()
