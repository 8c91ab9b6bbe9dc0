import json

from tables.models import RandomTable
from tables.storage import exporting

LIST = "/admin/tables/randomtable/"


def exported(response):
    return {table["id"]: [row["cells"][0] for row in table["rows"]] for table in json.loads(response.content)["tables"]}


def test_an_export_names_the_tables_that_it_needs_and_can_take_them_along(gm):
    for table_id, text in (
        ("fangs", "sharp"),
        ("wolves", "{{table:fangs}}"),
        ("road", "{{table:wolves}} {{table:gems}}"),
    ):
        gm.call("save_table", id=table_id, text=text)
    alone = gm.get("/v1/exports?tables=road")
    assert list(exported(alone)) == ["road"]
    assert "fangs, wolves" in alone["Rollbook-Notes"]
    assert list(exported(gm.get("/v1/exports?tables=road&with_used=true"))) == ["road", "fangs", "wolves"]
    assert b"!import-table --gems" in gm.get("/v1/exports?tables=road&with_used=true&format=roll20").content


def test_references_follow_a_table_that_is_renamed_in_an_export(owner_client, gm, other_gm):
    for assistant, beast in ((gm, "wolf"), (other_gm, "shark")):
        assistant.call("save_table", id="beast", text=beast)
        assistant.call("save_table", id=f"{beast}_lair", text="a {{table:beast}}")
    lairs = list(RandomTable.objects.filter(slug__endswith="_lair").values_list("pk", flat=True))
    page = owner_client.post(LIST, {"action": "export_tables", "_selected_action": lairs})
    assert "With used tables" in page.text
    choices = {"ids": page.context["ids"], "format": "json", "with_used": "on", "accepted": "json"}
    assert exported(owner_client.post(f"{LIST}export/", choices)) == {
        "shark_lair": ["a {{table:beast_2}}"],
        "wolf_lair": ["a {{table:beast}}"],
        "beast": ["wolf"],
        "beast_2": ["shark"],
    }


def test_an_export_takes_along_what_a_computed_id_may_become(gm):
    for table_id, text in (("enc_bog", "leech"), ("town", "inn"), ("hex", "{{table:enc_{{var:terrain}}}}")):
        gm.call("save_table", id=table_id, text=text)
    assert list(exported(gm.get("/v1/exports?tables=hex&with_used=true"))) == ["hex", "enc_bog"]


def test_a_table_that_is_renamed_during_an_export_is_still_taken_along(gm, monkeypatch):
    gm.call("save_table", id="wolves", text="Grey")
    gm.call("save_table", id="road", text="{{table:wolves}}")
    used_by = exporting.used_by

    def rename_first(records):
        monkeypatch.setattr(exporting, "used_by", used_by)
        gm.send("patch", "/v1/tables/wolves", {"id": "pack"})
        return used_by(records)

    monkeypatch.setattr(exporting, "used_by", rename_first)
    assert exported(gm.get("/v1/exports?tables=road&with_used=true")) == {"road": ["{{table:pack}}"], "pack": ["Grey"]}
