-- In:  lists of Parquet files. Out: views of them in place of a model's tables. They name every
--      file, so that a missing one is an error.
drop table {{ storage }}.vocabulary;
create or replace view {{ storage }}.vocabulary as
select * from read_parquet({{ word_files }}, hive_partitioning = false);

drop table {{ storage }}.ngrams;
create or replace view {{ storage }}.ngrams as
select * replace (cast(n as utinyint) as n)
from read_parquet({{ ngram_files }}, hive_partitioning = false);
