"""Lets SQLite answer the Feedback page's reviewer and path filters from an index.

Its LIKE uses only an index with the NOCASE collation, which PostgreSQL lacks, so the model cannot declare these.
A later migration that rebuilds the comment table drops them, and has to create them again.
"""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

INDEXES = {"comments_by_author": "author_login", "comments_by_path": "path"}


def create_indexes(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    if schema_editor.connection.vendor == "sqlite":
        for name, column in INDEXES.items():
            schema_editor.execute(f"CREATE INDEX {name} ON feedback_comment ({column} COLLATE NOCASE, repository_id)")


def drop_indexes(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for name in INDEXES:
        schema_editor.execute(f"DROP INDEX IF EXISTS {name}")


class Migration(migrations.Migration):

    dependencies = [
        ('feedback', '0003_markers_by_number'),
    ]

    operations = [
        migrations.RunPython(create_indexes, drop_indexes),
    ]
