"""Who may do what. Whoever a rule does not name must be refused, and every route, action and tool needs a rule."""

from tests.access.rules.admin import ADMIN
from tests.access.rules.log import LOG
from tests.access.rules.pages import PAGES
from tests.access.rules.rest import REST
from tests.access.rules.tools import MCP_METHODS, TOOLS

__all__ = ["ADMIN", "LOG", "MCP_METHODS", "OVER_REST", "PAGES", "TOOLS"]

OVER_REST = [*(rule._replace(method="POST", path=f"/v1/tools/{rule.path}") for rule in TOOLS), *REST]
