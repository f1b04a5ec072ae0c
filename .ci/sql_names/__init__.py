"""Sample values for the names in `schema/`, so that sqlfluff can render each file by itself."""

from lmdb_sql.core.templates import GLOBALS, context_key
from lmdb_sql.core.tokenizers import TOKENIZERS

globals().update(GLOBALS)

order, n, seed, pruned_orders = 3, 3, 3, [1, 2]
main, public, storage, anchor, tokenizer = "main", "lm_books", "storage", "anchor", "tokenizer"
ngrams, rows, contexts, asked, ids, tables = "ngrams", "ngrams", "contexts", "asked", "ids", "draft"
key, weight, ranking, as_text = context_key(3), "weight", "word", "plain"
count_type, id_type, log_type = "integer", "integer", "double"
# In lower case, as the linter wants them.
has_words = backs_off = has_fragments = has_fixed_weight = is_trained = "true"
tokens, count = "weighted_tokens", "sum(weight)"
is_weighted = is_group = is_prose = is_recased = has_characters = "true"
sentence_key, rivals, most_labels = "sentence_id", "rivals", 10_000
keep_case = counts_blank_lines = adds_suffixes = only_others = "true"
part, widest, windows = "part", 200, [(1, 200), (2, 50)]
parts = [{"schema": "first_part", "order": 3}, {"schema": "second_part", "order": 2}]
tokenizers, item, name, folder = TOKENIZERS[:2], "word", "books", "'folder'"
word_files = ngram_files = "['part.parquet']"
origins, value = "origins", "cells.value"
