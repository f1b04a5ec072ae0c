// The completions under the text box, and the keys that take them.

import { element, offer } from "./dom.js";
import { unitsIn } from "./editor.js";

export class Completions {
  #takers = [];
  #marked = 0;
  /** After Escape, Tab leaves the box, until the text changes. */
  #dismissedAt = null;

  constructor(view, editor, query) {
    Object.assign(this, { view, editor, query });
    editor.box.addEventListener("keydown", (event) => this.#onKey(event));
    // Someone who tabs through the page does not mean to write.
    document.addEventListener("keydown", ({ key, target }) => {
      if (key === "Tab" && target !== editor.box) this.#dismissedAt = editor.box.value;
    });
  }

  show({ completions, closers, direction }, { body, offset }, hasWords) {
    const units = unitsIn(body.text);
    this.#takers = completions.map(({ edit }) => () => {
      this.editor.replace(offset + units(edit.start), offset + units(edit.end), edit.text, closers);
    });
    const none = hasWords ? "No word of the model begins like that." : "This model's tokens are not words, so it completes none.";
    const buttons = completions.map(({ word, prob }, place) => offer(word, prob, this.#takers[place]));
    this.view.replaceChildren(...(buttons.length ? buttons : [element("span", "hint", none)]));
    this.view.dir = buttons.length ? direction : "ltr";
    this.#mark(this.#dismissedAt === this.editor.box.value ? null : 0);
  }

  #mark(marked) {
    this.#marked = marked;
    this.view.querySelectorAll("button").forEach((one, place) => one.classList.toggle("marked", place === marked));
  }

  /** A key that comes before the completions do waits for them. */
  async #onKey(event) {
    const [{ query }, { box }] = [this, this.editor];
    const { value, selectionStart, selectionEnd } = box;
    if (event.isComposing || query.error || !(query.pending || query.answer?.completions.length)) return;
    const dismisses = event.key === "Escape";
    const step = event.altKey && { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const takes = event.key === "Tab" && !event.shiftKey && this.#dismissedAt !== value && value && selectionStart === selectionEnd;
    if (!(dismisses || step || takes)) return;
    event.preventDefault();
    this.#dismissedAt = dismisses ? value : null;
    while (query.pending) await query.pending;
    const count = query.answer?.completions.length;
    if (!count || box.value !== value || box.selectionEnd !== selectionEnd) return;
    if (takes) this.#takers[this.#marked ?? 0]();
    else this.#mark(dismisses ? null : ((this.#marked ?? 0) + step + count) % count);
  }
}
