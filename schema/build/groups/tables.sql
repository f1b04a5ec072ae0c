-- What a group has beside the tables of any model. Its members are numbered by their labels.
create table {{ storage }}.members (
    member_id integer,
    label varchar,
    documents bigint,
    ngrams bigint[]
);

-- One row, as calibration.sql gives it.
create table {{ storage }}.calibration (
    scale double,
    exponent double,
    longest bigint,
    held_out bigint,
    accuracy double,
    loss double,
    prior_weight double
);
