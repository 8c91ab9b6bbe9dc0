import pytest

from tables.admin.diff import compare
from tables.models import RandomTable


def typed(page):
    return page.select_one("#id_text").text.removeprefix("\n")


def rows(gm, table):
    return {entry["resolved"] for entry in gm.call("roll_table", table=table, count=40, seed="s")["entries"]}


def test_a_new_table_takes_its_id_from_its_title_and_rolls_at_once(admin, gm):
    page = admin.submit(admin.open(), title="Salt Road!", text="Wolves\r\n🐉 دragon", tags=" a,,b ", genre="Fantasy")
    assert "Saved as version 1" in page.said
    record = RandomTable.objects.get(slug="salt_road")
    assert (record.text, record.tags, record.genre) == ("Wolves\n🐉 دragon", "a, b", "fantasy")
    assert rows(gm, "salt_road") == {"Wolves", "🐉 دragon"}


def test_an_id_from_a_title_never_hides_a_builtin_table(admin, campaign):
    admin.submit(admin.open(), title="Weather", text="Frogs")
    assert campaign.tables.get().slug == "weather_2"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"text": "\nd6\n1-3 Fine\n\nNo range"}, "Line 5: The row has no range"),
        ({"text": "One\nT\x00wo"}, "Line 2"),
        ({"text": ""}, "no entries"),
        ({"text": "1. One\n2. Two\n3. Three"}, "looks like a numbered list"),
        ({"text": "{{table:user}}"}, "road → user → road"),
        ({"text": "New", "slug": "user"}, "already has a table 'user'"),
        ({"text": "New", "slug": "no spaces"}, "Use small letters"),
        ({"text": "New", "title": ""}, "required"),
    ],
)
def test_a_refused_save_keeps_what_was_typed_and_changes_nothing(admin, make, changes, cause):
    road, _ = make("road"), make("user", "{{table:road}}")
    page = admin.submit(admin.open(road), description="Kept", **changes)
    assert cause in page.text
    assert typed(page) == changes["text"]
    assert "Kept" in page.select_one("#id_description").text
    assert list(road.versions.values_list("number", flat=True)) == [1]
    assert "version 2" in admin.submit(page, text="Mended", slug="road", title="Road").said


def test_a_refused_new_table_is_still_new(admin, campaign):
    page = admin.submit(admin.open(), title="Loop", text="{{table:loop}}")
    assert "cycle" in page.said
    assert not campaign.tables.exists()
    assert "version 1" in admin.submit(page, text="Mended").said


def test_a_stale_save_shows_both_and_can_then_be_made(admin, gm, make):
    road = make("road")
    opened = admin.open(road)
    gm.call("save_table", id="road", text="Theirs")
    page = admin.submit(opened, text="Mine")
    assert "Assistant saved version 2" in page.said
    assert [line.text for line in page.select(".diff del, .diff ins")] == ["Theirs", "Mine"]
    assert (typed(page), rows(gm, "road")) == ("Mine", {"Theirs"})

    gm.call("save_table", id="road", text="Theirs again")
    page = admin.submit(page)
    assert "Assistant saved version 3" in page.said
    assert "version 4" in admin.submit(page).said
    assert rows(gm, "road") == {"Mine"}


def test_saving_no_change_adds_no_version(admin, make):
    assert "Nothing has changed since version 1" in admin.submit(admin.open(make("road", "A\n\nB\n"))).said


def test_a_rename_keeps_references_working(admin, gm, make):
    road, user = make("road", "Wolves"), make("user", "{{table:road}}!")
    page = admin.submit(admin.open(road), slug="Trail")
    assert page.select_one("#used-by a")["href"].endswith(f"/{user.pk}/change/")
    assert rows(gm, "user") == {"Wolves!"}


def test_history_shows_who_saved_what_and_restores_it(admin, gm, make):
    road = make("road", "Wolves\nRain")
    gm.call("save_table", id="road", text="Wolves\n<b>Snow</b>", title="Cold road")
    page = admin.open(road, "history")
    assert [entry.text.split(",")[0] for entry in page.select(".history nav .quiet")] == ["Assistant", "Maker"]
    assert [part.text for part in page.select("del, ins")] == ["Road", "Cold road", "Rain", "<b>Snow</b>"]

    assert "Restored version 1, as version 3" in admin.submit(admin.open(road, "history/1"), ".history form").said
    assert rows(gm, "road") == {"Wolves", "Rain"}
    assert list(road.versions.values_list("saved_by", flat=True)) == ["gm", "Assistant", "Maker"]


def test_a_restore_never_overwrites_a_version_that_was_not_seen(admin, gm, make):
    road = make("road")
    gm.call("save_table", id="road", text="Second")
    page = admin.open(road, "history/1")
    gm.call("save_table", id="road", text="Third")
    assert "was not restored" in admin.submit(page, ".history form").said
    assert rows(gm, "road") == {"Third"}


def test_a_restore_brings_back_a_deleted_table_only_after_a_notice(admin, gm, make):
    road = make("road")
    gm.call("save_table", id="road", text="Second")
    page = admin.open(road, "history/1")
    gm.send("delete", "/v1/tables/road")
    page = admin.submit(page, ".history form")
    assert "was deleted while the page was open" in page.said
    assert admin.listed(deleted="yes") == ["road"]
    assert "in use again" in admin.submit(page, ".history form").said
    assert rows(gm, "road") == {"Wolves", "Rain"}


def test_a_diff_of_a_long_table_counts_what_it_leaves_out(make):
    old = make("road").edited_values() | {"text": "\n".join(f"Row {n}" for n in range(10_000))}
    diff = compare(old, old | {"text": "\n".join(f"Row {n}{'!' * (n % 2)}" for n in range(10_000))})
    assert sum(line.kind != "same" for line in diff.lines) + diff.more == 10_000


def test_deleting_names_the_users_first_and_can_be_undone(admin, gm, make):
    road, _ = make("road"), make("journey", "{{table:road}}")
    question = admin.open(road, "delete")
    assert "is used by Journey" in question.said
    assert "Deleted “Road”" in admin.submit(question, "#content form", post="yes").said
    assert "road" not in admin.listed()
    assert admin.listed(deleted="yes") == ["road"]
    gm.refusal("roll_table", 404, table="road")

    assert "Brought back Road" in admin.act("bring_back", road, url=f"{admin.get().url}?deleted=yes").said
    assert rows(gm, "journey") == {"Wolves", "Rain"}


def test_deleting_several_names_the_users_that_stay(admin, campaign, make, builtin):
    doomed = [make("road"), make("going", "{{table:road}}"), builtin("weather")]
    make("staying", "{{table:road}}")
    question = admin.act("delete_selected", *doomed)
    assert [link.text for link in question.select(".doomed a")] == ["Staying (staying)"]
    assert campaign.tables.in_use().count() == 3
    admin.submit(question, "#content form", post="yes")
    assert campaign.tables.in_use().get().slug == "staying"
    assert not builtin("weather").deleted_at


def test_a_table_deleted_during_an_edit_comes_back_only_after_a_notice(admin, gm, make):
    page = admin.open(make("road"))
    gm.send("delete", "/v1/tables/road")
    assert admin.listed(deleted="yes") == ["road"]
    page = admin.submit(page, text="Mine")
    assert "deleted while you were editing" in page.said
    assert (typed(page), admin.listed(deleted="yes")) == ("Mine", ["road"])
    admin.submit(page)
    assert rows(gm, "road") == {"Mine"}


def test_a_deleted_table_whose_id_was_taken_comes_back_under_another(admin, gm, make):
    old = make("road", "Old")
    gm.send("delete", "/v1/tables/road")
    make("road", "New")
    assert "already has a table" in admin.act("bring_back", old, url=f"{admin.get().url}?deleted=yes").said
    admin.submit(admin.open(old), slug="old_road")
    assert (rows(gm, "road"), rows(gm, "old_road")) == ({"New"}, {"Old"})


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("abcdef", "bcdefa", 2),
        ("axbxcx", "abxcxx", 2),
        ("x" * 100 + "a" + "x" * 100, "x" * 99 + "a" + "x" * 100, 1),
        ([f"Row {n}" for n in range(10_000)], [f"Row {n ^ 1}" for n in range(10_000)], 10_000),
    ],
    ids=["moved", "repeated", "often repeated", "every pair swapped"],
)
def test_a_diff_shows_the_fewest_changes(make, old, new, changed):
    values = make("road").edited_values()
    diff = compare(values | {"text": "\n".join(old)}, values | {"text": "\n".join(new)})
    assert sum(line.kind in ("added", "removed") for line in diff.lines) + diff.more == changed
