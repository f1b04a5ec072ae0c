"""Makes stale models again as they were made: the trained ones, and then those made from them."""

from lmdb_sql.build.mixing import mix
from lmdb_sql.build.pruning import prune
from lmdb_sql.build.settings import Training
from lmdb_sql.build.training import train
from lmdb_sql.core.errors import Error, StoreError, UsageError
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.core.reporting import Progress, log, part_of
from lmdb_sql.core.smoothers import MIXED
from lmdb_sql.db.catalog import all_corpora, all_models, named
from lmdb_sql.db.connection import Database


def refresh(database: Database, progress: Progress) -> list[str]:
    """Each model is a change of its own, so one that fails leaves the others fresh."""
    with database.reading() as session:
        models, corpora = all_models(session), all_corpora(session)
    waiting = [model for model in models if model.is_stale]
    total, done, failures = len(waiting), list[str](), list[str]()
    blocked: list[ModelRecord] = []
    while ready := [one for one in waiting if not any(named(waiting, p) for p in one.parts)]:
        for model in ready:
            waiting.remove(model)
            causes = [f"the model {p} is gone" for p in model.parts if not named(models, p)]
            causes += [f"so does the model {p}" for p in model.parts if named(blocked, p)]
            if model.is_trained and not named(corpora, model.corpus or ""):
                causes.append(f"its corpus {model.corpus} is gone")
            if causes:
                log.warning("The model %s stays stale: %s.", model.name, causes[0])
                blocked.append(model)
                continue
            try:
                _remake(database, model, part_of(progress, len(done) / total, 1 / total))
                done.append(model.name)
            except StoreError:
                raise
            except Error as error:
                failures.append(f"The model {model.name} stays stale. {error}")
                blocked.append(model)
    for model in waiting:
        log.warning("The model %s stays stale: it replaced a model that it needs.", model.name)
    if failures:
        others = [f"Refreshed: {', '.join(done)}."] if done else []
        raise UsageError("\n".join(failures + others))
    return done


def _remake(database: Database, model: ModelRecord, progress: Progress) -> None:
    name, options = model.name, model.options
    with database.writing() as session:
        if model.is_trained:
            training = Training.of(session, model)
            train(database, session, training, model.corpus, name, True, progress)
        elif model.smoothing == MIXED:
            progress(f"Mixing {name}", 0)
            mix(session, options["models"], name, options["weights"], None, True)
        else:
            progress(f"Pruning {name}", 0)
            prune(session, options["model"], name, options, True)
