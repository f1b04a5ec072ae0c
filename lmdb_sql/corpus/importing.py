"""Adds inputs to a corpus, all of them or none."""

from collections.abc import Callable, Iterable

from lmdb_sql.core.constants import MARKERS
from lmdb_sql.core.errors import InputError, UsageError
from lmdb_sql.core.options import MAX_WEIGHTED_TOKENS, Paths, check_name, check_text
from lmdb_sql.core.records import CorpusRecord
from lmdb_sql.core.reporting import Progress, counted, log, no_progress
from lmdb_sql.core.results import ImportSummary
from lmdb_sql.core.templates import render
from lmdb_sql.core.tokenizers import Tokenizer, tokenizer_named
from lmdb_sql.corpus import matching, removal
from lmdb_sql.corpus.appending import Appender
from lmdb_sql.corpus.planning import Destination as Destination
from lmdb_sql.corpus.planning import Input, Plan
from lmdb_sql.corpus.sources import Sources
from lmdb_sql.db.catalog import all_corpora, find_corpus, named
from lmdb_sql.db.connection import Database
from lmdb_sql.db.session import Session
from lmdb_sql.files.places import folders_above, places_of
from lmdb_sql.files.reading import InputFile, input_files, line_mode
from lmdb_sql.files.streams import shown
from lmdb_sql.files.wrapping import unwrapped_cells
from lmdb_sql.text.passages import Passages, ReadOptions


def import_files(
    database: Database,
    paths: Paths,
    options: ReadOptions,
    destination: Destination,
    progress: Progress,
) -> ImportSummary:
    def as_input(file: InputFile) -> Input:
        places = places_of(file.path, database.home)
        return Input(file.name, file.read(), places, folders_above(file.path, database.home), file)

    def inputs_for(tokenizer: Tokenizer) -> list[Input]:
        return [*map(as_input, input_files(paths, options, tokenizer.is_prose, database.path))]

    return _import(database, destination, inputs_for, progress)


def import_object(
    database: Database,
    name: str,
    runs: Iterable[Passages],
    destination: Destination,
    lines: str = "unwrapped",
    places: list[str] | None = None,
    progress: Progress = no_progress,
) -> ImportSummary:
    def inputs_for(tokenizer: Tokenizer) -> list[Input]:
        cells = unwrapped_cells(runs, line_mode(lines, tokenizer.is_prose), name)
        return [Input(name, cells, places or [], [])]

    return _import(database, destination, inputs_for, progress)


def _import(
    database: Database,
    destination: Destination,
    inputs_for: Callable[[Tokenizer], list[Input]],
    progress: Progress,
) -> ImportSummary:
    if destination.replace and destination.append:
        raise UsageError("Give `replace=True` or `append=True`, not both.")
    if destination.id_column is not None:
        check_text("`id_column=`", destination.id_column)
    if destination.weight_column is not None:
        check_text("`weight_column=`", destination.weight_column)
    with database.writing() as session, database.scratch_folder() as folder, session.transaction():
        corpus = _open_corpus(session, destination)
        removal.begin_change(session, corpus)
        plan = Plan(Sources(session, corpus.corpus_id), destination, folder)
        inputs = inputs_for(corpus.tokenizer)
        for done, given in enumerate(inputs):
            progress(f"Reading {shown(given.name)}", matching.READING_SHARE * done / len(inputs))
            plan.add(given)
        # A nightly query may well find nothing.
        if not (plan.arrivals or plan.skipped or plan.replaced or destination.id_column):
            raise InputError(f"There is no text in {', '.join(plan.empty)}. Nothing was imported.")
        summary = ImportSummary(corpus.name, 0, 0, 0, 0, [])
        if plan.arrivals:
            matching.match_rows(session, plan, destination)
            appender = Appender(database, session, corpus, destination.counts_blank_lines)
            summary = appender.append(matching.new_passages(session, plan, progress))
        old_text = removal.drop_sources(session, plan.replaced.values())
        removal.finish_change(session, corpus, bool(summary.documents or old_text.documents))
        _check_size(session, corpus)
        if any(source["places"] for source in plan.arrivals.values()):  # Strings are always added.
            matching.check_overlaps(session, destination)
        _report(session, plan, old_text)
        return summary._replace(skipped=[name for name, _ in plan.skipped])


def _check_size(session: Session, corpus: CorpusRecord) -> None:
    tokens = "sum(cast(weight as hugeint) * (words + 2 * sentences))"
    select = f"select {tokens} from _lmdb.documents where corpus_id = $id"
    if (session.value(select, id=corpus.corpus_id) or 0) > MAX_WEIGHTED_TOKENS:
        raise InputError(
            f"With its weights, the corpus would have more than {MAX_WEIGHTED_TOKENS:.0e} tokens. "
            "Scale the weights down. Nothing was imported."
        )


def _report(session: Session, plan: Plan, old_text: removal.Size) -> None:
    for name, holder in plan.skipped:
        origin = "" if holder.name == name else f", from {shown(holder.name)}"
        if holder.lacks_file_digest:
            origin += ", as an earlier release read it (`replace=True` reads it anew)"
        log.warning("Skipped %s: the corpus has its text already%s.", shown(name), origin)
    sources = [holder.source_id for _, holder in plan.skipped] + [*plan.arrivals]
    if removed := removal.count_removed(session, sources):
        rows = counted(removed, "row")
        log.warning("Left out what was removed: %s. `replace=True` brings that back.", rows)
    if plan.empty:
        log.warning("No text came from %s.", ", ".join(plan.empty))
    totals = session.rows(render("corpus/sources/totals.sql")) if plan.arrivals else []
    for counts in [one for one in totals if one.changed or one.unchanged]:
        log.info("The rows, by their ids: {:,} new, {:,} changed, {:,} unchanged.".format(*counts))
        if counts.returned:
            log.warning("Of the changed rows, %d had been removed, and came back.", counts.returned)
    if old_text.documents and (plan.replaced or not any(counts.changed for counts in totals)):
        log.warning("Removed the old text of %s: %s.", old_text.sources, old_text)
    for name, documents in old_text.left_to.items():
        log.warning("The old text stays where %s has it too: %s.", name, counted(documents, "row"))


def _open_corpus(session: Session, destination: Destination) -> CorpusRecord:
    corpora = all_corpora(session)
    name = destination.corpus
    if name is None:
        name = find_corpus(session, None).name if corpora else "main"
    check_name("corpus", name)
    corpus = named(corpora, name)
    if corpus is None:
        return _create_corpus(session, name, destination)
    has = corpus.tokenizer
    keep_case = has.keep_case if destination.keep_case is None else destination.keep_case
    if tokenizer_named(destination.tokenizer or has.name, keep_case, has.digest) != has:
        raise UsageError(
            f"The corpus {corpus.name} was first imported with the tokenizer {has}, and keeps "
            "that. Leave out `tokenizer=` and `keep_case=`, or name a new `corpus=`."
        )
    return corpus


def _create_corpus(session: Session, name: str, destination: Destination) -> CorpusRecord:
    tokenizer = tokenizer_named(destination.tokenizer or "words", bool(destination.keep_case))
    if tokenizer.has_pieces:
        from lmdb_sql.corpus import definitions

        tokenizer = definitions.fetch(session, tokenizer)
    corpus_id = session.value("select coalesce(max(corpus_id), 0) + 1 from _lmdb.corpora")
    row = corpus_id, name, tokenizer.name, tokenizer.keep_case, tokenizer.digest
    session.rows("insert into _lmdb.corpora values (?, ?, ?, ?, ?, uuid(), uuid())", *row)
    session.run(
        "insert into _lmdb.words select $corpus_id, unnest($ids), unnest($markers)",
        corpus_id=corpus_id,
        ids=list(MARKERS.values()),
        markers=list(MARKERS),
    )
    return find_corpus(session, name)
