"""What a name stands for during one draw."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rolls.core.errors import Refusal
from tables.engine.template import read_name
from tables.engine.validation import column_index


class Value(NamedTuple):
    """One text for each draw that was counted and, from a table with columns, the cells of each."""

    items: list[str]
    columns: Sequence[str] = ()
    cells: Sequence[Sequence[str]] = ()

    def column(self, wanted: str, name: str) -> "Value":
        at = column_index(self.columns, wanted, repr(name), "Only a draw from a table with columns has any.")
        return Value([cells[at] for cells in self.cells])


def read_inputs(sent: Mapping[str, str]) -> dict[str, str]:
    """Inputs under the names by which entries know them. One that is blank counts as left out."""
    inputs: dict[str, str] = {}
    for written, value in sent.items():
        if value.strip():
            if (name := read_name(written.strip())) in inputs:
                raise Refusal(f"The input {name!r} is given twice.", "Keep one.")
            inputs[name] = value.strip()
    return inputs


def unset(name: str, table: str) -> Refusal:
    hint = f"Give it as the input {name!r}, or put |as:{name} on an earlier placeholder."
    return Refusal(f"{{{{var:{name}}}}} in {table} is used before it is set.", hint)
