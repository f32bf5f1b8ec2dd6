from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.utils import timezone


def derive_again(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Asks for a pipeline run, which an imported repository would otherwise never get."""
    schedules = apps.get_model("feedback", "Schedule").objects.using(schema_editor.connection.alias)
    schedules.update(derived_revision=-1, due_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [("feedback", "0006_listeditem_due_at")]

    operations = [
        migrations.RemoveField("library", "fingerprints"),
        migrations.RemoveField("outcome", "stamp"),
        migrations.RemoveField("outcomestate", "checksums"),
        migrations.RemoveField("outcomestate", "last_comment_id"),
        migrations.RemoveField("outcomestate", "last_marker_id"),
        migrations.AddField("library", "revision", models.BigIntegerField(default=-1)),
        migrations.AddField("outcomestate", "revision", models.BigIntegerField(default=-1)),
        migrations.AddField("pullrequest", "revision", models.PositiveBigIntegerField(default=0)),
        migrations.RunPython(derive_again, migrations.RunPython.noop),
    ]
