"""Fills the install that the environment names: `python -m benchmarks.fill ROLLS TABLES`. Prints its credentials."""

import json
import random
import sys

from diceproject import install

install.prepare()

from django.conf import settings  # noqa: E402
from django.contrib.auth.models import User  # noqa: E402
from django.db import connection, transaction  # noqa: E402
from django.test import Client  # noqa: E402

from mcpbridge.catalog import TOOLS  # noqa: E402
from rolls.campaigns import callers, services  # noqa: E402
from rolls.campaigns.models import Campaign, Key  # noqa: E402
from rolls.models import Roll  # noqa: E402
from rolls.search import indexing  # noqa: E402
from rolls.statistics import tallies  # noqa: E402
from tables.services.transfer import import_tables  # noqa: E402

REAL_ROLLS = 2_000  # the rest are copies of these
NOTATIONS = ["1d20+5 vs 15"] * 6 + ["1d20+7 adv", "2d6+3", "1d8+4", "8d6", "4d6kh3", "pbta(+2)", "Save: 6#d20+2 vs 15"]
PEOPLE = ["Mira", "Thorn", "Oskar", "Ysolde", ""]
LABELS = ["Attack", "Perception", "Stealth", "Initiative", ""]


def rows(amount, name):
    return "\n".join(f"A {name} with {{{{roll:1d6}}}} marks on it, number {row}" for row in range(amount))


def add_tables(caller, amount):
    for size in (20, 10_000):
        TOOLS["save_table"](caller, {"id": f"rows_{size}", "text": rows(size, "stone")})
    for start in range(0, amount, 500):
        names = (f"table_{number}" for number in range(start, min(amount, start + 500)))
        import_tables(caller, {"files": [{"name": f"{name}.txt", "content": rows(40, name)} for name in names]})


def add_rolls(caller, amount):
    chance = random.Random(1)
    for _ in range(real := min(amount, REAL_ROLLS)):
        marks = {"who": chance.choice(PEOPLE), "label": chance.choice(LABELS), "secret": chance.random() < 0.05}
        if chance.random() < 0.1:
            TOOLS["roll_table"](caller, {"table": chance.choice(["npc_full", "loot", "weather"]), **marks})
        else:
            TOOLS["dice_roll"](caller, {"notation": chance.choice(NOTATIONS), **marks})
    apart = ("id", "number", "session_id")
    columns = ", ".join(field.column for field in Roll._meta.concrete_fields if field.column not in apart)
    copy = (
        f"INSERT INTO rollbook_roll (number, session_id, {columns}) "
        f"SELECT number + %s, %s, {columns} FROM rollbook_roll WHERE campaign_id = %s AND number <= %s ORDER BY number"
    )
    for offset in range(real, amount, REAL_ROLLS):
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(copy, [offset, services.start_session(caller.campaign_id).pk, caller.campaign_id, real])
            Campaign.objects.filter(pk=caller.campaign_id).update(last_number=offset + real)
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # as autovacuum would have
    for chore in (indexing.catch_up, tallies.catch_up):  # as the housekeeping does
        chore()


def credentials(campaign):
    other = Campaign.objects.create(slug="other", name="Other")
    browser = Client()
    browser.force_login(User.objects.create_superuser("gm"))
    return {
        "key": services.issue_key(Key(campaign=campaign, name="Benchmark")),
        "other_key": services.issue_key(Key(campaign=other, name="Benchmark")),
        "campaign_pk": campaign.pk,
        "link": campaign.links.create(role="watcher").token,
        "cookies": {settings.SESSION_COOKIE_NAME: browser.session.session_key},
        "table_pks": dict(campaign.tables.filter(slug__startswith="rows_").values_list("slug", "pk")),
    }


if __name__ == "__main__":
    gm = callers.for_shell("Benchmark")
    add_tables(gm, int(sys.argv[2]))
    add_rolls(gm, int(sys.argv[1]))
    print(json.dumps(credentials(Campaign.objects.get(pk=gm.campaign_id))))
