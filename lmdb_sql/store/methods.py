"""The questions that a model answers, whether it is in a store or in memory."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, overload

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import MOST_THREADS, Paths, check_integer, check_text
from lmdb_sql.core.results import Completion, Perplexity, WordProb
from lmdb_sql.core.weights import Weights
from lmdb_sql.files.pages import Explanation, NextWords
from lmdb_sql.query import completion, generation, single_words
from lmdb_sql.query.drawing import Sampling
from lmdb_sql.query.phrases import MOST_WORDS
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.query.score_options import ScoreOptions, score_options_of
from lmdb_sql.store import frames
from lmdb_sql.store.backend import Backend
from lmdb_sql.text.passages import Reading, ReadOptions
from lmdb_sql.text.strings import read_strings

if TYPE_CHECKING:
    import pyarrow as pa


class Scoring(TypedDict, total=False):
    bos: bool
    eos: bool
    cache: bool
    cache_weights: Weights | None


class Drawing(TypedDict, total=False):
    seed: int | None
    temperature: float
    top_k: int | None
    top_p: float
    max_words: int
    sentences: int
    original: bool
    tokens: bool


class QueryMethods:
    def __init__(self, backend: Backend) -> None:
        self.backend, self.name = backend, backend.record.name

    @property
    def order(self) -> int:
        """The length of the model's longest n-grams."""
        return self.backend.record.order

    @property
    def smoothing(self) -> str:
        """The name of the smoother, or "imported", "mixed" or "pruned"."""
        return self.backend.record.smoothing

    @property
    def tokenizer(self) -> str:
        """The name of the tokenizer that splits the texts that the model is asked about."""
        return self.backend.record.tokenizer.name

    @property
    def ngram_counts(self) -> list[int]:
        """How many n-grams the model has of each order, from 1."""
        return list(self.backend.record.own_ngrams)

    @property
    def is_stale(self) -> bool:
        """Whether a corpus has changed since the model was made; if loaded, by that time."""
        return self.backend.record.is_stale

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    def prob(self, word: str, context: str = "") -> float | None:
        """Returns P(word | context), or None if an `mle` model has never seen the context.

        Args:
            word: Exactly one token. If the model does not know it, the answer is that for `<unk>`.
            context: The words before. Begin with `<s>` to mean the start of a sentence.

        Examples:
            >>> round(model.prob("whale", context="the"), 3)
            0.591
        """
        return self.prob_many([word], [context])[0].prob

    def prob_many(self, words: Sequence[str], contexts: Sequence[str] | str = "") -> list[WordProb]:
        """Returns a row for each word, with its probability after its context.

        Args:
            words: The words.
            contexts: A context for each word, or one string for all.
        """
        asked = _strings("A word", words)
        after = _one_each("context", contexts, "word", len(asked))
        return self.backend.ask(single_words.prob_many, asked, after) if asked else []

    def next_words(
        self,
        context: str = "",
        k: int = 10,
        *,
        prefix: str = "",
        temperature: float = 1,
        order: int | None = None,
    ) -> NextWords:
        """Returns the likeliest words after a context, with their probabilities.

        The list's attribute `context` has the tokens of the context that the model used.

        Args:
            context: The words before. Begin with `<s>` to mean the start of a sentence. A blank at
                the end is left out.
            k: How many words to give.
            prefix: Only words that begin with this are given.
            temperature: Below 1 favours the likely words, and above 1 evens them out.
            order: Only the last `order - 1` tokens of the context are used, as in a shorter model.

        Examples:
            >>> [(row.word, round(row.prob, 2)) for row in model.next_words("the", k=2)]
            [('whale', 0.59), ('ship', 0.18)]
        """
        return self.next_words_many(
            [context], k, prefix=prefix, temperature=temperature, order=order
        )[0]

    def next_words_many(
        self,
        contexts: Sequence[str],
        k: int = 10,
        *,
        prefix: Sequence[str] | str = "",
        temperature: float = 1,
        order: int | None = None,
    ) -> list[NextWords]:
        """Returns the result of `next_words` for each of several contexts.

        Args:
            contexts: The contexts.
            k: How many words to give.
            prefix: How the words must begin: a string for each context, or one for all.
            temperature: Below 1 favours the likely words, and above 1 evens them out.
            order: Only the last `order - 1` tokens of the context are used, as in a shorter model.
        """
        after, k = _strings("A context", contexts), check_integer("k", k, 1)
        starts = _one_each("prefix", prefix, "context", len(after))
        Sampling(temperature=temperature)  # This checks the value.
        order = None if order is None else check_integer("order", order, 1, self.order)
        found = self.backend.ask(single_words.next_words_many, after, k, starts, temperature, order)
        sums_to_one = self.backend.record.sums_to_one or temperature != 1
        return [NextWords(words, sums_to_one, used) for words, used in found]

    def complete(
        self,
        text: str,
        k: int = 5,
        *,
        words: int = 1,
        cache: bool = False,
        cache_weights: Weights | None = None,
    ) -> list[Completion]:
        """Returns the likeliest ways to finish the word that is being typed.

        Args:
            text: All that has been typed. If it ends in a space, the answers are next words.
            k: How many answers to give.
            words: Each answer is a phrase of up to this many words.
            cache: Whether to mix the model with the n-grams of the document so far.
            cache_weights: The 13 weights of that mixture, as `tune_cache` gives them.

        Examples:
            >>> model.complete("The wh")[0].word
            'whale'
        """
        text, k = check_text("The text", text), check_integer("k", k, 1)
        weights = self._score_options(True, True, cache, cache_weights).cache_weights
        length = check_integer("words", words, 1, MOST_WORDS)
        return self.backend.ask(completion.complete, text, k, weights, length)

    def fill(self, text: str, k: int = 5) -> list[Completion]:
        """Returns the likeliest words for a blank, judged by the words on both sides of it.

        Args:
            text: A text with a blank, written as `___` or `[MASK]`. With several, each answer has
                their words in order.
            k: How many answers to give.

        Examples:
            >>> model.fill("The ___ rose.")[0].word
            'whale'
        """
        from lmdb_sql.query.filling import fill

        return self.backend.ask(fill, check_text("The text", text), check_integer("k", k, 1))

    def correct(self, text: str, *, caution: float = 1) -> str:
        """Returns a text with its spelling corrected, and all else exactly as it was.

        Args:
            text: The text.
            caution: From 0 to 10. More breaks fewer right words, and mends fewer wrong ones.

        Examples:
            >>> model.correct("The wahle sank.")
            'The whale sank.'
        """
        from lmdb_sql.query.correction import changes_in, with_changes

        [changes] = self.backend.ask(changes_in, [check_text("The text", text)], caution)
        return with_changes(text, changes)

    def correct_many(
        self,
        texts: Any,
        text_column: str | None = None,
        *,
        caution: float = 1,
        column_prefix: str = "",
    ) -> Any:
        """Corrects many texts, and says what it changed.

        For strings, it returns an Arrow table of `text`, `corrected` and `changes`. A change has
        `start`, `end`, `old`, `new` and `prob`. A table comes back as its own kind.

        Args:
            texts: Strings, or a pandas, Polars or Arrow table.
            text_column: The column of a table that has the text, if it is not called "text".
            caution: From 0 to 10. More breaks fewer right words, and mends fewer wrong ones.
            column_prefix: Put before the names of the new columns, in case those are taken.

        Examples:
            >>> [change] = model.correct_many(["The wahle sank."])["changes"][0].as_py()
            >>> change["start"], change["old"], change["new"]
            (4, 'wahle', 'whale')
        """
        from lmdb_sql.store import corrections

        tables = corrections.tables(self.backend, frames.texts_in(texts, text_column), caution)
        return frames.answered(texts, corrections.COLUMNS, column_prefix, tables)

    def _score_options(
        self, bos: bool, eos: bool, cache: bool, weights: Weights | None
    ) -> ScoreOptions:
        return score_options_of(self.backend.record, bos, eos, cache, weights)

    @overload
    def score(self, text: str, **how: Unpack[Scoring]) -> float: ...
    @overload
    def score(self, text: None, **how: Unpack[Scoring]) -> None: ...
    def score(
        self,
        text: str | None,
        *,
        bos: bool = True,
        eos: bool = True,
        cache: bool = False,
        cache_weights: Weights | None = None,
    ) -> float | None:
        """Returns log10 P(text). The higher it is, the likelier the text.

        Args:
            text: The text, which may have several sentences. None gives None.
            bos: Whether the text begins a sentence, so that its first word follows `<s>`.
            eos: Whether the text ends a sentence, so that its last `</s>` is scored.
            cache: Whether to mix the model with the n-grams of the document so far.
            cache_weights: The 13 weights of that mixture, as `tune_cache` gives them.

        Examples:
            >>> model.score("The whale sank.") > model.score("Sank whale the.")
            True
        """
        if text is None:
            return None
        if self.backend.database is None and not cache and cache_weights is None:
            score = self.backend.predictor.short_score(text, bos, eos)
            if score is not None:
                return score
        from lmdb_sql.store.texts import scored

        how = self._score_options(bos, eos, cache, cache_weights)
        [(_, scores)] = scored(self.backend, read_strings(check_text("The text", text)), how)
        return float(scores.log10_prob[0])

    def score_many(
        self,
        texts: Any,
        text_column: str | None = None,
        *,
        bos: bool = True,
        eos: bool = True,
        cache: bool = False,
        cache_weights: Weights | None = None,
        against: "QueryMethods | None" = None,
        column_prefix: str = "",
        threads: int | None = None,
    ) -> Any:
        """Scores many texts at once.

        For strings, it returns an Arrow table of `text`, `log10_prob`, `tokens`, `oov` and
        `perplexity`. A table comes back as its own kind, with the scores added.

        Args:
            texts: Strings, or a pandas, Polars or Arrow table.
            text_column: The column of a table that has the text, if it is not called "text".
            bos: Whether the text begins a sentence, so that its first word follows `<s>`.
            eos: Whether the text ends a sentence, so that its last `</s>` is scored.
            cache: Whether to mix the model with the n-grams of the document so far.
            cache_weights: The 13 weights of that mixture, as `tune_cache` gives them.
            against: A second model. It adds `log10_ratio`, which is above 0 where the first fits
                better.
            column_prefix: Put before the names of the new columns, in case those are taken.
            threads: How many threads to use. The default is one for each core.

        Examples:
            >>> model.score_many(["The whale sank.", "The squid rose."])["oov"].to_pylist()
            [0, 1]
        """
        from lmdb_sql.store.texts import added_columns, tables

        how = self._score_options(bos, eos, cache, cache_weights)
        runs = frames.texts_in(texts, text_column)
        if threads is not None:
            how = how._replace(threads=check_integer("threads", threads, 1, MOST_THREADS))
        found = tables(self.backend, runs, how, against=backend_of(against))
        return frames.answered(texts, added_columns(against is not None), column_prefix, found)

    def score_files(
        self,
        paths: Paths,
        *,
        bos: bool = True,
        eos: bool = True,
        cache: bool = False,
        cache_weights: Weights | None = None,
        against: "QueryMethods | None" = None,
        **reading: Unpack[Reading],
    ) -> Iterator["pa.Table"]:
        """Scores the lines, paragraphs or rows of files, and yields tables as of `score_many`.

        Args:
            paths: A file or a folder, or a list of them. "-" is standard input.
            bos: Whether the text begins a sentence, so that its first word follows `<s>`.
            eos: Whether the text ends a sentence, so that its last `</s>` is scored.
            cache: Whether to mix the model with the n-grams of the document so far.
            cache_weights: The 13 weights of that mixture, as `tune_cache` gives them.
            against: A second model. It adds `log10_ratio`, which is above 0 where the first fits
                better.
            **reading: How to read the files: `lines`, `encoding`, `input_format`, `text_column` and
                `sheet`.
        """
        from lmdb_sql.store.texts import tables

        runs = self.backend.passages(paths, ReadOptions.of(reading))
        how = self._score_options(bos, eos, cache, cache_weights)
        return tables(self.backend, runs, how, against=backend_of(against))

    def explain(
        self,
        text: str,
        *,
        bos: bool = True,
        eos: bool = True,
        cache: bool = False,
        cache_weights: Weights | None = None,
    ) -> Explanation:
        """Returns the factors of `score`: a row for each token, with the context that it used.

        Args:
            text: The text, which may have several sentences.
            bos: Whether the text begins a sentence, so that its first word follows `<s>`.
            eos: Whether the text ends a sentence, so that its last `</s>` is scored.
            cache: Whether to mix the model with the n-grams of the document so far.
            cache_weights: The 13 weights of that mixture, as `tune_cache` gives them.

        Examples:
            >>> [(row.context, row.word) for row in model.explain("The ship rose", eos=False)]
            [('<s>', 'the'), ('the', 'ship'), ('', 'rose')]
        """
        from lmdb_sql.query import scoring

        asked = check_text("The text", text)
        weights = self._score_options(bos, eos, cache, cache_weights).cache_weights
        rows = self.backend.ask(scoring.explained_rows, asked, bos, eos)
        factors = [factor for factor, _ in rows]
        if weights:
            from lmdb_sql.store.document_cache import explained

            factors = explained(factors, weights)
        return Explanation(factors)

    def perplexity(
        self,
        texts: Iterable[str | None],
        *,
        cache: bool = False,
        cache_weights: Weights | None = None,
    ) -> Perplexity:
        """Measures how well the model predicts some texts, taken together. Lower is better.

        Args:
            texts: The texts. Blank ones are left out.
            cache: Whether to mix the model with the n-grams of the document so far.
            cache_weights: The 13 weights of that mixture, as `tune_cache` gives them.

        Examples:
            >>> result = model.perplexity(["The ship rose."])
            >>> result.tokens, result.perplexity == 10 ** (-result.log10_prob / result.tokens)
            (5, True)
        """
        from lmdb_sql.store.texts import perplexity

        how = self._score_options(True, True, cache, cache_weights)
        return perplexity(self.backend, read_strings(texts), how)

    def perplexity_of_files(
        self,
        paths: Paths,
        *,
        cache: bool = False,
        cache_weights: Weights | None = None,
        **reading: Unpack[Reading],
    ) -> Perplexity:
        """Returns the `perplexity` of the text in files.

        Args:
            paths: A file or a folder, or a list of them. "-" is standard input.
            cache: Whether to mix the model with the n-grams of the document so far.
            cache_weights: The 13 weights of that mixture, as `tune_cache` gives them.
            **reading: How to read the files: `lines`, `encoding`, `input_format`, `text_column` and
                `sheet`.
        """
        from lmdb_sql.store.texts import perplexity

        runs = self.backend.passages(paths, ReadOptions.of(reading))
        return perplexity(self.backend, runs, self._score_options(True, True, cache, cache_weights))

    def tune_cache(self, paths: Paths, **reading: Unpack[Reading]) -> list[float]:
        """Returns the `cache_weights` under which the text in some files is likeliest.

        Args:
            paths: A file or a folder, or a list of them. "-" is standard input.
            **reading: How to read the files: `lines`, `encoding`, `input_format`, `text_column` and
                `sheet`.
        """
        from lmdb_sql.store.document_cache import tuned_weights

        self._score_options(True, True, True, None)  # This refuses a model that takes no cache.
        return tuned_weights(self.backend, self.backend.passages(paths, ReadOptions.of(reading)))

    @overload
    def generate(self, prompt: str = ..., *, count: None = ..., **how: Unpack[Drawing]) -> str: ...
    @overload
    def generate(self, prompt: str = ..., *, count: int, **how: Unpack[Drawing]) -> list[str]: ...
    def generate(
        self,
        prompt: str = "",
        *,
        count: int | None = None,
        seed: int | None = None,
        temperature: float = 1,
        top_k: int | None = None,
        top_p: float = 1,
        max_words: int = 100,
        sentences: int = 1,
        original: bool = False,
        tokens: bool = False,
    ) -> str | list[str]:
        """Draws random text from the model.

        Args:
            prompt: The words that the text begins with.
            count: How many texts to return, as a list. Without it, the result is one string.
            seed: The same seed gives the same text.
            temperature: Below 1 favours the likely words, and 0 always takes the likeliest.
            top_k: Each word is drawn from only so many of the likeliest.
            top_p: Each word is drawn from the fewest words that together have this probability.
            max_words: The most tokens to draw for each sentence.
            sentences: How many sentences each text has.
            original: Whether to reject sentences that mostly copy the corpus. It needs the store.
            tokens: Whether to write the tokens as the model sees them, and not as prose.

        Examples:
            >>> counts = store.train(model="counts", smoothing="mle")
            >>> counts.generate("The ship", seed=1)
            'The ship sank.'
        """
        check_text("The prompt", prompt)
        size = 1 if count is None else check_integer("count", count, 1)
        length = check_integer("sentences", sentences, 1)
        sampling = Sampling(seed, temperature, top_k, top_p, max_words)

        def texts(predictor: Predictor) -> list[str]:
            begun, drawn = generation.generate(predictor, prompt, size, length, sampling, original)
            if tokens:
                return [generation.as_tokens(predictor, prompt, one) for one in drawn]
            return [generation.as_text(predictor, prompt, begun, one) for one in drawn]

        found = self.backend.ask(texts)
        return found[0] if count is None else found

    def tokenize(self, text: str) -> list[list[str]]:
        """Returns the sentences of a text, each as the tokens that the model sees.

        Args:
            text: The text, which may have several sentences.

        Examples:
            >>> model.tokenize("The whale sank. It rose!")
            [['the', 'whale', 'sank', '.'], ['it', 'rose', '!']]
        """
        texts: list[str | None] = [check_text("The text", text)]
        return self.backend.ask(lambda one: one.splitter.sentences(one.codec.texts(texts)[0] or ""))

    def detokenize(self, tokens: Sequence[str]) -> str:
        """Writes tokens as prose, as `generate` would.

        Args:
            tokens: The tokens of one sentence.

        Examples:
            >>> model.detokenize(["the", "whale", "sank", "."])
            'The whale sank.'
        """
        words = list(filter(None, _strings("A token", tokens)))
        return self.backend.ask(generation.as_text, "", [], [words])


def backend_of(model: QueryMethods | None) -> Backend | None:
    if model is not None and not isinstance(model, QueryMethods):
        raise UsageError(f"Expected a model, as `store.model` gives it, not {model!r}.")
    return model.backend if model else None


def _strings(what: str, values: Iterable[str]) -> list[str]:
    if not isinstance(values, Iterable):
        raise UsageError(f"{what} must be a string, not {type(values).__name__}.")
    if isinstance(values, str):
        raise UsageError(f"Expected a list of strings, but got the one string {values[:40]!r}.")
    return [check_text(what, value) for value in values]


def _one_each(what: str, given: Sequence[str] | str, other: str, size: int) -> list[str]:
    values = _strings(f"A {what}", [given] * size if isinstance(given, str) else given)
    if len(values) != size:
        raise UsageError(f"Give a {what} for each {other}: {size}, not {len(values)}.")
    return values
