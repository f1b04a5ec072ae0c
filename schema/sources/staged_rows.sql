-- In:  _lm_rows, some rows of the inputs. Out: the same, with the id in place of the other cells.
select
    staged.* exclude (metadata),
    _lmdb.row_id(staged.metadata, arrivals.id_column) as row_id
from _lm_rows as staged
inner join _lm_arrivals as arrivals on staged.source_id = arrivals.source_id
