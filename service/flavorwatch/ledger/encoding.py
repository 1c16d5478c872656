"""Records as JSON, and the digests that are taken of it."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from flavorwatch.ledger.records import BODIES, Body, Record, kind_of

KINDS: dict[str, type[Body]] = {kind_of(body): body for body in BODIES}

# The converter between a type and JSON.
adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def digest_of(value: object) -> str:
    """Return a short digest of a record's body or a part of one."""
    text = adapter(type(value)).dump_json(value, exclude_defaults=True)
    return hashlib.sha256(text).hexdigest()[:16]


def envelope(record: Record[Any]) -> dict[str, Any]:
    """Return all of a record but its body."""
    return {
        "seq": record.seq,
        "kind": kind_of(type(record.body)),
        "key": record.key,
        "recorded_at": record.recorded_at.isoformat(),
        "who": record.who,
        "why": record.why,
        "software": record.software,
    }


def chain(previous: str, record: Record[Any]) -> str:
    """Return a record's digest, which covers the digest of the record before it.

    Defaults are left out, so that a field added by a later format leaves old digests valid.
    """
    body = adapter(type(record.body)).dump_python(record.body, mode="json", exclude_defaults=True)
    text = json.dumps([previous, envelope(record), body], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()
