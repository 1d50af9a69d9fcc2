"""The usual names of an edge table's columns."""

import re
from collections import defaultdict
from collections.abc import Sequence

# In order of trust: a table with `from` and `to` may also cite the `source` of each edge.
_ENDS = [
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("src", "trg"),
    ("source", "destination"),
    ("source", "dest"),
    ("origin", "destination"),
    ("origin", "dest"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("ego", "alter"),
    ("bait", "prey"),
    ("citing", "cited"),
    ("follower", "followee"),
]
_WEAK_ENDS = [
    ("parent", "child"),
    ("head", "tail"),
    ("start", "end"),
    ("row", "col"),
    ("u", "v"),
    ("i", "j"),
]
_FILLER = re.compile(r"node|vertex|name|label|id$")
_NUMBERED = re.compile(
    r"(?:node|vertex|id|name|numericid|nodeid|protein|gene|(?:ids?|officialsymbol)?interactor"
    r"|actor|author|person|user|character|item|word|var|column|col|v|x)([12ab])"
)
_ATTRIBUTE = re.compile(
    r"weight|value|count|freq|score|strength|time|date|year|type|sign|label|length|dist|^[nw]?$"
)


def plain(name: object) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


def named_ends(names: Sequence[object], *, weak: bool = False) -> tuple[int, int] | None:
    """The source and target columns. `weak` also trusts names that often mean something else."""
    spelled = [plain(name) for name in names]
    bare = [_FILLER.sub("", name) for name in spelled]
    for keys in (spelled, bare):
        for source, target in _ENDS:
            if source in keys and target in keys:
                return keys.index(source), keys.index(target)
    places = {name: column for column, name in enumerate(spelled)}
    for name, column in places.items():
        if re.match(r"source\D", name) and (twin := "target" + name[6:]) in places:
            return column, places[twin]
    stems = defaultdict(list)
    for column, name in enumerate(spelled):
        if _NUMBERED.fullmatch(name):
            stems[name[:-1]].append((name[-1], column))
    for found in stems.values():
        if [mark for mark, _ in sorted(found)] in (["1", "2"], ["a", "b"]):
            return min(found)[1], max(found)[1]
    for source, target in _WEAK_ENDS if weak else ():
        if source in bare and target in bare:
            return bare.index(source), bare.index(target)
    return None


def is_attribute(name: object) -> bool:
    """Whether a column says something about an edge, and so holds neither of its ends."""
    return bool(_ATTRIBUTE.search(plain(name)))


def is_weight(name: object) -> bool:
    return bool(re.search(r"weight|value|count$|freq|score|strength|^w$", plain(name)))
