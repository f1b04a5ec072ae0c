// Says which of two panes is likelier, or why they cannot be compared.
// A side is `{ model, cache, text, isCut, hasBlank, tokens }`, with the end of each sentence among the tokens.

import { bitsOf } from "./shading.js";

const NAMES = ["first", "second"];
const EQUAL_BITS = 0.05;

const unknownWords = (side) => side.tokens.filter((token) => token.is_oov).map((token) => token.word);

/** Returns its words, and the place of the winner if there is one. */
export function verdict(sides) {
  const isSameModel = sides[0].model.key === sides[1].model.key && sides[0].cache === sides[1].cache;
  const [first, second] = sides.map((side) => bitsOf(side.tokens));
  const place = first <= second ? 0 : 1;
  const [winner, loser, gap] = [sides[place], sides[1 - place], Math.abs(first - second)];
  const obstacle = obstacleTo(sides, isSameModel) ?? decidedByUnknownWords(winner, loser, place, isSameModel);
  if (obstacle) return { text: `No verdict: ${obstacle}` };
  if (gap < EQUAL_BITS) return { text: "Both are equally likely." };

  const model = `${winner.model.key}${winner.cache && !loser.cache ? ", remembering the text" : ""}`;
  const subject = isSameModel
    ? `The ${NAMES[place]} text wins. Under ${model}, it is`
    : `The ${NAMES[place]} model, ${model}, wins. It finds the text`;
  if (!isFinite(gap)) return { place, text: `${subject} possible, and the other ${isSameModel ? "is" : "does"} not.` };
  const times = gap < 50 ? (2 ** gap).toLocaleString("en", { maximumSignificantDigits: 2 }) : `10^${Math.round(gap * Math.log10(2))}`;
  const [ours, theirs] = [winner, loser].map((side) => bitsOf(side.tokens) / side.tokens.length);
  const also = winner.tokens.length < loser.tokens.length ? " It is also shorter, and every further token makes a text less likely." : "";
  const shorter = ours > theirs ? ` It wins by being shorter: it has more bits a token, ${ours.toFixed(1)} against ${theirs.toFixed(1)}.` : also;
  return { place, text: `${subject} ${times} times as likely, or ${gap.toFixed(1)} bits less surprising.${shorter}` };
}

function obstacleTo(sides, isSameModel) {
  const [first, second] = sides;
  const unsound = sides.find((side) => !side.model.sums_to_one);
  if (first.model.tokenizer_version !== second.model.tokenizer_version) return "the two models split text into different tokens.";
  if (unsound) return `the scores of ${unsound.model.key} are no probabilities.`;
  if (first.hasBlank || second.hasBlank) return "fill the blank first.";
  if (first.isCut || second.isCut) return "a text is too long to be judged whole.";
  if (!isSameModel && first.text !== second.text) return "both the text and the model differ. Change only one of them.";
  if (sides.every((side) => !isFinite(bitsOf(side.tokens)))) return "both are impossible.";
  return null;
}

/** An unknown word gets the probability of all unknown words together, which flatters it. */
function decidedByUnknownWords(winner, loser, place, isSameModel) {
  const [ours, theirs] = [winner, loser].map(unknownWords);
  const times = (words, word) => words.filter((one) => one === word).length;
  const own = ours.find((word) => times(ours, word) > times(theirs, word));
  if (!own && (isSameModel || !ours.length || winsByKnownWords(winner, loser))) return null;
  return `unknown words would decide it. The ${NAMES[place]} has “${own ?? ours[0]}”, which its model cannot judge.`;
}

/** Two models split one text alike, but each gives unknown words a probability of its own. */
function winsByKnownWords(winner, loser) {
  const isKnown = (_, at) => !winner.tokens[at].is_oov && !loser.tokens[at].is_oov;
  const [ours, theirs] = [winner, loser].map((side) => side.tokens.filter(isKnown));
  return 2 * ours.length > winner.tokens.length && bitsOf(ours) <= bitsOf(theirs) + EQUAL_BITS;
}
