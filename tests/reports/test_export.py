import csv
import io
import json
from itertools import count
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from diceproject.web.reports.export import MAX_AT_ONCE
from rolls.campaigns import services
from rolls.log import amendments, pacing, reading
from rolls.log.export import FORMATS
from rolls.models import Roll


def exported(pages, style, **query):
    response = pages.get("export/", format=style, **query)
    assert response.status_code == 200
    return response.getvalue().decode("utf-8-sig")


def rows(pages, **query):
    return list(csv.DictReader(io.StringIO(exported(pages, "csv", **query), newline="")))


def test_an_empty_log_is_a_valid_file(as_gm):
    assert json.loads(exported(as_gm, "json")) == {"campaign": "Main campaign", "sessions": [], "rolls": []}
    assert rows(as_gm) == []


def test_each_roll_comes_once_and_oldest_first_across_chunks(monkeypatch, gm, as_gm):
    monkeypatch.setattr(reading, "CHUNK_SIZE", 2)
    totals = [gm.call("dice_roll", notation="1d6-9")["total"] for _ in range(5)]
    assert [(row["number"], row["total"]) for row in rows(as_gm)] == [(f"{n}", f"{t}") for n, t in enumerate(totals, 1)]
    assert json.loads(exported(as_gm, "json"))["rolls"] == gm.get("/v1/rolls").json()["results"][::-1]


def test_one_session_alone(gm, as_gm, other_campaign):
    gm.call("dice_roll", notation="d6")
    session = gm.call("update_session", start='Ω "two"; a/../b')
    gm.call("roll_table", table="npc_full")
    assert [(row["number"], row["session"]) for row in rows(as_gm, session=session["id"])] == [("2", session["title"])]
    disposition = as_gm.get("export/", session=session["id"])["Content-Disposition"]
    assert disposition == 'attachment; filename="main-two-ab.csv"'
    assert as_gm.get("export/", session=services.start_session(other_campaign.pk).pk).status_code == 404


@pytest.mark.parametrize("style", FORMATS)
def test_players_get_no_secrets_or_notes(style, gm, as_gm, as_watcher):
    secret = gm.call("dice_roll", notation="1d6+4321", label="Ambush", who="Assassin", secret=True)
    gm.call("dice_roll", notation="d6", label="Climb")
    amendments.amend(Roll.objects.get(number=2), note="Rope is cut")
    for_gm, for_players = exported(as_gm, style), exported(as_watcher, style)
    assert "Climb" in for_players
    for hidden in ("Ambush", "Assassin", "1d6+4321", "Rope is cut"):
        assert hidden in for_gm
        assert hidden not in for_players
    assert secret["seed"] not in for_players


def test_csv_holds_no_formula(gm, as_gm):
    gm.call("update_session", start="+1")
    gm.call("dice_roll", notation="-1d6", label="=SUM(A1:A9)", who="@Mira", seed="-2+3")
    [row] = rows(as_gm)
    assert (row["label"], row["who"], row["session"]) == ("'=SUM(A1:A9)", "'@Mira", "'+1")
    assert [name for name, cell in row.items() if cell.startswith(tuple("=+-@"))] == ["total"]


def test_markdown_holds_no_markup(gm, as_gm):
    text = r"<img src=x> ![a](b) *c* _d_ `e` ~~f~~ &amp; \* a|b <http://g.example> #"
    gm.call("update_session", start=text)
    gm.call("dice_roll", notation="2*1d6*3", label=text)
    amendments.amend(Roll.objects.get(), note="one\n\n# two\n- three")
    page = BeautifulSoup(MarkdownIt().enable("strikethrough").render(exported(as_gm, "markdown")), "html.parser")
    assert [tag.name for tag in page.find_all()] == ["h1", "p", "h2", "ul", "li", "strong"]
    assert page.h2.text == text
    assert text in page.li.text


def test_refusals(as_gm, outsider_client):
    assert b"csv, json, markdown" in as_gm.get("export/", format="xls").content
    assert outsider_client.get("/c/main/export/").status_code == 404
    assert outsider_client.get("/c/main/stats/").status_code == 404


def test_only_a_few_run_at_once_and_an_abandoned_one_frees_its_place(as_gm, as_watcher):
    unread = [as_gm.get("export/") for _ in range(MAX_AT_ONCE)]
    assert as_gm.get("export/").status_code == 503
    assert rows(as_watcher) == []
    for response in unread:
        response.close()
    assert rows(as_gm) == []


def test_an_export_rests_only_while_someone_is_rolling(gm, other_gm, as_gm, monkeypatch):
    rests, clock = [], count(step=2 * pacing.WORK_SECONDS)
    monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=lambda: next(clock), sleep=rests.append))
    monkeypatch.setattr(pacing, "_this_thread", SimpleNamespace())
    monkeypatch.setattr(pacing, "_last_roll_at", 0)
    for _ in range(3):
        gm.call("dice_roll", notation="d6")
    clock = count(10 * pacing.QUIET_SECONDS, step=2 * pacing.WORK_SECONDS)
    assert (len(rows(as_gm)), rests) == (3, [])
    other_gm.call("dice_roll", notation="d20")
    assert len(rows(as_gm)) == 3
    assert len(rests) >= 3
