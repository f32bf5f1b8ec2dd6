from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("promotions", "0004_credit_kept_rules")]

    operations = [
        migrations.AddField("promotion", "heading", models.TextField(blank=True)),
        migrations.AddField("promotion", "position", models.PositiveIntegerField(null=True)),
    ]
