"""Cleans a training set: the rules, for any texts, and for shards on disk."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any, Unpack

import pyarrow as pa

from lmdb_sql.core.errors import Error, UsageError
from lmdb_sql.core.fields import field_text
from lmdb_sql.core.options import Paths, StrPath, check_integer
from lmdb_sql.core.parallel import usable_cores
from lmdb_sql.core.records import Label
from lmdb_sql.core.reporting import Progress, no_progress
from lmdb_sql.files.reading import line_mode, names_in, read_files
from lmdb_sql.files.wrapping import Unwrapper
from lmdb_sql.jobs.filter_exclusion import Exclusion
from lmdb_sql.jobs.filter_folders import Folder
from lmdb_sql.jobs.filter_job import Job
from lmdb_sql.jobs.filter_rules import SCORE_OF, Limit, Rules
from lmdb_sql.jobs.filter_running import Filtered, FilterRun
from lmdb_sql.jobs.filter_scorer import Scorer
from lmdb_sql.jobs.filter_shards import shards_in
from lmdb_sql.store.model import LoadedModel, Model
from lmdb_sql.store.texts import require_perplexity
from lmdb_sql.text.loose_words import MOST_TO_LEAK
from lmdb_sql.text.passages import Reading, ReadOptions
from lmdb_sql.text.strings import read_strings


class Filter:
    """Rules for rows of text. It holds its models loaded, and can be pickled.

    The perplexities are adjusted ones, and `max_oov` and `max_repeated` are shares from 0 to 1.
    `min_ratio` is of `log10_ratio` against a second model. `exclude` names files of test items.
    """

    def __init__(
        self,
        model: Model | LoadedModel | None = None,
        *,
        max_perplexity: Limit | None = None,
        min_perplexity: Limit | None = None,
        max_oov: Limit | None = None,
        max_repeated: float | None = None,
        against: Model | LoadedModel | None = None,
        min_ratio: Limit | None = None,
        exclude: Paths = (),
        exclude_column: str | None = None,
        n: int = 13,
    ) -> None:
        """Sets the rules. With a group, a limit may be a dictionary from labels to numbers.

        Args:
            model: The model that scores the rows. `max_repeated` and `exclude` need none.
            max_perplexity: A row with a higher adjusted perplexity fails.
            min_perplexity: A row with a lower adjusted perplexity fails.
            max_oov: A row with a higher share of unknown words fails.
            max_repeated: A row with a higher share of repeated 5-grams fails.
            against: A second model, for `min_ratio`.
            min_ratio: A row with a lower `log10_ratio` of the two models fails.
            exclude: Files of test items. A row that holds one fails.
            exclude_column: The column of those files that has the items.
            n: A row holds an item if it has so many of its words in a row.
        """
        if against and not model:
            raise UsageError("`against=` needs a first model.")
        exclusion = None
        if exclude:
            length = check_integer("n", n, 1, MOST_TO_LEAK)
            exclusion = Exclusion(_items_in(exclude, exclude_column), length)
        limits = max_repeated, max_oov, min_perplexity, max_perplexity, min_ratio
        scorer = Scorer(_loaded(model), _loaded(against), exclusion)
        self._rules = Rules(scorer, dict(zip(SCORE_OF, limits, strict=True)))

    def _lines(self, lines: str) -> str:
        return line_mode(lines, any(one.tokenizer.is_prose for one in self._rules.scorer.records))

    def judge(
        self, texts: Any, labels: Sequence[Label | None] | None = None, *, lines: str = "auto"
    ) -> pa.Table:
        """Returns a row for each text: its scores, and the `reason` that it fails, or NULL.

        Args:
            texts: The texts.
            labels: The label of each text, which a group needs.
            lines: Whether to join hard-wrapped lines: "auto", "wrapped" or "unwrapped".

        Examples:
            >>> rules = lmdb_sql.jobs.Filter(model, max_oov=0.5)
            >>> rules.judge(["The ship rose.", "Lorem ipsum dolor."])["reason"].to_pylist()
            [None, 'max_oov']
        """
        scorer, unwrapper = self._rules.scorer, Unwrapper(self._lines(lines), "")
        given = [text and unwrapper.text(text) for run in read_strings(texts) for text in run.texts]
        each = [None] * len(given) if labels is None else labels
        if (labels is not None) != bool(scorer.by) or len(each) != len(given):
            raise UsageError("A group needs a label for each text, and no other model takes any.")
        named = [None if label is None else field_text(label) for label in each]
        scores = scorer.scores(given, named, counts_repeats=True)
        return scores.select(scorer.columns).append_column("reason", self._rules.reasons(scores))

    def run(
        self,
        inputs: Paths,
        output: StrPath,
        *,
        keep: float | None = None,
        scores: bool = False,
        rejected: StrPath | None = None,
        column_prefix: str = "",
        threads: int | None = None,
        progress: Progress = no_progress,
        **reading: Unpack[Reading],
    ) -> Filtered:
        """Writes a copy of each shard with only the rows that pass, and returns a summary.

        Args:
            inputs: The shards, as files or folders.
            output: The folder for the copies.
            keep: A percentage. It adds the cut-off that this share of all rows meets.
            scores: Whether to add the scores to the rows.
            rejected: A folder for the rows that fail.
            column_prefix: Put before the names of the new columns, in case those are taken.
            threads: How many worker processes to use. The default is one for each core.
            progress: Called with a description of the step and the share of the job that is done.
            **reading: How to read the files: `lines`, `encoding`, `input_format`, `text_column` and
                `sheet`.
        """
        rules, options, names = self._rules, ReadOptions.of(reading), names_in(inputs)
        self._check_keep(keep)
        if not (rules.names or keep or scores):
            raise UsageError("Give a rule, such as `keep=80`, `max_perplexity=` or `exclude=`.")
        workers = usable_cores() if threads is None else check_integer("threads", threads, 1, 4096)
        shards = shards_in(names, replace(options, lines=self._lines(options.lines)))
        others = None if rejected is None else Folder(rejected, "rejected")
        job = Job(rules, Folder(output, "kept"), others, bool(scores), column_prefix)
        read = [Path(name).resolve() for name in names if os.path.isdir(name)]
        for folder in job.folders:
            folder.check(shards, read)
            read.append(folder.path)
        return FilterRun(shards, workers).run(job, keep, progress)

    def _check_keep(self, keep: object) -> None:
        if keep is None:
            return
        if not isinstance(keep, Real) or not 1 <= float(keep) <= 100:
            raise UsageError(f"`keep=` is a percentage from 1 to 100, such as 80, not {keep!r}.")
        if self._rules.scorer.model is None:
            raise UsageError("`keep=` ranks the rows by a model.")
        if self._rules.ranking in self._rules.limits:
            raise UsageError(f"`keep=` finds the `{self._rules.ranking}=`. Give only one of them.")


def _items_in(files: Paths, column: str | None) -> Iterator[str | None]:
    try:
        for run in read_files(files, ReadOptions(text_column=column), None, True):
            yield from run.texts
    except Error as error:
        raise type(error)(str(error).replace("`text_column=", "`exclude_column=")) from None


def _loaded(model: Model | LoadedModel | None) -> LoadedModel | None:
    if model is None:
        return None
    if not isinstance(model, Model | LoadedModel):
        raise UsageError(f"Expected a model, as `store.model` gives it, not {model!r}.")
    require_perplexity(model.backend)
    return model.load() if isinstance(model, Model) else model
