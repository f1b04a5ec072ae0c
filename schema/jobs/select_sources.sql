-- Completes corpus/select_text.sql.
create or replace temporary view selected_sources as
select sources.*
from (
    {% include 'shared/sources.sql' %}
) as sources
{% if is_filtered %}
    semi join selected_documents on sources.document_id = selected_documents.document_id
{% endif %}
where sources.corpus_id = getvariable('corpus_id');
