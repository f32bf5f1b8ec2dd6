from django.apps import apps


def every_row(apps=apps):
    """By table, for all installed models, or for those of an earlier migration's `apps`."""
    return {
        model._meta.label_lower: list(model._base_manager.order_by("pk").values())
        for model in apps.get_models(include_auto_created=True)
    }
