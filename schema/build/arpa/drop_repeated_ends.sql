-- A widespread recipe for wav2vec2 copies the line of <s> as </s>, above the real one.
-- KenLM goes by the first, so the others are dropped. Out: their lines.
delete from fields_1
where line_number in (
    select parsed_1.line_number
    from parsed_1
    where parsed_1.word_id = '</s>' and parsed_1.fault is null
    order by parsed_1.line_number
    offset 1
)
returning line_number
