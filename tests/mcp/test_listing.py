import io
import json
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile


def upload(gm, name, content, **options):
    assert gm.post("/v1/imports", {"file": SimpleUploadedFile(name, content), **options}).status_code == 200


def oracles(count):
    return "".join(f"# Oracle of the deep, number {at}\n\n1. Mud\n2. Fog\n\n" for at in range(count)).encode()


def pages(mcp, **arguments):
    while True:
        result = mcp.call_tool("list_random_tables", arguments)
        assert len(result.content[0].text) < 4_000
        assert len(json.dumps(result.structured_content, ensure_ascii=False)) < 4_000
        yield result.structured_content
        if "next_cursor" not in result.structured_content:
            return
        arguments["cursor"] = result.structured_content["next_cursor"]


def ids(found):
    return [table["id"] for page in found for table in page["tables"]]


def test_a_large_import_is_summed_up_and_every_table_can_still_be_reached(mcp, gm):
    [built_in] = pages(mcp)
    upload(gm, "Deep, Dark.md", oracles(90))
    gm.call("save_table", id="threads", add=["One"])
    first, *later = pages(mcp)
    assert ids([first]) == sorted([*ids([built_in]), "threads"])
    assert [(tag["tag"], tag["count"]) for tag in first["tags"]] == [("deep dark", 90)]
    assert len(set(ids(later))) == len(ids(later)) == first["count"] - len(first["tables"]) == 90
    assert sorted(ids(pages(mcp, query="deep dark oracle number"))) == sorted(ids(later))
    assert len(gm.get("/v1/tables").json()["results"]) == 100


def test_an_archive_is_one_set_and_a_gms_own_tags_outlast_a_new_import(mcp, gm):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for at in range(21):
            archive.writestr(f"tables/road_{at}.txt", "Mud\nFog")
    upload(gm, "Roads.zip", packed.getvalue())
    gm.call("save_table", id="road_0", tags=["mine"])
    upload(gm, "Roads.zip", packed.getvalue(), existing="replace")
    assert [(tag["tag"], tag["count"]) for tag in next(pages(mcp))["tags"]] == [("roads", 20)]
    assert gm.call("get_random_table", table="road_0")["tags"] == ["mine"]


def test_a_page_is_short_whatever_the_tables_are_called(mcp, gm):
    for at in range(12):
        gm.call("save_table", id=f"{at:0100}", text="Mud", title="t" * 200, genre="g" * 200, description="d" * 999)
    found = list(pages(mcp))
    assert len(set(ids(found))) == len(ids(found)) == found[0]["count"]
