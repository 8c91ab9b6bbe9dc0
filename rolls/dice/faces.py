"""The faces of a die that lists them, as in d{0,1..999}."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise


class ListedFaces(Sequence[int]):
    """Faces in ascending order, from ranges that may overlap. It takes memory for each range and not for each face."""

    __slots__ = ("_length", "_places", "_stretches")

    def __init__(self, runs: Iterable[range]) -> None:
        changes: Counter[int] = Counter()
        for run in runs:
            changes[run.start] += 1
            changes[run.stop] -= 1
        self._stretches: list[tuple[int, int]] = []  # the first face of each, and how often each of its faces is listed
        self._places: list[int] = []  # where each stretch starts among all the faces
        self._length = copies = 0
        for first, stop in pairwise(sorted(changes)):
            copies += changes[first]
            if copies:
                self._stretches.append((first, copies))
                self._places.append(self._length)
                self._length += copies * (stop - first)

    @property
    def is_numbered(self) -> bool:
        """Whether the faces are 1, 2, 3 and so on, each once."""
        return self[0] == 1 and self[-1] == len(self) and all(copies == 1 for _, copies in self._stretches)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, place: int) -> int:  # type: ignore[override]  # it takes no slices
        place = range(self._length)[place]  # counts a negative place from the end, and raises IndexError past it
        at = bisect_right(self._places, place) - 1
        first, copies = self._stretches[at]
        return first + (place - self._places[at]) // copies

    def __contains__(self, face: object) -> bool:
        return isinstance(face, int) and face <= self[-1] and self[bisect_left(self, face)] == face
