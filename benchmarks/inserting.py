"""A bulk insert that skips the ORM's work on each plain value, which is most of what `bulk_create` costs."""

from collections.abc import Iterable
from typing import TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models

M = TypeVar("M", bound=models.Model)

ADAPTED = (models.DateField, models.JSONField)


def insert(instances: Iterable[M]) -> list[M]:
    """Stores instances of one model, and gives them their ids. Nobody else may be writing to its table."""
    rows = list(instances)
    if not rows:
        return rows
    database, options = connections[DEFAULT_DB_ALIAS], rows[0]._meta
    fields = [field for field in options.fields if field is not options.auto_field]
    columns = [[getattr(row, field.attname) for row in rows] for field in fields]
    for index, field in enumerate(fields):
        if isinstance(field, ADAPTED):
            columns[index] = [field.get_db_prep_save(value, database) for value in columns[index]]
    names = ", ".join(database.ops.quote_name(str(field.column)) for field in fields)
    places = ", ".join(["%s"] * len(fields))
    with database.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {options.db_table} ({names}) VALUES ({places})", list(zip(*columns, strict=True))
        )
    if options.auto_field:
        newest = type(rows[0])._default_manager.order_by("-pk").values_list("pk", flat=True)[: len(rows)]
        for row, pk in zip(reversed(rows), newest, strict=True):
            row.pk = pk
    return rows
