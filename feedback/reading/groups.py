"""A repository's markers, grouped by the sentences that a model found behind them. Nothing here asks the model."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from feedback.markers import MarkerContext
from feedback.models import Reading, Repository, SentenceGroup
from feedback.text.stance import opposes

if TYPE_CHECKING:
    from feedback.reading.clustering import SentenceSpace


@dataclass(frozen=True, slots=True)
class ReadGroup:
    stored: SentenceGroup | None  # None until a model has been shown it.
    sentences: dict[str, str]  # By marker key.
    all_wordings: list[str]  # Commonest first.
    wordings: list[str]  # The same without outsiders' sentences, which are never shown to a model.
    pr_count: int
    read_by: str

    @property
    def rule(self) -> str:
        return self.stored.rule if self.stored else ""

    @property
    def sentence(self) -> str:
        """What the group asks for, whether or not a model has worded it."""
        return self.rule or self.all_wordings[0]

    @property
    def is_dropped(self) -> bool:
        return self.stored is not None and self.stored.is_dropped


class Grouping:
    """Keeps the groups that a model has seen, adds to them what says the same, and clusters the rest."""

    def __init__(
        self, repository: Repository, contexts: Mapping[str, MarkerContext], typed_rules: Sequence[str] = ()
    ) -> None:
        self._repository = repository
        self._typed_rules = typed_rules
        self._markers: dict[str, list[MarkerContext]] = defaultdict(list)
        self._read_by: dict[str, str] = {}
        self.read_keys: set[str] = set()
        readings = Reading.objects.filter(marker__repository=repository).order_by("marker__key")
        for key, sentences, read_by in readings.values_list("marker__key", "sentences", "read_by"):
            self.read_keys.add(key)
            for sentence in sentences if key in contexts else ():
                self._markers[sentence].append(contexts[key])
                self._read_by[sentence] = read_by

    @cached_property
    def space(self) -> "SentenceSpace":
        from feedback.reading.clustering import SentenceSpace  # Only a repository that is read pays for loading this.

        return SentenceSpace(sorted({*self._markers, *self._typed_rules}))

    @cached_property
    def groups(self) -> list[ReadGroup]:
        return list(self._groups()) if self._markers else []

    def group_for(self, typed_rule: str) -> ReadGroup | None:
        """The group that makes the same request as one of the typed rules."""
        homes = {sentence: group for group in self.groups for sentence in group.all_wordings}
        nearest = self.space.attach([typed_rule], sorted(homes)) if homes else {}
        return homes[nearest[typed_rule]] if nearest else None

    def _groups(self) -> Iterator[ReadGroup]:
        stored = self._repository.sentence_groups.order_by("pk")
        homes = {sentence: group for group in stored for sentence in group.sentences if sentence in self._markers}
        new = sorted(self._markers.keys() - homes.keys())
        homes |= {sentence: homes[known] for sentence, known in self.space.attach(new, sorted(homes)).items()}
        members = defaultdict(list)
        for sentence, group in homes.items():
            # A model may join opposites by mistake, and they are never one pattern.
            members[group, bool(group.rule) and opposes(group.rule, sentence)].append(sentence)
        for (group, is_opposed), sentences in members.items():
            yield self._group(SentenceGroup(pr_count=group.pr_count) if is_opposed else group, sentences)
        for sentences in self.space.cluster([sentence for sentence in new if sentence not in homes]):
            yield self._group(None, sentences)

    def _group(self, stored: SentenceGroup | None, sentences: Sequence[str]) -> ReadGroup:
        numbers = {sentence: {each.record.number for each in self._markers[sentence]} for sentence in sentences}
        commonest = sorted(sentences, key=lambda sentence: -len(numbers[sentence]))
        return ReadGroup(
            stored,
            sentences={each.record.key: text for text in reversed(commonest) for each in self._markers[text]},
            all_wordings=commonest,
            wordings=[text for text in commonest if any(each.is_from_insider for each in self._markers[text])],
            pr_count=len(set().union(*numbers.values())),
            read_by=stored.read_by if stored and stored.rule else self._read_by[commonest[0]],
        )
