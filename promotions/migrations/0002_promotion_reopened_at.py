from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("promotions", "0001_initial")]

    operations = [migrations.AddField("promotion", "reopened_at", models.DateTimeField(null=True)),
 migrations.AddField("promotion", "discussion_category", models.CharField(blank=True, max_length=100)),]
