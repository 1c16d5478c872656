"""Short digests, by which a record tells whether its inputs have changed."""

import hashlib
import json


def digest(*parts: object) -> str:
    """Return a digest of plain values, which does not depend on the order of a dict's keys."""
    text = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:16]
