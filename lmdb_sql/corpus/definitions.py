"""The definitions of sub-word tokenizers that a store keeps."""

import hashlib
from dataclasses import replace

from lmdb_sql.core.tokenizers import Tokenizer
from lmdb_sql.db.session import Session
from lmdb_sql.text.codecs import Codec, codec_for
from lmdb_sql.text.piece_libraries import download


def fetch(session: Session, tokenizer: Tokenizer) -> Tokenizer:
    """Saves the tokenizer that the user named in the store."""
    return save(session, tokenizer, download(tokenizer))


def digest_of(definition: str) -> str:
    return hashlib.sha256(definition.encode()).hexdigest()


def save(session: Session, tokenizer: Tokenizer, definition: str) -> Tokenizer:
    digest = digest_of(definition)
    if not session.rows("select 1 from _lmdb.tokenizers where digest = ?", digest):
        session.rows("insert into _lmdb.tokenizers values (?, ?)", digest, definition)
    return replace(tokenizer, digest=digest)


def codec_of(session: Session, tokenizer: Tokenizer) -> Codec:
    select = "select definition from _lmdb.tokenizers where digest = $digest"
    digest = tokenizer.digest
    return codec_for(tokenizer, session.value(select, digest=digest) if digest else None)
