-- In:  the ngrams of each order.
-- Out: two rows per order, with the numbers n1, n2, … of its n-grams that weigh 1, 2, …. The model
--      uses those of its weights; a short fragment, answered as if this order were the highest,
--      uses those of the raw counts. Each member of a group has its own, even if all are 0.
{% for n in range(1, order + 1) %}
    {% for count, for_fragments in [('weight', 'false'), ('raw_count', 'true')] %}
        select
            {% for k in range(1, 7) %}
                cast(count(case when {{ count }} = {{ k }} then 1 end) as double) as n{{ k }},
            {% endfor %}
            {{ 'member_id' if is_group else ROOT }} as member_id,
            {{ n }} as n,
            {{ for_fragments }} as for_fragments
        {% if is_group %}
            from model_members
            left join ngrams_{{ n }} using (member_id)
            group by member_id
        {% else %}
            from ngrams_{{ n }}
        {% endif %}
        {{ between(loop, 'union all') }}
    {% endfor %}
    {{ between(loop, 'union all') }}
{% endfor %}
