"""Sample values for the names in `schema/`, so that sqlfluff can render each file by itself."""

from lmdb_sql.catalog.smoothers import SMOOTHERS
from lmdb_sql.catalog.tokenizers import TOKENIZERS
from lmdb_sql.estimation.settings import Variant
from lmdb_sql.templates import GLOBALS

globals().update(GLOBALS)

order, n, length = 3, 3, 3
smoother = SMOOTHERS["kneser-ney"]
variant = Variant(prunes_words=True, has_allowed_words=True, is_padded=True)
main, public, storage, anchor, tokenizer = "main", "lm_books", "storage", "anchor", "tokenizer"
tokens, words, ngrams, rows = "tokens", "words", "ngrams", "ngrams"
texts, item, pad = "texts", "word_id", 0
key, weight, count_type = ["prev_1", "prev_2"], "weight", "integer"
has_fragments = has_shares = has_word_list = has_gaps = is_filtered = keeps_counts = True
keep_case = takes_pieces = counts_blank_lines = False
discounts_table, log_type, asked, ids = "discounts", "double", "asked", "ids"
questions = "select 1 from questions"
parts = [{"storage": "first_part", "order": 3}, {"storage": "second_part", "order": 2}]
has_wildcards = may_be_empty = is_rest = is_pruned = keeps_history = adds_suffixes = True
tokenizers, seed, sentences, histories = TOKENIZERS[:2], 3, "split(context_text)", "histories"
id_type, contexts, message = "integer", "contexts", "message"
ranking, word_files, ngram_files = "word", ["words.parquet"], ["1.parquet", "2.parquet"]
