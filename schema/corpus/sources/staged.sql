-- In:  _lm_rows, a part of the inputs. Out: a row for each of their rows, with its id.
select distinct
    * exclude (metadata),
    _lmdb.row_id(metadata, cast($column as varchar)) as row_id
from _lm_rows
