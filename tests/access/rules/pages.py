from tests.access.rules.rule import ACCOUNTS, ANYONE, GMS, NOBODY, OWNER, PRIVATE, SIGNED_IN_GMS, reads, writes
from tests.access.world import CALLBACK
from tests.support.accounts import NEW_PASSWORD, PASSWORD

AUTHORIZE = (
    f"/oauth/authorize?client_id=ours_open_app&redirect_uri={CALLBACK}&response_type=code"
    f"&code_challenge={'a' * 43}&code_challenge_method=S256"
)

PAGES = [
    reads(ANYONE, "GET /", "ours_open_name"),
    reads(ANYONE, "GET /healthz"),
    reads(ANYONE, "GET /guide/"),
    reads(ANYONE, "GET /guide/odds/"),
    reads(ANYONE, "GET /tables/weather/"),
    reads(NOBODY, f"GET /tables/{PRIVATE}/"),
    reads(ANYONE, "GET /odds/", "ours_open_saved", campaign="{slug}", roll="@unknown"),
    reads(NOBODY, "GET /odds/shared/", chart="unsigned"),
    reads(GMS, f"GET /c/{{slug}}/tables/{PRIVATE}/", "ours_hidden_row"),
    reads(ACCOUNTS, "GET /connect/"),
    reads(ACCOUNTS, "GET /resume/", form="unknown"),
    reads(SIGNED_IN_GMS, "GET /c/{slug}/connect/", "ours_open_app"),
    writes(SIGNED_IN_GMS, "POST /c/{slug}/connect/", "rb_", name="New", role="gm"),
    writes(SIGNED_IN_GMS, "POST /c/{slug}/connect/keys/{key}/revoke/"),
    writes(SIGNED_IN_GMS, "POST /c/{slug}/connect/apps/{app}/revoke/"),
    reads(OWNER, "GET /c/guests/"),
    reads(NOBODY, "POST /c/guests/roll/", notation="1d20"),
    reads(NOBODY, "GET /c/guests/connect/"),
    # Our objects, asked for under the other campaign's address.
    reads(NOBODY, "POST /c/theirs_open_slug/connect/keys/{key}/revoke/"),
    reads(NOBODY, "POST /c/theirs_open_slug/connect/apps/{app}/revoke/"),
    reads(NOBODY, "POST /c/theirs_open_slug/share/{link}/revoke/"),
    reads(NOBODY, "GET /c/theirs_open_slug/export/", session="{session}"),
    reads(NOBODY, f"GET /c/theirs_open_slug/tables/{PRIVATE}/"),
    # For these, what is sent is the credential.
    reads(ANYONE, "GET /welcome/{welcome}/", "ours_open_name"),
    writes(ANYONE, "POST /welcome/{welcome}/", username="new", password1=PASSWORD, password2=PASSWORD),
    reads(NOBODY, "GET /welcome/wrong/"),
    reads(ANYONE, "GET /welcome/{reset}/{owner}/", "Your username"),
    writes(ANYONE, "POST /welcome/{reset}/{owner}/", new_password1=NEW_PASSWORD, new_password2=NEW_PASSWORD),
    reads(NOBODY, "GET /welcome/wrong/{owner}/"),
    reads(NOBODY, "GET /welcome/{reset}/{user}/"),
    reads(ANYONE, "GET /.well-known/oauth-protected-resource"),
    reads(ANYONE, "GET /.well-known/oauth-authorization-server"),
    writes(ANYONE, "POST /oauth/register", redirect_uris=[CALLBACK], token_endpoint_auth_method="none"),
    reads(
        NOBODY, "POST /oauth/token", grant_type="refresh_token", refresh_token="rbr_ours", client_id="theirs_open_app"
    ),
    writes(ANYONE, "POST /oauth/revoke", token="rbr_ours", client_id="ours_open_app"),
    reads(ACCOUNTS, "GET /oauth/authorize?client_id=theirs_open_app&response_type=code"),
    writes(SIGNED_IN_GMS, f"POST {AUTHORIZE}", "code=", quietly=True, campaign="{slug}", role="gm"),
]
