from tests.access import callers as c
from tests.access.rules.rule import (
    ACCOUNTS,
    ANYONE,
    NOBODY,
    OWNER,
    PRIVATE,
    SIGNED_IN_GMS,
    reads,
    writes,
)
from tests.support.accounts import NEW_PASSWORD, PASSWORD


def model_pages(model, pk, shows, *, lists, opens, deletes, adds=NOBODY):
    """The pages that the admin has for every model. Their forms are further down."""
    return [
        reads(lists, f"GET /admin/{model}/", shows, q="", o="1", p="1"),
        reads(NOBODY, f"GET /admin/{model}/", id__regex="("),
        reads(adds, f"GET /admin/{model}/add/"),
        reads(ACCOUNTS, f"GET /admin/{model}/{pk}/"),  # it only redirects
        reads(opens, f"GET /admin/{model}/{pk}/change/", shows),
        reads(opens, f"GET /admin/{model}/{pk}/history/"),
        reads(deletes, f"GET /admin/{model}/{pk}/delete/"),
        writes(deletes, f"POST /admin/{model}/{pk}/delete/", post="yes"),
        *([action(deletes, model, "delete_selected", pk, post="yes")] if deletes else []),
    ]


def action(who, model, name, pk, shows="", *, kind=writes, query="", **data):
    return kind(who, f"POST /admin/{model}/{query}", shows, quietly=True, action=name, _selected_action=pk, **data)


def autocomplete(who, model, field, shows):
    app_label, model_name = model.split("/")
    return reads(
        who, "GET /admin/autocomplete/", shows, app_label=app_label, model_name=model_name, field_name=field, term=""
    )


OWNED = {"lists": OWNER, "opens": OWNER, "deletes": OWNER, "adds": OWNER}
SCOPED = {"lists": ACCOUNTS, "opens": SIGNED_IN_GMS, "deletes": SIGNED_IN_GMS}
TABLES = "tables/randomtable"
IN_OURS = {"campaign": "{campaign}"}

ADMIN = [
    reads(ACCOUNTS, "GET /admin/"),
    reads(ACCOUNTS, "GET /admin/rolls/"),
    reads(OWNER, "GET /admin/auth/"),
    reads(NOBODY, "GET /admin/unknown"),
    reads(ACCOUNTS, "GET /admin/jsi18n/"),
    reads(ANYONE, "GET /admin/login/", next="/"),
    writes(ANYONE, "POST /admin/login/", username="owner", password=PASSWORD, next="/"),
    writes(ACCOUNTS, "POST /admin/logout/", quietly=True),
    reads(ACCOUNTS, "GET /admin/password_change/"),
    writes(
        ACCOUNTS,
        "POST /admin/password_change/",
        old_password=PASSWORD,
        new_password1=NEW_PASSWORD,
        new_password2=NEW_PASSWORD,
    ),
    reads(ACCOUNTS, "GET /admin/password_change/done/"),
    reads(NOBODY, "GET /admin/r/{campaign_type}/{campaign}/"),  # Django's would name any campaign
    autocomplete(ACCOUNTS, "rolls/roll", "session", "ours_open_session"),
    autocomplete(ACCOUNTS, "tables/pool", "table", "ours_hidden_title"),
    autocomplete(NOBODY, "rolls/roll", "campaign", ""),
    autocomplete(OWNER, "campaigns/campaign", "gms", "ours_open_gm"),
    *model_pages("auth/user", "{user}", "ours_open_gm", **OWNED),
    writes(OWNER, "POST /admin/auth/user/{user}/change/", username="new", is_superuser="on", campaigns="{campaign}"),
    reads(OWNER, "GET /admin/auth/user/{user}/password/"),
    writes(OWNER, "POST /admin/auth/user/{user}/password/", password1=NEW_PASSWORD, password2=NEW_PASSWORD),
    *model_pages("campaigns/invitation", "{invitation}", "ours_open_name", **OWNED),
    writes(OWNER, "POST /admin/campaigns/invitation/add/", "/welcome/", **IN_OURS),
    *model_pages("campaigns/campaign", "{campaign}", "ours_open_name", **SCOPED, adds=ACCOUNTS),
    writes(ACCOUNTS, "POST /admin/campaigns/campaign/add/", name="New", slug="new"),
    writes(SIGNED_IN_GMS, "POST /admin/campaigns/campaign/{campaign}/change/", name="New", slug="new", gms="{user}"),
    *model_pages("campaigns/gamesession", "{session}", "ours_open_session", **SCOPED, adds=ACCOUNTS),
    writes(SIGNED_IN_GMS, "POST /admin/campaigns/gamesession/add/", quietly=True, title="New", **IN_OURS),
    writes(SIGNED_IN_GMS, "POST /admin/campaigns/gamesession/{session}/change/", title="New", notes="New"),
    action(SIGNED_IN_GMS, "campaigns/gamesession", "make_current", "{session}"),
    *model_pages("campaigns/key", "{key}", "ours_open_player", **SCOPED),
    writes(SIGNED_IN_GMS, "POST /admin/campaigns/key/{key}/change/", name="New", role="gm"),
    action(SIGNED_IN_GMS, "campaigns/key", "revoke", "{key}"),
    *model_pages("rolls/roll", "{roll}", "ours_hidden_label", **SCOPED | {"deletes": NOBODY}),
    reads(
        ACCOUNTS,
        "GET /admin/rolls/roll/",
        "ours_hidden_who",
        campaign__id__exact="{campaign}",
        secret__exact=1,
        kind__exact="dice",
    ),
    reads(NOBODY, "GET /admin/rolls/roll/", campaign__gms__password__startswith="md5"),
    writes(SIGNED_IN_GMS, "POST /admin/rolls/roll/{roll}/change/", label="New", note="New", session="{session}"),
    action(SIGNED_IN_GMS, "rolls/roll", "reveal", "{roll}"),
    *model_pages("rolls/savedroll", "{saved}", "ours_open_saved", **SCOPED, adds=ACCOUNTS),
    writes(SIGNED_IN_GMS, "POST /admin/rolls/savedroll/add/", quietly=True, name="new", notation="d6", **IN_OURS),
    writes(SIGNED_IN_GMS, "POST /admin/rolls/savedroll/{saved}/change/", name="new", notation="d6"),
    *model_pages("rolls/journalentry", "{entry}", "ours_hidden_journal", **SCOPED),
    reads(NOBODY, "POST /admin/rolls/journalentry/{entry}/change/", text="New"),
    *model_pages("rolls/rollrequest", "{request}", "ours_hidden_poison", **SCOPED | {"deletes": NOBODY}),
    action(SIGNED_IN_GMS, "rolls/rollrequest", "withdraw", "{request}"),
    *model_pages("rolls/tracker", "{tracker}", "ours_open_hero", **SCOPED, adds=ACCOUNTS),
    writes(SIGNED_IN_GMS, "POST /admin/rolls/tracker/add/", quietly=True, name="New", value=3, **IN_OURS),
    writes(SIGNED_IN_GMS, "POST /admin/rolls/tracker/{tracker}/change/", name="ours_open_hero", value=3),
    *model_pages("tables/pool", "{pool}", "ours_hidden_pack", **SCOPED),
    writes(SIGNED_IN_GMS, "POST /admin/tables/pool/{pool}/change/"),
    writes(SIGNED_IN_GMS, "POST /admin/tables/pool/{pool}/put-back/", all="yes"),
    action(SIGNED_IN_GMS, "tables/pool", "reshuffle", "{pool}"),
    *model_pages(TABLES, "{table}", "ours_hidden_title", **SCOPED, adds=ACCOUNTS),
    reads(
        ACCOUNTS,
        f"GET /admin/{TABLES}/",
        campaign__id__exact="{campaign}",
        genre="ours_hidden_genre",
        tag="ours_hidden_tag",
    ),
    reads(ACCOUNTS, f"GET /admin/{TABLES}/", "ours_hidden_deleted", deleted="yes", campaign__isnull="False"),
    writes(SIGNED_IN_GMS, f"POST /admin/{TABLES}/add/", title="New", text="Fog", based_on=0, **IN_OURS),
    writes(
        SIGNED_IN_GMS,
        f"POST /admin/{TABLES}/{{table}}/change/",
        title="New",
        slug="new",
        text="Fog",
        tags="",
        based_on=2,
    ),
    reads(ACCOUNTS, f"GET /admin/{TABLES}/{{builtin}}/change/"),
    reads(NOBODY, f"POST /admin/{TABLES}/{{builtin}}/change/", title="New", slug="new", text="Fog", based_on=0),
    reads(NOBODY, f"POST /admin/{TABLES}/{{builtin}}/delete/", post="yes"),
    reads(SIGNED_IN_GMS, f"GET /admin/{TABLES}/{{table}}/history/1/", "ours_hidden_draft", page=1),
    writes(SIGNED_IN_GMS, f"POST /admin/{TABLES}/{{table}}/history/1/restore/", based_on=2),
    reads(SIGNED_IN_GMS, f"POST /admin/{TABLES}/preview/", text="Fog", slug="new", line=1, **IN_OURS),
    reads(
        SIGNED_IN_GMS, f"POST /admin/{TABLES}/samples/", "ours_hidden_override", text="{{{{table:weather}}}}", **IN_OURS
    ),
    reads(SIGNED_IN_GMS, f"GET /admin/{TABLES}/ids/", PRIVATE, **IN_OURS),
    reads(ACCOUNTS, f"GET /admin/{TABLES}/import/", "ours_open_name"),
    writes(SIGNED_IN_GMS, f"POST /admin/{TABLES}/import/", quietly=True, text="Mud\nFog", title="New", **IN_OURS),
    reads(ACCOUNTS, f"GET /admin/{TABLES}/import/progress/"),
    reads({c.GM}, f"GET /admin/{TABLES}/import/{{preview}}/", "ours_hidden_fog"),
    writes({c.GM}, f"POST /admin/{TABLES}/import/{{preview}}/", ticked="new"),
    reads(
        SIGNED_IN_GMS, f"POST /admin/{TABLES}/export/", "ours_hidden_row", quietly=True, ids="{table}", format="json"
    ),
    action(SIGNED_IN_GMS, TABLES, "roll", "{table}", "ours_open_drawn"),
    action(SIGNED_IN_GMS, TABLES, "roll_secretly", "{builtin}", **IN_OURS),
    action(SIGNED_IN_GMS, TABLES, "duplicate", "{table}"),
    action(SIGNED_IN_GMS, TABLES, "copy_builtin", "{builtin}", **IN_OURS),
    action(SIGNED_IN_GMS, TABLES, "reshuffle", "{deck}"),
    action(SIGNED_IN_GMS, TABLES, "export_tables", "{table}", "Export 1 table", kind=reads),
    action(SIGNED_IN_GMS, TABLES, "bring_back", "{deleted}", query="?deleted=yes"),
]
