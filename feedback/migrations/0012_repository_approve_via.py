from django.db import migrations, models

ROUTES = [("issue", "Opens an action issue"), ("pull-request", "Adds the rule to the rules pull request")]


class Migration(migrations.Migration):
    dependencies = [("feedback", "0011_reading")]

    operations = [
        migrations.AddField("repository", "approve_via", models.CharField(choices=ROUTES, default="issue", max_length=20))
    ]
