"""The list of input formats. A reader is imported only when a file needs it."""

from typing import NamedTuple


class InputFormat(NamedTuple):
    reader: str
    """Names a module of `lmdb_sql.files` and its function, as `module:function`."""
    extensions: str = ""
    is_table: bool = False
    """Whether each row is a document. Otherwise the file is one."""


INPUT_FORMATS = {
    "text": InputFormat("plain_text:read"),
    "html": InputFormat("html_text:read", "html htm xhtml"),
    "markdown": InputFormat("markdown:read", "md markdown"),
    "eml": InputFormat("mail:read", "eml"),
    "srt": InputFormat("subtitles:read_srt", "srt"),
    "vtt": InputFormat("subtitles:read_vtt", "vtt"),
    "conllu": InputFormat("treebank:read", "conllu conllup"),
    "kaldi": InputFormat("kaldi:read", is_table=True),
    "fasttext": InputFormat("fasttext:read", is_table=True),
    "csv": InputFormat("delimited:read_csv", "csv", is_table=True),
    "tsv": InputFormat("delimited:read_tsv", "tsv tab", is_table=True),
    "unquoted-tsv": InputFormat("delimited:read_unquoted_tsv", is_table=True),
    "xlsx": InputFormat("workbook:read", "xlsx xlsm", is_table=True),
    "json": InputFormat("json_records:read_json", "json", is_table=True),
    "jsonl": InputFormat("json_records:read_json_lines", "jsonl ndjson jsonlines", is_table=True),
    "parquet": InputFormat("arrow_tables:read_parquet", "parquet pq", is_table=True),
}
