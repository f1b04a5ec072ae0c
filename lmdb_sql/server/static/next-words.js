// The bars of the next words, and the slider that shortens their context.

import { bars, hint, isolated, phrase } from "./dom.js";

export function showNextWords(part, { letters, is_word, context, longest, words, direction }, model) {
  const typed = ["“", isolated(letters), "”"];
  const which = is_word
    ? ["These follow ", ...typed, ", if that is the whole word."]
    : ["These could stand in place of ", ...typed, ", which is not a word of the model."];
  part("which").replaceChildren(...(letters ? which : ["These could come at the caret."]));
  Object.assign(part("length"), { max: longest, value: context.length, disabled: !longest });
  part("context").replaceChildren(...(context.length ? phrase(context) : ["none"]));

  const rows = words.map(({ word, prob }) => ({ label: phrase([word]), prob }));
  const rest = 1 - rows.reduce((sum, row) => sum + row.prob, 0);
  if (rest > 5e-4 && model.sums_to_one) rows.push({ label: ["all others"], prob: rest, isDim: true });
  part("next").replaceChildren(...(words.length ? bars(rows) : [hint("The model has no word for this context.")]));
  part("context").dir = part("next").dir = words.length ? direction : "ltr";
}
