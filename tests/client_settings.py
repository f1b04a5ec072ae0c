"""A query for each documented view and macro, and the settings that could change its answer."""

import pyarrow as pa

HARMLESS = [
    "default_order = 'desc'",
    "default_null_order = 'nulls_first'",
    "integer_division = true",
    "ieee_floating_point_ops = false",
    "preserve_insertion_order = false",
    "scalar_subquery_error_on_multiple_rows = false",
    "old_implicit_casting = true",
    "TimeZone = 'Asia/Kathmandu'",
]
TEXTS = [
    "The ferry left the old pier at nine. The Ferry left the old town. A gull left the pier.",
    "A storm kept the ferry at the old pier. Nobody left the town at nine!",
    "the gull sat on the ferry, and the gull left the old pier.",
    "Rain fell on the town. Rain kept the gull at the pier.",
]
_ROWS = (
    "with asked as (from (values (1, 'The ferry left the old pier at ten. Rain fell.'), (2, null),"
    " (3, 'A storm kept the gull'), (4, '')) as t(id, body)) "
)
QUERIES = [
    "from corpora",
    "from models",
    "from documents order by document_id asc",
    "from tokens order by sentence_id asc, position asc",
    "from vocabulary order by all asc",
    "from unigram_counts order by all asc",
    "from bigram_counts order by all asc",
    "from trigram_counts order by all asc",
    "from ngram_counts('Port', 4) order by all asc",
    "from ngram_counts('Port', 2) order by all asc",
    "from ngram_counts('Port', 3, context := 'the old') order by all asc",
    "with wet as (from documents where metadata->>'sky' = 'wet')"
    " from ngram_counts('Port', 2, slice := 'wet') order by all asc",
    "from ngram_occurrences('Port', 3) order by all asc",
    "from sentences order by sentence_id asc",
    "from find('Port', 'left the *')",
    "from next_unbounded('Port', 'Nobody left the')",
    "from collocations('Port', min_count := 2)",
    "from keywords('Port', 'harbour', min_count := 1, everything := true)",
    "from trend('Port', ['the old', 'gull'], 'year')",
    _ROWS + "from overlap('Port', 'asked', 'body', n := 3)",
    "select rescored(-1, -2, 3, 1, 2)",
    "from lm_port.ngrams order by n asc, encode(context) asc, encode(word) asc",
    "select lm_port.prob('ferry', 'The'), lm_port.score('The Ferry left the pier. Rain sat.')",
    "from lm_port.next_words('left the')",
    "from lm_port.complete('The ferry left the ')",
    "from lm_port.explain('The Ferry left. Zebras left the town.')",
    _ROWS + "from lm_port.score_table('asked', 'body')",
    "from lm_counted.explain('The ferry sat on zebras.')",
    "from lm_counted.next_words('the', k := 30)",
    "from lm_counted.next_words('zebras', k := 3)",
    "from lm_sky.labels",
    "from lm_sky.next_words('the', label := 'wet')",
    "from lm_sky.classify('rain kept the ferry', k := 2)",
    _ROWS + "select lm_sky.classify(body) from asked order by id asc",
    _ROWS + "from lm_sky.classify_table('asked', 'body')",
]


def fill(store):
    fields = {"year": ["1900", "unknown", None, "899"], "sky": ["dry", "wet", "dry", "wet"]}
    store.import_table(pa.table({"text": TEXTS, **fields}), corpus="Port", keep_case=True)
    store.import_texts(TEXTS[1:], corpus="harbour", keep_case=True)
    store.train("Port", model="port")
    store.train("Port", model="counted", order=2, smoothing="mle")
    store.train("Port", model="sky", by="sky", order=2)
