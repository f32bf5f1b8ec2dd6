from promotions.models.outbox import CHANGES, UNSENT, RulesPull, Write
from promotions.models.promotion import Event, Promotion, Via, WrittenLine, rule_id_of

__all__ = ["CHANGES", "UNSENT", "Event", "Promotion", "RulesPull", "Via", "Write", "WrittenLine", "rule_id_of"]
