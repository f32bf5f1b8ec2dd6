from collections.abc import Callable

from django.db import models


class Addressable(models.Model):
    """A model that has a page. The site supplies the address, through `ABSOLUTE_URL_OVERRIDES` in its settings."""

    get_absolute_url: Callable[[], str]

    class Meta:
        abstract = True
