from datetime import timedelta

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def count_from_the_last_sign_in(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    database = schema_editor.connection.alias
    users = apps.get_model("accounts", "User").objects.using(database)
    for identity in apps.get_model("socialaccount", "SocialAccount").objects.using(database).order_by("last_login"):
        users.filter(pk=identity.user_id).update(access_ends_at=identity.last_login + timedelta(days=14))


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_initial"), ("socialaccount", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.AddField(model_name="user", name="access_ends_at", field=models.DateTimeField(null=True)),
        migrations.AddField(model_name="user", name="membership_checked_at", field=models.DateTimeField(null=True)),
        migrations.RunPython(count_from_the_last_sign_in, migrations.RunPython.noop),
    ]
