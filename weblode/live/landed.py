"""Live events in the lake, from which the batch can rebuild everything."""

from datetime import date

import pyarrow as pa

from weblode.home import Home
from weblode.storage.files import StoredPath, parquet_files

LANDED = pa.schema(
    {
        "event_id": pa.string(),  # the key: an event may land twice
        "user_id": pa.string(),
        "item_id": pa.string(),  # null for `search` and `declare`
        "action": pa.string(),
        "at": pa.timestamp("us", "UTC"),
        "value": pa.string(),  # a rating, or the words of a search or a declaration
        "dwell": pa.float64(),  # seconds
        "view_id": pa.string(),  # shared by the two `view` events of a page view, at its opening and its closing
    }
)


def landing_folder(home: Home) -> StoredPath:
    """It holds a folder for each day."""
    return home.lake / "live_events"


def landed_files(home: Home, day: date) -> list[StoredPath]:
    return parquet_files(landing_folder(home) / day.isoformat())
