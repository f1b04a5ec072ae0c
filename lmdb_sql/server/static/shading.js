// The text as it was typed, with each token shaded by its surprisal.

import { element } from "./dom.js";

const MOST_BITS = 20;

function shaded(node, bits) {
  const share = bits === null ? 1 : Math.min(Math.max(bits, 0) / MOST_BITS, 1);
  node.style.setProperty("--shade", 0.85 * share ** 1.5);
  return node;
}

export const bitsOf = (tokens) => tokens.reduce((sum, token) => sum + (token.bits ?? Infinity), 0);

export function legend(hasTokens, hasLines) {
  if (!hasTokens) return ["Each word that you type is shaded here by how little the model expected it."];
  const scale = [0, 5, 10, 15, 20].map((bits) => shaded(element("span", "", bits), bits));
  return ["Bits: ", ...scale, ` Choose a word to see why. ¶ is the end of a sentence${hasLines ? ", and every line break ends one" : ""}.`];
}

export function total(tokens) {
  const bits = bitsOf(tokens);
  if (!tokens.length || !isFinite(bits)) return tokens.length ? "impossible" : "";
  return `${bits.toFixed(1)} bits, ${(bits / tokens.length).toFixed(1)} a token`;
}

export class Shading {
  /** The element of each token. */
  #tokens = [];

  constructor(view, onChoose) {
    Object.assign(this, { view, onChoose });
    view.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** Each line is an element of its own, so that it has its own direction. */
  show(characters, tokens, mends) {
    const lines = [element("div", "")];
    const append = (start, end) => {
      const [first, ...more] = characters.slice(start, end).join("").split("\n");
      lines.at(-1).append(first);
      lines.push(...more.map((text) => element("div", "", text)));
    };
    let done = 0;
    this.#tokens = tokens.map(({ word, start, end, bits, is_oov }, place) => {
      const mend = start < end && mends.find((one) => one.start <= start && end <= one.end);
      const node = element("span", "token", word === "</s>" ? "¶" : characters.slice(start, end).join(""));
      node.classList.toggle("unknown", is_oov);
      node.classList.toggle("misspelt", Boolean(mend));
      Object.assign(node, { role: "button", tabIndex: place ? -1 : 0, title: mend ? `Change to ${mend.new}` : "" });
      node.addEventListener("click", () => (mend ? mend.apply() : this.#choose(place)));
      append(done, start);
      lines.at(-1).append(shaded(node, bits));
      done = end;
      return node;
    });
    append(done, characters.length);
    for (const line of lines) line.dir = "auto";
    this.view.replaceChildren(...(tokens.length ? lines : []));
  }

  scrollTo(place) {
    this.view.scrollTop = (this.#tokens[place]?.offsetTop ?? 0) - this.view.clientHeight / 2;
  }

  #choose(place) {
    this.#tokens.forEach((token, at) => {
      token.classList.toggle("chosen", at === place);
      token.tabIndex = at === place ? 0 : -1;
    });
    this.#tokens[place].focus();
    this.onChoose(place);
  }

  #onKey(event) {
    const forward = event.target.matches(":dir(rtl)") ? -1 : 1;
    const step = { ArrowRight: forward, ArrowLeft: -forward, Enter: 0, " ": 0 }[event.key];
    const place = this.#tokens.indexOf(event.target) + step;
    if (!this.#tokens[place]) return;
    event.preventDefault();
    this.#choose(place);
  }
}
