"""Reads and fills every table. Models come from migrations, so they fit the data whichever version made it."""

from collections.abc import Iterable, Iterator

from cryptography.fernet import Fernet
from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connections
from django.db.models import Model

from feedback.storage import batched
from knowledgesite.runtime.backup.archive import BackupError, Table
from knowledgesite.runtime.backup.values import Column, to_database, to_json

BATCH_ROWS = 50  # A row can hold megabytes.
LEFT_EMPTY = ("sessions.session",)  # Whoever reads a backup must not be able to take over a session.


def read_tables(apps: Apps, cipher: Fernet) -> Iterator[Table]:
    for label, model in _models(apps).items():
        names = list(_columns(model))
        yield Table(label, names, () if label in LEFT_EMPTY else _rows(model, cipher))


def replace_tables(apps: Apps, tables: Iterable[Table], cipher: Fernet) -> None:
    """Replaces every table's rows. Call it in a transaction, where foreign keys are checked last."""
    connection, models = connections["default"], _models(apps)
    table_names = [model._meta.db_table for model in models.values()]
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), table_names, reset_sequences=True))
    unfilled = dict(models)
    for table in tables:
        try:
            _insert(unfilled.pop(table.label), table, cipher)
        except (DataError, IntegrityError) as error:
            cause = str(error).partition("\n")[0]  # The lines after it can quote a whole row.
            raise BackupError(f"This database refuses a row of {table.label}: {cause}.") from error
    if unfilled:
        raise ValueError(f"it lacks {', '.join(unfilled)}")
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)


def _models(apps: Apps) -> dict[str, type[Model]]:
    models = apps.get_models(include_auto_created=True)
    stored = (model for model in models if model._meta.managed and not model._meta.proxy)
    return {model._meta.label_lower: model for model in stored}


def _columns(model: type[Model]) -> dict[str, Column]:
    return {field.attname: field for field in model._meta.local_fields if field.concrete and not field.generated}


def _rows(model: type[Model], cipher: Fernet) -> Iterator[list[object]]:
    columns = _columns(model)
    for row in model._base_manager.order_by("pk").values_list(*columns).iterator(BATCH_ROWS):
        yield [to_json(column, value, cipher) for column, value in zip(columns.values(), row, strict=True)]


def _insert(model: type[Model], table: Table, cipher: Fernet) -> None:
    """Inserts rows in plain SQL, since `bulk_create` would stamp `auto_now` columns with the time of the restore."""
    connection, by_name = connections["default"], _columns(model)
    columns = [by_name[name] for name in table.columns]
    quote = connection.ops.quote_name
    names = ", ".join(quote(str(column.column)) for column in columns)
    statement = f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({', '.join(['%s'] * len(columns))})"
    rows = (
        [to_database(column, value, cipher, connection) for column, value in zip(columns, row, strict=True)]
        for row in table.rows
    )
    with connection.cursor() as cursor:
        for batch in batched(rows, BATCH_ROWS):
            cursor.executemany(statement, batch)
