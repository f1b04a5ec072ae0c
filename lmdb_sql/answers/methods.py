"""The questions that a model answers, whether it is in a store or in memory."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, overload

from lmdb_sql.answers import generation, single_words
from lmdb_sql.answers.asking import Asking
from lmdb_sql.catalog.records import ModelRecord
from lmdb_sql.errors import UsageError
from lmdb_sql.inputs.files import Paths
from lmdb_sql.inputs.passage import Passages
from lmdb_sql.inputs.strings import read_strings
from lmdb_sql.options import check_integer, check_text
from lmdb_sql.pictures.pages import Explanation, NextWords
from lmdb_sql.reporting import log
from lmdb_sql.results import NextWord, Perplexity, WordProb
from lmdb_sql.walking.drawing import Sampling

if TYPE_CHECKING:
    import pyarrow as pa

    from lmdb_sql.answers.unknown_words import UnknownWords

Answer = TypeVar("Answer")


class AskingMethods(ABC):
    name: str

    @abstractmethod
    def ask(self, question: Callable[[Asking], Answer]) -> Answer: ...

    @abstractmethod
    def passages(self, paths: Paths, reading: dict[str, Any]) -> Iterator[Passages]: ...

    def _current(self) -> ModelRecord:
        return self.ask(lambda asking: asking.model)

    @property
    def order(self) -> int:
        return self._current().order

    @property
    def smoothing(self) -> str:
        return self._current().smoothing

    @property
    def tokenizer(self) -> str:
        return self._current().tokenizer.name

    @property
    def ngram_counts(self) -> list[int]:
        """How many n-grams the model has of each order, from 1."""
        return list(self._current().ngrams)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    def prob(self, word: str, context: str = "") -> float | None:
        """P(word | context), or None where an `mle` model has never seen the context."""
        return self.prob_many([word], [context])[0].prob

    def prob_many(self, words: Sequence[str], contexts: Sequence[str] | str = "") -> list[WordProb]:
        """`prob` for each word and its context, or for all after one context."""
        asked = _strings("A word", words)
        given = [contexts] * len(asked) if isinstance(contexts, str) else contexts
        after = _strings("A context", given)
        if len(asked) != len(after):
            raise UsageError(f"There are {len(asked)} words, but {len(after)} contexts.")
        return (
            self.ask(lambda asking: single_words.prob_many(asking, asked, after)) if asked else []
        )

    def next_words(self, context: str = "", k: int = 10, *, prefix: str = "") -> NextWords:
        """The k likeliest words after the context, among those that begin with the prefix."""
        [words] = self.next_words_many([context], k, prefix=prefix)
        return NextWords(words, self._current().sums_to_one)

    def next_words_many(
        self, contexts: Sequence[str], k: int = 10, *, prefix: str = ""
    ) -> list[list[NextWord]]:
        """`next_words` for each context."""
        after = _strings("A context", contexts)
        k, prefix = check_integer("k", k, 1), check_text("The prefix", prefix)
        return self.ask(lambda asking: single_words.next_words_many(asking, after, k, prefix))

    @overload
    def score(self, text: str, *, bos: bool = ..., eos: bool = ...) -> float: ...
    @overload
    def score(self, text: None, *, bos: bool = ..., eos: bool = ...) -> None: ...
    def score(self, text: str | None, *, bos: bool = True, eos: bool = True) -> float | None:
        """log10 P(text). `bos=False` drops the first <s>, and `eos=False` the last </s>."""
        if text is None:
            return None
        from lmdb_sql.answers import scoring
        from lmdb_sql.answers.unknown_words import UnknownWords

        texts, unknown = next(read_strings(check_text("The text", text))).texts, UnknownWords()
        scores = self.ask(partial(scoring.scores, texts=texts, bos=bos, eos=eos))
        if scores.oov[0]:
            unknown.add_scores(texts, scores, eos)
            self._notice(unknown)
        return float(scores.log10_prob[0])

    def score_many(
        self, texts: Iterable[str | None], *, bos: bool = True, eos: bool = True
    ) -> "pa.Table":
        """A row for each text, in order: text, log10_prob, tokens, oov and perplexity."""
        import pyarrow as pa

        return pa.concat_tables(self.score_passages(read_strings(texts), bos, eos))

    def score_files(
        self, paths: Paths, *, bos: bool = True, eos: bool = True, **reading: str | None
    ) -> Iterator["pa.Table"]:
        """`score_many` for the lines, paragraphs or rows of files, a table at a time.

        `reading` takes `lines`, `encoding`, `input_format`, `text_column` and `sheet`.
        """
        return self.score_passages(self.passages(paths, reading), bos, eos)

    def batches(self, runs: Iterable[Passages]) -> Iterator[list[str | None]]:
        from lmdb_sql.corpus.batches import batches

        record = self._current()
        return batches(runs, record.tokenizer, record.order)

    def score_passages(
        self, runs: Iterable[Passages], bos: bool, eos: bool
    ) -> Iterator["pa.Table"]:
        from lmdb_sql.answers.unknown_words import UnknownWords

        unknown = UnknownWords()
        yield from self.tallied_scores(runs, bos, eos, unknown)
        self._notice(unknown)

    def tallied_scores(
        self, runs: Iterable[Passages], bos: bool, eos: bool, unknown: "UnknownWords"
    ) -> Iterator["pa.Table"]:
        """`score_passages` for a caller who deals with unknown words itself."""
        from lmdb_sql.answers import scoring

        for texts in self.batches(runs):
            scores = self.ask(partial(scoring.scores, texts=texts, bos=bos, eos=eos))
            unknown.add_scores(texts, scores, eos)
            yield self.ask(partial(scoring.as_table, texts=texts, found=scores))

    def _notice(self, unknown: "UnknownWords") -> None:
        if unknown.deserve_notice:
            log.warning("%s", unknown.described(self.ask(unknown.cause)))

    def explain(self, text: str, *, bos: bool = True, eos: bool = True) -> Explanation:
        """The factors of `score`, each with the context that it really used."""
        from lmdb_sql.answers import scoring

        asked = check_text("The text", text)
        return Explanation(self.ask(partial(scoring.explain, text=asked, bos=bos, eos=eos)))

    def perplexity(self, texts: Iterable[str | None]) -> Perplexity:
        """The perplexity of all the texts together. Blank ones are left out."""
        return self._perplexity(read_strings(texts))

    def perplexity_of_files(self, paths: Paths, **reading: str | None) -> Perplexity:
        """`perplexity` for files, read as `score_files` reads them."""
        return self._perplexity(self.passages(paths, reading))

    def require_perplexity(self) -> None:
        if not (record := self._current()).sums_to_one:
            raise UsageError(
                f"{record.smoothing} gives scores that do not sum to 1, so it has no perplexity. "
                "Compare texts with `model.score()`, or train another smoothing."
            )

    def _perplexity(self, runs: Iterable[Passages]) -> Perplexity:
        from lmdb_sql.answers import scoring
        from lmdb_sql.answers.unknown_words import UnknownWords

        self.require_perplexity()
        parts, unknown = [], UnknownWords()
        for texts in self.batches(runs):
            scores = self.ask(partial(scoring.scores, texts=texts, bos=True, eos=True))
            unknown.add_scores(texts, scores, eos=True)
            parts.append(scoring.totals(scores))
        self._notice(unknown)
        return scoring.perplexity(parts)

    @overload
    def generate(self, prompt: str = ..., *, count: None = ..., **sampling: Any) -> str: ...
    @overload
    def generate(self, prompt: str = ..., *, count: int, **sampling: Any) -> list[str]: ...
    def generate(
        self, prompt: str = "", *, count: int | None = None, **sampling: Any
    ) -> str | list[str]:
        """A random sentence that begins with the prompt, or a list of `count` of them.

        `sampling` takes `seed`, `temperature` (1; 0 always takes the likeliest word), `top_k`,
        `top_p` (1) and `max_words` (100 beyond the prompt).
        """
        texts = self.ask(
            partial(
                generation.generate,
                prompt=check_text("The prompt", prompt),
                count=1 if count is None else check_integer("count", count, 1),
                sampling=Sampling(**sampling),
            )
        )
        return texts[0] if count is None else texts


def _strings(what: str, values: Iterable[str]) -> list[str]:
    if isinstance(values, str):
        raise UsageError(f"Expected a list of strings, but got the one string {values[:40]!r}.")
    return [check_text(what, value) for value in values]
