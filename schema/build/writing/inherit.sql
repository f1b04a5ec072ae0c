-- In:  the stored model `part`. Gives a model made from it what it does not yet know of writing.
{% for table, key in [('spellings', 'word, before, after'), ('spacings', 'first, second')] %}
    insert into {{ storage }}.{{ table }}
    select * from {{ part }}.{{ table }}
    where cast([{{ key }}] as varchar) not in (
        select cast([{{ key }}] as varchar) from {{ storage }}.{{ table }}
    );
{% endfor %}
