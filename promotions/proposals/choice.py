"""What a person chooses for a promotion: the wording and where it goes."""

from dataclasses import asdict, dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from promotions.models import Promotion
from promotions.rulefiles.records import Example, Rule
from promotions.rulefiles.targets import target_of

MAX_RULE_CHARACTERS = 1000


@dataclass(frozen=True)
class Choice:
    rule: str
    target: str
    custom_path: str = ""
    reason: str = ""
    scope: tuple[str, ...] = ()
    example: dict[str, str] | None = None  # before, after and path.
    replaced_line: str = ""  # With this, the rule takes the place of that line of `custom_path`.
    assignee: str = ""

    @classmethod
    def of(cls, promotion: Promotion) -> "Choice":
        return cls(
            promotion.rule,
            promotion.target,
            promotion.custom_path,
            promotion.reason,
            tuple(promotion.scope),
            promotion.example,
            promotion.replaced_line,
            promotion.assignee,
        )

    def sharpening(self, path: str, line: str) -> "Choice":
        target = target_of(path)
        return replace(self, target=target.key if target else "custom", custom_path=path, replaced_line=line)

    def as_columns(self) -> dict[str, Any]:
        return asdict(self) | {"scope": list(self.scope)}

    def as_rule(self, rule_id: str, heading: str = "") -> Rule:
        example = None
        if self.example:
            language = PurePosixPath(self.example["path"]).suffix.removeprefix(".")
            example = Example(self.example["before"], self.example["after"], language)
        return Rule(rule_id, self.rule, self.reason, self.scope, example, heading)


def rule_of(promotion: Promotion) -> Rule:
    """The promotion's rule, as it is looked for in a file."""
    return Choice.of(promotion).as_rule(promotion.rule_id)
