// The text box. The server counts places in code points, and the browser in UTF-16 units.

const WINDOW = 5000;
// The window moves in steps, so that moving the caret seldom changes the question.
const STEP = 1000;

const isLowSurrogate = (unit) => unit >= 0xdc00 && unit <= 0xdfff;

/** Returns a function that turns a place of the server's in a text into one of the browser's. */
export function unitsIn(text) {
  const places = [0];
  for (const character of text) places.push(places.at(-1) + character.length);
  return (place) => places[place];
}

export class Editor {
  #isComposing = false;
  /** After a completion: the text as it left it, and the signs that replace its last space. */
  #taken = null;

  constructor(box, onChange) {
    this.box = box;
    const changed = () => {
      this.grow();
      onChange();
    };
    box.addEventListener("input", changed);
    for (const type of ["selectionchange", "keyup", "pointerup"]) box.addEventListener(type, onChange);
    box.addEventListener("compositionstart", () => (this.#isComposing = true));
    box.addEventListener("compositionend", () => (this.#isComposing = false));
    box.addEventListener("beforeinput", (event) => this.#beforeInput(event));
    new ResizeObserver(() => requestAnimationFrame(() => this.grow())).observe(box.parentElement);
  }

  grow() {
    const { box } = this;
    if (box.value.length < WINDOW) box.style.height = "auto";
    const wanted = box.scrollHeight + box.offsetHeight - box.clientHeight;
    box.style.height = `${Math.min(wanted, innerHeight * 0.6)}px`;
  }

  /** The part of the text around the caret that is judged, and where it lies. */
  get window() {
    const { value, selectionEnd } = this.box;
    const whole = (place) => place + isLowSurrogate(value.charCodeAt(place));
    const wanted = (Math.floor(selectionEnd / STEP) - 3) * STEP;
    const offset = whole(Math.max(0, Math.min(wanted, value.length - WINDOW)));
    const end = whole(Math.min(offset + WINDOW, value.length));
    return {
      text: value.slice(offset, end).toWellFormed(),
      offset,
      cut: [offset > 0, end < value.length],
      caret: [...value.slice(offset, selectionEnd)].length,
    };
  }

  /** Replaces a range of the text. Nothing but execCommand lets Ctrl+Z undo that. */
  replace(start, end, text, closers = "") {
    const { box } = this;
    // A phone's keyboard holds on to the word being typed, and would put it back.
    if (this.#isComposing) box.blur();
    box.focus();
    box.setSelectionRange(start, end);
    document.execCommand("insertText", false, text);
    this.#taken = text.endsWith(" ") ? { value: box.value, caret: box.selectionEnd, closers } : null;
  }

  #beforeInput(event) {
    const [taken, { value, selectionStart }] = [this.#taken, this.box];
    const isAfterIt = taken?.value === value && taken.caret === selectionStart;
    if (isAfterIt && event.data?.length === 1 && taken.closers.includes(event.data)) this.box.selectionStart -= 1;
  }
}
