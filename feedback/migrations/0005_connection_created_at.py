from typing import Any

import django.utils.timezone
from django.db import migrations, models


def date_connections(apps: Any, schema_editor: Any) -> None:
    """Dates each connection by its repository, so that a vote cast during the upgrade still counts."""
    repository = apps.get_model("feedback", "Repository").objects.filter(pk=models.OuterRef("repository"))
    connections = apps.get_model("feedback", "Connection").objects.using(schema_editor.connection.alias)
    connections.update(created_at=models.Subquery(repository.values("created_at")[:1]))


class Migration(migrations.Migration):
    dependencies = [("feedback", "0004_comments_by_author_and_path")]

    operations = [
        migrations.AddField("connection", "created_at", models.DateTimeField(default=django.utils.timezone.now)),
        migrations.RunPython(date_connections, migrations.RunPython.noop),
    ]
