// Why one token has its probability, and where the corpus has it.

import { bars, counted, element, hint, isolated, named, percent, phrase } from "./dom.js";

const exact = (prob) => percent(prob, 3);

function formula(word, context, dir) {
  const given = context.length ? [" | ", Object.assign(element("span", "", ...phrase(context)), { dir })] : [];
  return ["P(", isolated(named(word)), ...given, ")"];
}

export function wordPanel(factor, model) {
  const { word, history, used, probs, mixture, direction } = factor;
  const prob = mixture ? mixture.prob : factor.prob;
  const bits = prob ? `, or ${(0 - Math.log2(prob)).toFixed(1)} bits` : "";
  const rows = probs.map((one, length) => ({
    label: length ? phrase(history.slice(-length)) : ["no context"],
    prob: one,
    isDim: length > used,
  }));
  const ladder = Object.assign(element("div", "bars ladder", ...bars(rows.reverse(), 3)), { dir: direction });
  return [
    element("p", "", element("b", "", ...formula(word, history, direction), ` = ${exact(prob)}`), bits),
    hint(story(factor, model)),
    ...arithmetic(factor),
    element("h3", "", "Its probability after each length of context"),
    ladder,
  ];
}

function story({ is_oov, prob, history, used, ngram_count, context_count }, model) {
  if (is_oov) return "This word is not in the model's vocabulary. The model treats all such words as one.";
  if (prob === null) return "The model has never seen this context, and does not back off.";
  // Only a model that kept every n-gram knows what its corpus did not have.
  const lacks = model.is_whole ? "never saw it" : "has no entry for it";
  const shorter = used ? `the last ${used === 1 ? "token" : `${used} tokens`}` : "the word by itself";
  const backedOff = used < history.length
    ? `The model ${lacks} after all of this context, so it backed off to ${shorter}.`
    : "The model used all of this context.";
  if (ngram_count === null) return backedOff;
  const times = `${counted(ngram_count, "time")} out of ${context_count.toLocaleString("en")}`;
  const where = used ? `After “\u2068${history.slice(-used).map(named).join(" ")}\u2069”` : "Among all tokens";
  return `${backedOff} ${where}, the corpus has it ${times}.`;
}

/** The steps from the stored probability to the one that is shown. */
function arithmetic({ word, history, used, probs, prob, mixture, direction }) {
  const steps = [];
  if (used < history.length && probs[used]) {
    const cost = (prob / probs[used]).toLocaleString("en", { maximumSignificantDigits: 3 });
    const stored = formula(word, history.slice(history.length - used), direction);
    steps.push([`${exact(probs[used])} for `, ...stored, ` × ${cost} for backing off = ${exact(prob)}`]);
  }
  if (mixture) {
    // An unknown word that the text has had is no longer one of those that the model lumps together.
    const hasShare = mixture.prob - mixture.added > 1e-9 * mixture.prob;
    const own = hasShare ? `${exact(prob)} from the model × ${mixture.weight.toFixed(3)} for its share` : "Nothing from the model";
    steps.push([`${own} + ${exact(mixture.added)} from this text = ${exact(mixture.prob)}`]);
  }
  return steps.map((step) => element("p", "step", ...step));
}

export function corpusLines(hits) {
  const lines = hits.map(({ before, match, after, source, source_row }) => {
    const line = Object.assign(element("div", "line", before, element("b", "", match), after), { dir: "auto" });
    return element("li", "", line, element("cite", "hint", source_row ? `${source}, row ${source_row}` : source));
  });
  return [element("h3", "", "In the corpus"), lines.length ? element("ul", "lines", ...lines) : hint("No line has it.")];
}
