import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("feedback", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="invitation",
            name="repositories",
            field=models.ManyToManyField(related_name="invitations", to="feedback.repository"),
        ),
        migrations.AddField(
            model_name="signinlink",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="sign_in_links",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
    ]
