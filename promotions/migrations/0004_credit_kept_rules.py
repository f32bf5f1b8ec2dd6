from typing import Any

from django.db import migrations


def credit_kept_rules(apps: Any, schema_editor: Any) -> None:
    """Gives a rule whose retirement came to nothing its approver, and its own issue or PR, back."""
    for promotion in apps.get_model("promotions", "Promotion").objects.filter(events__move="KEEP").distinct():
        events = promotion.events.order_by("created_at", "pk")
        if events.filter(move__in=("RETIRE", "KEEP")).last().move != "KEEP":
            continue
        last = events.filter(move__in=("APPROVE", "REJECT", "UNDO", "REOPEN")).last()
        promotion.item_number, promotion.item_url = None, ""
        if last and last.move == "APPROVE":
            promotion.decided_by, promotion.decided_at = last.actor, last.created_at
            writes = promotion.writes.filter(kind__in=("issue", "pull-request"), retires=False)
            if write := writes.filter(created_at__gte=last.created_at).order_by("pk").last():
                promotion.via, promotion.item_number, promotion.item_url = write.kind, write.number, write.url
        else:
            promotion.decided_by, promotion.decided_at, promotion.via = "whoever committed the patch", None, "patch"
        promotion.save(update_fields=["decided_by", "decided_at", "via", "item_number", "item_url"])


class Migration(migrations.Migration):
    dependencies = [("promotions", "0003_write_holds_and_duplicates")]

    operations = [migrations.RunPython(credit_kept_rules, migrations.RunPython.noop)]
