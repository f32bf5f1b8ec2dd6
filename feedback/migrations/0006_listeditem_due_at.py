from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("feedback", "0005_connection_created_at")]

    operations = [migrations.AddField(model_name="listeditem", name="due_at", field=models.DateTimeField(null=True))]
