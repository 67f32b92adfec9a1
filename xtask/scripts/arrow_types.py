"""Writes ai-io's types.arrow and types.parquet: three rows of every type, the last of them null.

Run it in crates/ai-io/tests/files, with pyarrow installed.
"""

import datetime
import decimal
import uuid

import pyarrow as pa
from pyarrow import feather, parquet

WORDS = ["a", "b", None]
CHAT = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Why?"}]
BOTH = {
    "string": pa.array(WORDS),
    "large_string": pa.array(WORDS, pa.large_string()),
    "string_view": pa.array(WORDS, pa.string_view()),
    "binary": pa.array(WORDS, pa.binary()),
    "large_binary": pa.array(WORDS, pa.large_binary()),
    "binary_view": pa.array(WORDS, pa.binary_view()),
    "fixed_binary": pa.array(WORDS, pa.binary(1)),
    "dictionary": pa.array(WORDS).dictionary_encode(),
    "long_view": pa.array(["longer than twelve bytes", "b", None], pa.string_view()),
    "list_view": pa.array([["a"], ["b", None], None], pa.list_view(pa.string())),
    "uuid": pa.array([uuid.UUID(int=2**127 + n).bytes for n in (1, 2)] + [None], pa.uuid()),
    "date": pa.array([datetime.date(2024, 1, 2), datetime.date(1969, 12, 31), None]),
    "time": pa.array([3723, 0, None], pa.time32("s")),
    "timestamp": pa.array([86400, 1, None], pa.timestamp("s")),
    "zoned": pa.array([0, 1500, None], pa.timestamp("ms", "UTC")),
    "decimal": pa.array([decimal.Decimal("0.05"), decimal.Decimal("-0.25"), None]),
    "null": pa.nulls(3),
    "map": pa.array([[("k", 1)], [], None], pa.map_(pa.string(), pa.int32())),
    "structs": pa.array([[{"name": "x", "ok": True, "value": 0.5}], [], None]),
    "lists": pa.array([[[1, None]], [], None]),
    "text": pa.array([CHAT, [], None]),
    "response": pa.array([CHAT[1:], [], None]),
}
ARROW_ONLY = {
    "interval": pa.array([(1, 2, 3), (1, 2, 3), None], pa.month_day_nano_interval()),
    "runs": pa.RunEndEncodedArray.from_arrays([1, 2, 3], WORDS),
    "union": pa.UnionArray.from_sparse(
        pa.array([0, 1, 1], pa.int8()), [pa.array([1, 2, 3]), pa.array(WORDS)]
    ),
    "dictionary_view": pa.DictionaryArray.from_arrays(
        pa.array([0, 1, None], pa.int8()), pa.array(["a", "b"], pa.string_view())
    ),
}
LAST = {"score": pa.array([1.0, 0.5, None])}

feather.write_feather(pa.table(BOTH | ARROW_ONLY | LAST), "types.arrow", chunksize=2)
parquet.write_table(pa.table(BOTH | LAST), "types.parquet", write_statistics=False)
