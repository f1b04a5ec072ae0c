// Small pieces of the document. Text from a model or a corpus only ever enters it as text nodes.

const MARKERS = { "<s>": "(start)", "</s>": "(end of sentence)" };

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export function button(className, onClick, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", onClick);
  return made;
}

export const hint = (...children) => element("p", "hint", ...children);
export const isolated = (text) => element("bdi", "", text);
export const named = (token) => (Object.hasOwn(MARKERS, token) ? MARKERS[token] : token);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Each token keeps its own direction, and they follow that of the element around them. */
export const phrase = (tokens) => tokens.flatMap((token, at) => [at ? " " : "", isolated(named(token))]);

/** Two digits are enough to compare words. Numbers that are to be multiplied get three. */
export function percent(prob, digits = 2) {
  if (prob === null) return "no estimate";
  const format = { maximumSignificantDigits: digits };
  if (prob === 0 || prob >= 0.001) return `${(100 * prob).toLocaleString("en", format)}%`;
  return `1 in ${(1 / prob).toLocaleString("en", { ...format, notation: prob < 1e-6 ? "compact" : "standard" })}`;
}

/** A label, a bar and a number for each row. */
export function bars(rows, digits) {
  const widest = Math.max(...rows.map((row) => row.prob ?? 0)) || 1;
  return rows.flatMap(({ label, prob, isDim }) => {
    const bar = element("div", isDim ? "bar dim" : "bar");
    bar.style.setProperty("--share", (prob ?? 0) / widest);
    return [element("span", isDim ? "hint" : "", ...label), bar, isolated(percent(prob, digits))];
  });
}

/** A word on offer, with its probability. */
export function offer(word, prob, onClick) {
  return button("", onClick, isolated(word), Object.assign(element("small", "", percent(prob)), { dir: "auto" }));
}
