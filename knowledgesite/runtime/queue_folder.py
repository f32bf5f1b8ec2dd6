"""Kombu's filesystem transport, made safe against being killed and bounded in size.

Kombu writes messages and its routing table in place, so a reader can meet half of one, and fails on it.
"""

import hashlib
import json
import logging
import os
import threading
import time
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads

logger = logging.getLogger(__name__)


class Channel(filesystem.Channel):  # type: ignore[misc]
    supports_fanout = False  # Only fanout needs the routing table on disk.

    def get_table(self, exchange: str) -> Any:
        return self.state.exchanges[exchange]["table"]

    def _put(self, queue: str, payload: dict[str, Any], **options: Any) -> None:
        """Stores a wake-up. It replaces an identical one that is waiting, so the folder cannot fill up."""
        folder = Path(self.data_folder_out)
        call = json.dumps([payload["headers"].get("task"), payload["body"]])
        ending = f"{hashlib.sha256(call.encode()).hexdigest()[:16]}.{queue}.msg"
        unfinished = folder / f"{os.getpid()}-{threading.get_ident()}.partial"
        unfinished.write_text(dumps(payload))
        unfinished.replace(next(folder.glob(f"*_{ending}"), folder / f"{time.time_ns()}_{ending}"))

    def _get(self, queue: str) -> Any:
        for file in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg")):
            try:
                content = file.read_bytes()
                file.unlink()
                return loads(content)
            except FileNotFoundError:
                continue  # Another worker has taken it.
            except ValueError:
                logger.warning("A damaged wake-up was dropped; the next tick makes up for it.")
        raise Empty


class Transport(filesystem.Transport):  # type: ignore[misc]
    Channel = Channel
