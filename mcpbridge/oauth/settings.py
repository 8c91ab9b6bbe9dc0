"""The toolkit's part of Django's settings. Every command loads this, so it imports nothing heavy."""

from datetime import timedelta
from typing import Any

APPS = ["oauth2_provider", "mcpbridge.oauth"]

# The toolkit leaves each of RFC 9700's rules off until it is asked.
_BEST_PRACTICES = (
    "ACCESS_TOKEN_TRANSPORT",
    "AUTHZ_RESPONSE_ISS",
    "IMPLICIT_GRANT",
    "PASSWORD_GRANT",
    "PKCE_METHOD",
    "TOKEN_STORAGE",
)

PROVIDER: dict[str, Any] = {
    **{f"COMPLIANT_BCP_RFC9700_{rule}": True for rule in _BEST_PRACTICES},
    "OAUTH2_SERVER_CLASS": "oauthlib.oauth2.WebApplicationServer",  # authorization code and refresh, no more
    "OAUTH2_VALIDATOR_CLASS": "mcpbridge.oauth.validator.Validator",
    "ACCESS_TOKEN_GENERATOR": "mcpbridge.oauth.tokens.new_access_token",
    "REFRESH_TOKEN_GENERATOR": "mcpbridge.oauth.tokens.new_refresh_token",
    "ACCESS_TOKEN_EXPIRE_SECONDS": 3600,
    "REFRESH_TOKEN_EXPIRE_SECONDS": timedelta(days=90),  # of disuse: each refresh starts it again
    "REFRESH_TOKEN_REUSE_PROTECTION": True,
    # Besides these, a client may use http on loopback, or a reversed domain name as its scheme.
    "ALLOWED_REDIRECT_URI_SCHEMES": ["https", "cursor", "lmstudio", "vscode", "vscode-insiders", "windsurf", "zed"],
    "ALLOW_LOCALHOST_LOOPBACK": True,
    "CLEAR_EXPIRED_TOKENS_BATCH_SIZE": 500,
    "CLEAR_EXPIRED_TOKENS_BATCH_INTERVAL": 0.01,  # seconds, in which rolls get the write lock
}
