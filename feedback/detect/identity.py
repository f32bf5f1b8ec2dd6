"""Decides which stored pattern each detected group is, so that patterns keep their identity between runs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from feedback.detect.engine import Group, Member
from feedback.text.stock import StockRequest, shared_stock_request

SAME_SHARE = 0.5  # Of the smaller of two sets of evidence, for them to be one pattern.


@dataclass(frozen=True, slots=True)
class Kept:
    """A pattern that a person has decided or corrected."""

    id: int
    pinned: Sequence[Member]
    removed: frozenset[str]
    gathered: Sequence[Member] = ()
    is_shaped: bool = True  # A person typed it or added to it, so detection's own groups cannot tell what it is.

    @property
    def is_emptied(self) -> bool:
        """Whether a person removed all that it had. What they removed is then all that tells which group it is."""
        return bool(self.removed) and not self.pinned and not self.is_shaped


@dataclass(slots=True)
class Assignment:
    pattern_id: int | None  # None for a new pattern.
    members: dict[str, Member]
    group: Group | None = None  # The best group that it came from.
    positions: list[int] = field(default_factory=list)  # In the engine's index.


def assign(
    groups: Sequence[Group],
    kept: Sequence[Kept],
    undecided: Mapping[int, Iterable[str]],
    numbers: Mapping[str, int],
    fewest: int,
    open_ids: Collection[int] = (),
) -> list[Assignment]:
    """Matches each group to a stored pattern or a new one.

    Kept patterns come first and take in the groups that repeat them, which is why a rejected one cannot return.
    `numbers` gives each marker's PR or discussion; what is left of a group must still span `fewest` of them.
    Those of `undecided` that are in `open_ids` lose nothing to what a kept pattern merely resembles.
    """
    reserved = _keys_continuing(groups, {pk: undecided[pk] for pk in open_ids if pk in undecided})
    stock = _stock_requests(groups, {member.key for each in kept for member in each.gathered})
    kept = [_without_others(each, reserved, stock) for each in kept]
    keeper = _Keeper(kept, first_position=len(groups))
    free = [(position, group) for position, group in enumerate(groups) if not keeper.absorb(position, group)]
    keeper = keeper.without_needless_finds()
    assignments = []
    for position, group in free:
        members = {member.key: member for member in group.members if not keeper.has(member)}
        if len({numbers[key] for key in members}) >= fewest:
            assignments.append(Assignment(None, members, group, [position]))
    _inherit_ids(assignments, undecided)
    return [*keeper.assignments.values(), *assignments]


class _Keeper:
    def __init__(self, kept: Sequence[Kept], first_position: int) -> None:
        self.kept = {pattern.id: pattern for pattern in kept}
        self.emptied = [pattern for pattern in kept if pattern.is_emptied]
        self.assignments = {
            pattern.id: Assignment(pattern.id, {}, positions=[position])
            for position, pattern in enumerate(kept, first_position)
        }
        self.owners: dict[str, list[int]] = defaultdict(list)
        self.taken: list[tuple[int, int, Group]] = []
        self.first_position = first_position
        for pattern in kept:
            for member in pattern.pinned:
                self._give(pattern.id, member)
        offers = [(member, pattern.id) for pattern in kept for member in pattern.gathered]
        for member, pattern_id in sorted(offers, key=lambda offer: -offer[0].closeness):
            self._offer(pattern_id, member)

    def has(self, member: Member) -> bool:
        """Whether these very words are a kept pattern's. Other sentences of the same comment are still free."""
        return any(_overlap(self.assignments[owner].members[member.key], member) for owner in self.owners[member.key])

    def absorb(self, position: int, group: Group) -> bool:
        shared = Counter(owner for member in group.members for owner in self.owners[member.key])
        # A group that a person split is shared by both halves, and neither need hold most of it.
        is_mostly_kept = sum(map(self.has, group.members)) >= SAME_SHARE * len(group.members)
        keys = {member.key for member in group.members}
        emptied = [(each.id, 0) for each in self.emptied if each.id not in shared and keys & each.removed]
        for pattern_id, count in shared.most_common() + emptied:
            pattern = self.kept[pattern_id]
            pinned_here = sum(member.key in keys for member in pattern.pinned)
            holds_its_core = pinned_here >= max(2, SAME_SHARE * len(pattern.pinned))
            if is_mostly_kept or holds_its_core or count + len(keys & pattern.removed) >= SAME_SHARE * len(keys):
                self._take(pattern_id, position, group)
                return True
        return False

    def without_needless_finds(self) -> "_Keeper":
        """Gathering is looser than detection, so a pattern that detection still finds keeps to its groups."""
        found = {
            pattern.id: keys
            for pattern in self.kept.values()
            if (keys := self._found_in(pattern)) or pattern.is_emptied
        }
        kept = [
            replace(each, gathered=[m for m in each.gathered if m.key in found[each.id]]) if each.id in found else each
            for each in self.kept.values()
        ]
        keeper = _Keeper(kept, self.first_position)
        for pattern_id in found:
            keeper.assignments[pattern_id].positions.clear()  # Nor are new markers placed by its seed.
        for taken in self.taken:
            keeper._take(*taken)
        return keeper

    def _found_in(self, pattern: Kept) -> set[str]:
        """The members of its groups, if they hold half of what is pinned."""
        keys = {member.key for owner, _, group in self.taken if owner == pattern.id for member in group.members}
        is_found = sum(member.key in keys for member in pattern.pinned) >= SAME_SHARE * len(pattern.pinned)
        return keys if is_found and not pattern.is_shaped else set()

    def _take(self, pattern_id: int, position: int, group: Group) -> None:
        self.taken.append((pattern_id, position, group))
        assignment = self.assignments[pattern_id]
        assignment.group = assignment.group or group
        assignment.positions.append(position)
        for member in group.members:
            self._offer(pattern_id, member)

    def _offer(self, pattern_id: int, member: Member) -> None:
        is_known = member.key in self.assignments[pattern_id].members or member.key in self.kept[pattern_id].removed
        if not is_known and not self.has(member):
            self._give(pattern_id, member)

    def _give(self, pattern_id: int, member: Member) -> None:
        self.assignments[pattern_id].members[member.key] = member
        self.owners[member.key].append(pattern_id)


def _overlap(one: Member, other: Member) -> bool:
    if one.reading and other.reading:  # A model can find two rules behind the same words.
        return one.reading == other.reading
    return one.text in other.text or other.text in one.text


def _without_others(pattern: Kept, reserved: set[str], stock: Mapping[str, StockRequest]) -> Kept:
    """Leaves out what it gathered from open patterns, and from groups that make another stock request than its own."""
    own = _stock_request(pattern.pinned)
    free = (member for member in pattern.gathered if member.key not in reserved and not pattern.is_emptied)
    return replace(pattern, gathered=[member for member in free if own is None or stock.get(member.key, own) is own])


def _stock_requests(groups: Sequence[Group], keys: set[str]) -> dict[str, StockRequest]:
    """The one that each marker's group makes, for the groups that hold any of these keys."""
    wanted = (group for group in groups if any(member.key in keys for member in group.members))
    found = ((group, _stock_request(group.members)) for group in wanted)
    return {member.key: request for group, request in found if request for member in group.members}


def _stock_request(members: Sequence[Member]) -> StockRequest | None:
    return shared_stock_request([member.text for member in members])


def _keys_continuing(groups: Sequence[Group], patterns: Mapping[int, Iterable[str]]) -> set[str]:
    """The members of the groups that are these patterns, found again."""
    found = [Assignment(None, {member.key: member for member in group.members}) for group in groups]
    _inherit_ids(found, patterns)
    return {key for each in found if each.pattern_id is not None for key in each.members}


def _inherit_ids(assignments: Sequence[Assignment], undecided: Mapping[int, Iterable[str]]) -> None:
    owners: dict[str, list[int]] = defaultdict(list)
    sizes: Counter[int] = Counter()
    for pattern_id, keys in undecided.items():
        for key in keys:
            owners[key].append(pattern_id)
            sizes[pattern_id] += 1
    matches = []
    for index, assignment in enumerate(assignments):
        size = len(assignment.members)
        for pattern_id, shared in Counter(owner for key in assignment.members for owner in owners[key]).items():
            if shared >= SAME_SHARE * min(size, sizes[pattern_id]):
                matches.append((-shared / (size + sizes[pattern_id] - shared), index, pattern_id))
    taken = set()
    for _, index, pattern_id in sorted(matches):
        if assignments[index].pattern_id is None and pattern_id not in taken:
            assignments[index].pattern_id = pattern_id
            taken.add(pattern_id)
