"""Items and people from the PostgreSQL tables of DSpace 7 and 8. It only reads."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from zoneinfo import ZoneInfo

import psycopg

from weblode.base.errors import WeblodeError
from weblode.pipelines.recommend.batch.items.record import Record, are_works, day_of, split_subjects, web_address

# In DSpace's constants, resource type 2 is an item, 3 is a collection, and action 0 is READ.
ITEMS = """
WITH dublin_core AS NOT MATERIALIZED (
    SELECT v.dspace_object_id AS object, concat_ws('.', f.element, f.qualifier) AS field, v.text_value AS text, v.place
    FROM metadatavalue v
    JOIN metadatafieldregistry f ON f.metadata_field_id = v.metadata_field_id
    JOIN metadataschemaregistry s ON s.metadata_schema_id = f.metadata_schema_id
    WHERE (s.short_id = 'dc' OR (s.short_id = 'dspace' AND f.element = 'entity')) AND v.text_value <> ''
), described AS (
    SELECT object,
        array_agg(text ORDER BY place, text) FILTER (WHERE field = 'title') AS titles,
        array_agg(text ORDER BY place, text) FILTER (WHERE field = 'description.abstract') AS abstracts,
        array_agg(text ORDER BY place, text) FILTER (WHERE field = 'identifier.uri') AS addresses,
        array_agg(text ORDER BY field, place, text)
            FILTER (WHERE field ~ '^subject' AND field !~ '(ddc|lcc|classification)$') AS subjects,
        array_agg(text ORDER BY place, text) FILTER (WHERE field = 'type') AS types,
        array_agg(text) FILTER (WHERE field = 'entity.type') AS entities,
        min(text) FILTER (WHERE field = 'date.accessioned') AS accessioned
    FROM dublin_core GROUP BY object
), files AS (
    SELECT b.item_id, array_agg(f.bitstream_id::text ORDER BY f.bitstream_id) AS ids
    FROM item2bundle b
    JOIN dublin_core named ON named.object = b.bundle_id AND named.field = 'title' AND named.text = 'ORIGINAL'
    JOIN bundle2bitstream f ON f.bundle_id = b.bundle_id
    GROUP BY b.item_id
), open_to_all AS (
    SELECT DISTINCT p.dspace_object AS object
    FROM resourcepolicy p JOIN epersongroup g ON g.uuid = p.epersongroup_id
    WHERE g.name = 'Anonymous' AND p.action_id = 0
        AND coalesce(p.start_date <= %(day)s, true) AND coalesce(p.end_date > %(day)s, true)
), handles AS (
    SELECT resource_id, array_agg(handle ORDER BY handle_id) AS names
    FROM handle WHERE resource_type_id = 2 GROUP BY resource_id
)
SELECT h.names || i.uuid::text || f.ids, d.titles, d.abstracts, d.addresses, d.subjects, d.accessioned,
    d.types, d.entities, collection.handle,
    i.submitter_id::text, (i.in_archive AND i.discoverable AND NOT i.withdrawn AND o.object IS NOT NULL) IS TRUE
FROM item i
JOIN handles h ON h.resource_id = i.uuid
LEFT JOIN (SELECT resource_id::text, min(handle) AS handle FROM handle WHERE resource_type_id = 3 GROUP BY 1) collection
    ON collection.resource_id = to_jsonb(i) ->> 'owning_collection'  -- a view that stands in for item may lack it
LEFT JOIN described d ON d.object = i.uuid
LEFT JOIN files f ON f.item_id = i.uuid
LEFT JOIN open_to_all o ON o.object = i.uuid
ORDER BY i.uuid
"""


def read_database(url: str, day: date, zone: ZoneInfo) -> Iterator[Record]:
    """An item's id is its handle. Statistics and logs also name it by its UUID, or by a file's."""
    with _reading(url) as connection, connection.cursor("items") as rows:
        rows.itersize = 2000
        rows.execute(ITEMS, {"day": day})
        for (handle, *aliases), titles, abstracts, addresses, subjects, accessioned, *rest in rows:
            types, entities, collection, submitter, available = rest
            yield Record(
                handle,
                handle,
                title=titles[0] if titles else None,
                abstract="\n".join([*(titles or ())[1:], *(abstracts or ())]) or None,
                url=web_address(addresses or ()),
                subjects=split_subjects(subjects or ()),
                aliases=aliases,
                owners=[submitter] if submitter else [],
                added_on=day_of(accessioned or "", zone, "ymd"),
                collections=[collection] if collection else [],
                types=types or [],
                available=available and are_works(entities or (), types or ()),
            )


def check_database(url: str) -> str:
    with _reading(url) as connection:
        connection.execute(f"EXPLAIN {ITEMS}", {"day": date.max})
        connection.execute("SELECT email, uuid FROM eperson LIMIT 0")
    return "its tables can be read"


def people_by_email(url: str) -> dict[str, str]:
    """The log names people by e-mail address, and everything else by UUID."""
    with _reading(url) as connection:
        return dict(connection.execute("SELECT lower(email), uuid::text FROM eperson WHERE email IS NOT NULL"))


@contextmanager
def _reading(url: str) -> Iterator[psycopg.Connection]:
    try:
        with psycopg.connect(url, connect_timeout=30) as connection:
            connection.read_only = True
            yield connection
    except psycopg.Error as error:
        raise WeblodeError(
            f"DSpace's database at {url} cannot be read: {str(error).splitlines()[0]}. "
            "Check dspace_database under [recommend], and PGPASSWORD."
        ) from None
