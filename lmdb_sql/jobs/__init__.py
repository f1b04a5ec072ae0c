"""Whole jobs for analysts, each one call. They build on the core, which never imports them.

from lmdb_sql import jobs
jobs.find(store, "bank of the *")
"""

from lmdb_sql.jobs.comparison import compare
from lmdb_sql.jobs.filter_running import Filtered
from lmdb_sql.jobs.filters import Filter
from lmdb_sql.jobs.held_out import outliers, study
from lmdb_sql.jobs.leaks import overlap, overlap_of_files
from lmdb_sql.jobs.rescoring import Rescoring, rescore
from lmdb_sql.jobs.scored_files import classify_file, correct_file, score_file
from lmdb_sql.jobs.searching import find, next_unbounded
from lmdb_sql.jobs.statistics import collocations, keywords, trend
from lmdb_sql.jobs.surprisals import explain_file, explain_files, explain_html

__all__ = [
    "Filter",
    "Filtered",
    "Rescoring",
    "classify_file",
    "collocations",
    "compare",
    "correct_file",
    "explain_file",
    "explain_files",
    "explain_html",
    "find",
    "keywords",
    "next_unbounded",
    "outliers",
    "overlap",
    "overlap_of_files",
    "rescore",
    "score_file",
    "study",
    "trend",
]
