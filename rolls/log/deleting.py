"""Deletes many rows without keeping new rolls waiting. Call these outside any transaction.

SQLite has one write lock for all campaigns, so each step is a short transaction, and is followed by as long a rest.
"""

from collections.abc import Iterator
from time import monotonic, sleep
from typing import Any

from django.db.models import CASCADE, JSONField, Model, QuerySet, TextField, Value
from django.db.models.deletion import get_candidate_relations_to_delete
from django.db.models.functions import Cast, Coalesce, Length

from rolls.campaigns.models import Campaign, GameSession

# Rows differ a thousandfold in size, so a step is bounded in both ways. A row that is longer still goes alone.
ROWS_IN_A_STEP = 400
CHARACTERS_IN_A_STEP = 500_000
LONGEST_REST_SECONDS = 0.1


def empty_gradually(owner: Campaign | GameSession) -> None:
    """Deletes what belongs to a campaign or a game session, so that deleting the owner itself is then quick."""
    delete_gradually(owner.rolls.order_by("number"))
    _delete_dependents(type(owner), [owner.pk])


def delete_gradually(rows: QuerySet[Any]) -> None:
    """Deletes rows in their order, which an index should give."""
    for step in in_steps(rows):
        _delete_dependents(rows.model, step.values("pk"))
        step.only("pk").delete()


def in_steps(rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
    """Yields a few rows at a time. The caller deletes them, or changes them so that they are no longer among `rows`."""
    while batch := list(rows.values_list("pk", _length_of_a_row(rows.model))[:ROWS_IN_A_STEP]):
        for pks in _split_by_length(batch):
            started = monotonic()
            yield rows.model._base_manager.filter(pk__in=pks)
            sleep(min(monotonic() - started, LONGEST_REST_SECONDS))
        if len(batch) < ROWS_IN_A_STEP:
            return


def _delete_dependents(model: type[Model], pks: Any) -> None:
    """Game sessions are only emptied, since new rolls need one. A campaign also keeps its list of GMs."""
    relations: Any = get_candidate_relations_to_delete(model._meta)
    for relation in relations:
        dependents = relation.related_model._base_manager.filter(**{f"{relation.field.name}__in": pks}).order_by()
        if dependents.model is GameSession:
            _delete_dependents(GameSession, dependents.values("pk"))
        elif relation.on_delete is CASCADE and not dependents.model._meta.auto_created:
            delete_gradually(dependents)


def _length_of_a_row(model: type[Model]) -> Any:
    long_fields = [field.name for field in model._meta.concrete_fields if isinstance(field, TextField | JSONField)]
    return sum((Coalesce(Length(Cast(name, TextField())), 0) for name in long_fields), start=Value(0))


def _split_by_length(batch: list[tuple[Any, int]]) -> Iterator[list[Any]]:
    step: list[Any] = []
    step_length = 0
    for pk, length in batch:
        if step and step_length + length > CHARACTERS_IN_A_STEP:
            yield step
            step, step_length = [], 0
        step.append(pk)
        step_length += length
    yield step
