"""Makes the references in a campaign's tables follow a table to its new id."""

from rolls.core.limits import MAX_RESULT_LENGTH
from rolls.core.text import shorten
from tables.engine.entry_checks import Problem
from tables.engine.links import Links, reaches
from tables.engine.template import rename_references
from tables.engine.textform import parse_text
from tables.models import Pool, RandomTable
from tables.storage import pools
from tables.storage.writing import TableWrites

_UPDATED = ("text", "words", "refers_to", "version", "updated_at")


class Rename:
    """Planned without the campaign's lock. Thousands of tables may use the renamed one, so they are not parsed.

    Deleted tables are changed too, so that they work when they are brought back.
    """

    def __init__(self, campaign_id: int, renamed: RandomTable, old_id: str, by: str) -> None:
        self._campaign_id, self._old_id, self._new_id = campaign_id, old_id, renamed.slug
        users = RandomTable.objects.filter(campaign_id=campaign_id).exclude(pk=renamed.pk).referring_to(old_id)
        self._users = {user.pk: user for user in users.defer("words")}
        self._old_texts = {pk: user.text for pk, user in self._users.items()}
        for user in self._users.values():
            self._follow(user)
        self._new_keys: dict[int, dict[str, str]] = {}
        self._find_new_keys()
        self._writes = TableWrites(campaign_id, list(self._users.values()), by, _UPDATED)

    def _follow(self, user: RandomTable) -> None:
        user.text = rename_references(user.text, self._old_id, self._new_id)
        if len(self._new_id) > len(self._old_id) and max(map(len, user.text.split("\n"))) > MAX_RESULT_LENGTH:
            parse_text(user.text)  # refuses an entry that the longer id has made too long
        user.store_links(user.links._replace(ids=sorted({*user.links.ids, self._new_id} - {self._old_id})))
        user.derive_words()
        user.version += 1

    def _find_new_keys(self) -> None:
        """A pool knows a row by its text, so the changed tables that have been drawn from need new keys."""
        drawn_from = Pool.objects.filter(campaign_id=self._campaign_id).values_list("table_id", flat=True).distinct()
        for pk in set(drawn_from).intersection(self._users).difference(self._new_keys):
            self._new_keys[pk] = pools.new_keys(self._old_texts[pk], self._users[pk].text)

    def apply_to(self, links: dict[str, Links]) -> None:
        """Changes the links of a campaign's tables to what they will be."""
        links.update({user.slug: user.links for user in self._users.values() if not user.deleted_at})

    def problems(self, links: dict[str, Links]) -> list[Problem]:
        """A computed id is made from values, so it cannot be rewritten."""
        left_behind = [
            table_id
            for table_id, each in sorted(links.items())
            if table_id != self._new_id and reaches(each.patterns, self._old_id)
        ]
        if not left_behind:
            return []
        names = shorten(", ".join(left_behind), 500)
        message = f"Computed ids that could give {self._old_id} do not follow it to {self._new_id}. Check: {names}."
        return [Problem("computed_id", message)]

    def write(self) -> None:
        self._writes.write()
        self._find_new_keys()  # a draw may have opened a pool since the plan was made
        pools.keep_drawn(self._new_keys)
