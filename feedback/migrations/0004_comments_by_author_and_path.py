"""Lets SQLite answer the Feedback page's reviewer and path filters from an index.

Its LIKE uses only an index with the NOCASE collation, which PostgreSQL lacks, so the model cannot declare these.
A later migration that rebuilds the comment table drops them, and has to create them again.
"""

from django.db import migrations

INDEXES = {"comments_by_author": "author_login", "comments_by_path": "path"}


def create_indexes(apps, schema_editor):
    if schema_editor.connection.vendor == "sqlite":
        for name, column in INDEXES.items():
            schema_editor.execute(f"CREATE INDEX {name} ON feedback_comment ({column} COLLATE NOCASE, repository_id)")


def drop_indexes(apps, schema_editor):
    for name in INDEXES:
        schema_editor.execute(f"DROP INDEX IF EXISTS {name}")


class Migration(migrations.Migration):

    dependencies = [
        ('feedback', '0003_markers_by_number'),
    ]

    operations = [
        migrations.RunPython(create_indexes, drop_indexes),
    ]
