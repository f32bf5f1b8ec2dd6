"""Field types for the schemas that the commands' JSON, the exports and the API share."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field, PlainSerializer, WithJsonSchema

# Pydantic would write "Z" where the commands and exports write "+00:00".
Moment = Annotated[
    datetime,
    PlainSerializer(datetime.isoformat, return_type=str, when_used="json"),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]


def one_of(*values: str) -> Any:
    """A field for a string from a list that only exists at run time, and so cannot be a `Literal`."""
    return Field(pattern=f"^({'|'.join(values)})$", json_schema_extra={"enum": list(values)})
