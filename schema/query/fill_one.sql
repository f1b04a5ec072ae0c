-- In:  _lm_batch, with one row of text, k and label.
select * from {{ storage }}.fillings(
    (select text from _lm_batch), (select k from _lm_batch), (select label from _lm_batch)
);
