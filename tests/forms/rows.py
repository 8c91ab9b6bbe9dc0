"""Every form that changes something, and how to fill it in. The names in braces are those of the access tests."""

from typing import NamedTuple

from tests.access.rules.pages import AUTHORIZE
from tests.support.accounts import NEW_PASSWORD, PASSWORD

LOG, LINK = "/c/{slug}/", "/l/ours_managed_player/"
TABLES = "/admin/tables/randomtable/"
SURE = "Yes, delete"

# Routes that take a POST from a program, or from a script that only reads.
NOT_FORMS = {"oauth/register", "oauth/revoke"}


class Row(NamedTuple):
    page: str
    button: str  # its words, value or name
    typed: dict
    before: tuple = ()  # the rows whose buttons lead from the page to this form
    theirs: dict | None = None  # for a form that edits something: what someone else saves while it stands open
    is_signed_in: bool = True
    writes: bool = True
    lands_on_result: bool = False  # the next page is itself the result, and needs no message

    def __str__(self):
        return f"{self.page} {self.typed.get('action', self.button)}"

    def then(self, button, /, **typed):
        return self._replace(button=button, typed=typed, before=(*self.before, self))

    def against(self, **theirs):
        return self._replace(theirs=theirs)

    def signed_out(self):
        return self._replace(is_signed_in=False)

    def with_no_message(self):
        return self._replace(lands_on_result=True)

    def only_reads(self):
        return self._replace(writes=False)


def form(page, button, /, **typed):
    return Row(page, button, typed)


def action(model, name, pk, query=""):
    return form(f"/admin/{model}/{query}", "index", action=name, _selected_action=pk)


def edit(model, pk, field, mine, theirs):
    return form(f"/admin/{model}/{pk}/change/", "_save", **{field: mine}).against(**{field: theirs})


def deletions(model, pk, button=SURE):
    return [form(f"/admin/{model}/{pk}/delete/", button), action(model, "delete_selected", pk).then(button)]


def tray(log):
    rows = [
        form(log, "Roll", notation="1d20", who="Mira"),
        form(log, "Draw", table="ours_open_table", who="Mira"),
        form(log, "Push", number="6"),
        form(log, "Enter", notation="1d20", total="7", who="Mira"),
    ]
    return [row.with_no_message() for row in rows]


VOID = form(LOG + "rolls/1/", "Void", void_reason="Cocked")
PASTE = form(TABLES + "import/", "Preview", text="Mud\nFog", title="Road", campaign="{campaign}")

ROWS = [
    *tray(LOG),
    *(row.signed_out() for row in tray(LINK)),
    form(LOG, "Ask", who="Mira", notation="1d20").with_no_message(),
    form(LOG, "Roll for Ann").with_no_message(),
    form(LINK, "Roll for Ann").with_no_message().signed_out(),
    form(LOG, "Withdraw request 1").with_no_message(),
    form(LOG, "Reveal roll 2"),
    form(LOG, "Undo entry 5"),
    form(LOG, "Add the tracker", name="Alarm", max="6"),
    form(LOG, "Save changes", name="ours_open_hero", was_note="{tracker_note}", note="blessed").against(
        note="poisoned"
    ),
    form(LOG, "Take 1 from ours_open_hero"),
    form(LOG, "Next turn"),
    form(LOG + "rolls/1/", "Save", note="My note").against(note="Their note"),
    VOID.against(void_reason="Wrong die"),
    VOID.then("Undo the void"),
    form(LOG + "rolls/1/", "Hide from players"),
    form(LOG + "session/", "Save the notes", notes="My notes").against(notes="Their notes"),
    form(LOG + "session/", "Add to the journal", text="Orla lied."),
    form(LOG + "session/", "Start a new session"),
    form(LOG + "session/{session}/notes/", "Restore these notes"),
    form(LOG + "share/{link}/revoke/", "Yes, revoke it"),
    form(LOG + "share/{link}/revoke/", "Yes, revoke it").then("player"),
    form(LOG + "connect/", "Make a key", name="Claude"),
    form(LOG + "connect/", "Revoke ours_open_player"),
    form(LOG + "connect/", "Revoke ours_open_app"),
    form(AUTHORIZE, "Allow").with_no_message(),
    form("/welcome/{welcome}/", "Create account", username="new", password1=PASSWORD, password2=PASSWORD).signed_out(),
    form(
        "/welcome/{reset}/{owner}/", "Set the password", new_password1=NEW_PASSWORD, new_password2=NEW_PASSWORD
    ).signed_out(),
    form("/admin/login/?next=/", "Sign in", username="owner", password=PASSWORD).signed_out().with_no_message(),
    form("/", "Sign out").with_no_message(),
    form(
        "/admin/password_change/",
        "Change my password",
        old_password=PASSWORD,
        new_password1=NEW_PASSWORD,
        new_password2=NEW_PASSWORD,
    ).with_no_message(),
    edit("auth/user", "{user}", "username", "my_name", "their_name"),
    form("/admin/auth/user/{user}/password/", "Change password", password1=NEW_PASSWORD, password2=NEW_PASSWORD),
    *deletions("auth/user", "{user}"),
    form("/admin/campaigns/invitation/add/", "_save"),
    *deletions("campaigns/invitation", "{invitation}"),
    form("/admin/campaigns/campaign/add/", "_save", name="West", slug="west"),
    edit("campaigns/campaign", "{campaign}", "name", "My name", "Their name"),
    *deletions("campaigns/campaign", "{campaign}"),
    form("/admin/campaigns/gamesession/add/", "_save", title="Next"),
    edit("campaigns/gamesession", "{session}", "notes", "My notes", "Their notes"),
    action("campaigns/gamesession", "make_current", "{session}"),
    *deletions("campaigns/gamesession", "{session}"),
    edit("campaigns/key", "{key}", "name", "My name", "Their name"),
    action("campaigns/key", "revoke", "{key}"),
    *deletions("campaigns/key", "{key}"),
    edit("rolls/roll", "{roll}", "label", "My label", "Their label"),
    action("rolls/roll", "reveal", "{roll}"),
    action("rolls/rollrequest", "withdraw", "{request}"),
    form("/admin/rolls/savedroll/add/", "_save", name="axe", notation="1d12"),
    edit("rolls/savedroll", "{saved}", "notation", "3d12", "5d10"),
    *deletions("rolls/savedroll", "{saved}"),
    *deletions("rolls/journalentry", "{entry}"),
    form("/admin/rolls/tracker/add/", "_save", name="Torches", value="3"),
    edit("rolls/tracker", "{tracker}", "note", "My note", "Their note"),
    *deletions("rolls/tracker", "{tracker}"),
    edit("tables/pool", "{named_pool}", "name", "my_game", "their_game"),
    form("/admin/tables/pool/{pool}/change/", "Put back"),
    action("tables/pool", "reshuffle", "{pool}"),
    *deletions("tables/pool", "{pool}"),
    form(TABLES + "add/", "Save", title="Road", text="Mud"),
    form(TABLES + "{table}/change/", "Save", text="My row").against(text="Their row"),
    form(TABLES + "{table}/history/1/", "Restore this version"),
    *deletions("tables/randomtable", "{table}", "Delete"),
    *(form(TABLES + "{deck}/change/", name) for name in ("roll", "reshuffle", "duplicate")),
    action("tables/randomtable", "roll_secretly", "{table}"),
    action("tables/randomtable", "copy_builtin", "{builtin}").then("{campaign}"),
    action("tables/randomtable", "bring_back", "{deleted}", "?deleted=yes"),
    action("tables/randomtable", "export_tables", "{table}").only_reads(),
    action("tables/randomtable", "export_tables", "{table}").then("Download").only_reads(),
    PASTE.with_no_message(),
    PASTE.then("Import"),
]
