-- Views in place of a model's tables. They name every file, so that a missing one is an error.
{% for table, files in [('vocabulary', word_files), ('ngrams', ngram_files)] %}
    drop table {{ storage }}.{{ table }};
    create view {{ storage }}.{{ table }} as
    select *{% if table == 'ngrams' %} replace (cast(n as utinyint) as n){% endif %}
    from read_parquet([
        {% for file in files %}
            {{ literal(file) }},
        {% endfor %}
    ], hive_partitioning = false);
    comment on view {{ storage }}.{{ table }} is 'Internal: the files of an external model.';
{% endfor %}
