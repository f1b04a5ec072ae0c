// One text with one model. `update` derives every question from those, so no answer outlives them.

import { Completions } from "./completions.js";
import { button, element, isolated, offer } from "./dom.js";
import { Editor, unitsIn } from "./editor.js";
import { largest, listModels } from "./models.js";
import { showNextWords } from "./next-words.js";
import { Query } from "./query.js";
import { Shading, legend, total } from "./shading.js";
import { corpusLines, wordPanel } from "./word-panel.js";

const ENDINGS = { stop: "", bare: " ¶", cut: " …" };
// So much of the text is repeated before the prose that follows it.
const LEAD = 200;

export class Pane {
  /** The most tokens of context for the bars, or null for all that the model uses. */
  #reach = null;
  /** The chosen token and the last click on Write on, each with the text and model that it is for. */
  #chosen = null;
  #written = null;
  /** The whole sentences that are shaded. */
  #judged = "";
  #models = [];
  /** Two texts are compared whole. A single one is still being typed, so its end does not count. */
  isCompared = false;

  constructor(saved, models, onChange) {
    this.root = document.querySelector("#pane").content.firstElementChild.cloneNode(true);
    document.querySelector("main").append(this.root);
    const part = (this.part = (name) => this.root.querySelector(`.${name}`));
    const query = (names, show) => new Query(names.map(part), show.bind(this), () => this.#showState(onChange));
    this.queries = {
      typing: query(["completions", "guess"], this.#showTyping),
      reading: query(["shaded", "total", "decoder"], this.#showReading),
      word: query(["factor"], this.#showWord),
      lines: query(["corpus"], (hits) => part("corpus").replaceChildren(...(hits ? corpusLines(hits) : []))),
      writing: query(["generated"], this.#showWriting),
    };
    this.editor = new Editor(part("text"), () => this.update());
    this.completions = new Completions(part("completions"), this.editor, this.queries.typing);
    this.shading = new Shading(part("shaded"), (place) => {
      this.#chosen = { subject: this.#subject, place, text: this.#judged };
      this.update();
    });
    this.#listen();
    [part("text").value, part("cache").checked] = [saved.text ?? "", saved.cache ?? false];
    part("temperature").value = part("degrees").value = saved.temperature ?? part("temperature").value;
    this.wanted = saved.model;
    this.editor.grow();
    this.setModels(models);
  }

  #listen() {
    const on = (name, type, act) => {
      this.part(name).addEventListener(type, ({ target }) => {
        act(target);
        this.update();
      });
    };
    on("model", "change", ({ value }) => (this.wanted = value));
    on("cache", "change", () => {});
    on("length", "input", ({ value, max }) => (this.#reach = value === max ? null : Number(value)));
    on("temperature", "input", ({ value }) => (this.part("degrees").value = value));
    on("generate", "click", () => {
      this.#written = { subject: this.#subject, temperature: this.part("temperature").valueAsNumber, click: performance.now() };
    });
  }

  get saved() {
    const { part } = this;
    return { text: part("text").value, model: this.wanted, cache: part("cache").checked, temperature: part("temperature").value };
  }

  /** If the model that was chosen is gone, the largest stands in until it is back. */
  get model() {
    return this.#models.find(({ key }) => key === this.wanted) ?? largest(this.#models);
  }

  setModels(models) {
    this.#models = models;
    this.wanted ??= this.model.key;
    listModels(this.part("model"), models);
    this.part("model").value = this.model.key;
  }

  /** What a chosen token and generated prose belong to. */
  get #subject() {
    const { text, offset } = this.editor.window;
    return JSON.stringify([this.model.key, this.model.version, text, offset]);
  }

  #question(route, body, more) {
    const { name, label, version } = this.model;
    return { path: `page/${encodeURIComponent(name)}/${route}`, body: { ...body, label, version }, ...more };
  }

  update() {
    const [{ text, offset, cut, caret }, cache] = [this.editor.window, this.part("cache").checked];
    const { typing, reading, word, writing } = this.queries;
    const subject = this.#subject;
    if (this.#chosen?.subject !== subject) this.#chosen = null;
    if (this.#written?.subject !== subject) this.#written = null;
    const [chosen, written] = [this.#chosen, this.#written];
    typing.ask(this.#question("typing", { text, caret, cache, reach: this.#reach }, { offset }));
    reading.ask(this.#question("reading", { text, cut, cache }, { offset, isCompared: this.isCompared }));
    word.ask(chosen && this.#question("word", { text: chosen.text, place: chosen.place, cache }));
    this.#askLines();
    writing.ask(written && this.#question("writing", { text, temperature: written.temperature }, { offset, click: written.click }));
    this.part("stale").hidden = !this.model.needs_refresh;
    this.part("gone").hidden = this.model.key === this.wanted;
    this.part("gone").textContent = `The model ${this.wanted} is gone, so ${this.model.key} answers in its place.`;
    this.part("keys").hidden = !this.model.has_words;
    this.onUpdate?.();
  }

  retry() {
    for (const query of Object.values(this.queries)) query.retry();
  }

  /** For the verdict. It is null unless the answer is current. */
  get side() {
    const { tokens, blanks } = this.queries.reading.answer ?? {};
    const [{ text, cut }, cache] = [this.editor.window, this.part("cache").checked];
    return tokens?.length ? { model: this.model, cache, text, isCut: cut.includes(true), hasBlank: blanks.length > 0, tokens } : null;
  }

  #showState(onChange) {
    const queries = Object.values(this.queries);
    const error = queries.find((query) => query.error)?.error;
    Object.assign(this.part("error"), { hidden: !error, textContent: error?.message ?? "" });
    this.part("waiting").hidden = Boolean(error) || !queries.some((query) => query.pending);
    onChange(error);
  }

  #showTyping(answer, question) {
    this.completions.show(answer, question, this.model.has_words);
    showNextWords(this.part, answer, this.model);
  }

  #showReading({ start, end, tokens, blanks, changes }, { body, offset }) {
    const [characters, units] = [[...body.text].slice(start, end), unitsIn(body.text)];
    const place = (at) => offset + units(start + at);
    const replacing = (range, text) => () => this.editor.replace(place(range.start), place(range.end), text);
    // The word that is being typed is not misspelt yet.
    const isTyped = (change) => this.editor.box.matches(":focus") && place(change.end) === this.editor.box.selectionEnd;
    const mends = changes.filter((one) => !isTyped(one)).map((one) => ({ ...one, apply: replacing(one, one.new) }));
    const shown = this.isCompared || body.cut[1] ? tokens : tokens.slice(0, -1);
    this.#judged = characters.join("");
    this.shading.show(characters, shown, mends);
    this.shading.scrollTo(shown.findLastIndex((token) => place(token.start) <= this.editor.box.selectionEnd));
    this.part("legend").replaceChildren(...legend(shown.length, this.#judged.trim().includes("\n")));
    this.part("total").textContent = total(shown);
    this.part("window").hidden = !body.cut.includes(true);

    const row = (title, buttons) => element("div", "offers", element("span", "hint", title), ...buttons);
    const rows = blanks.map((blank, at) => {
      const words = blank.words.map(({ word, prob }) => offer(word, prob, replacing(blank, word)));
      return Object.assign(row(blanks.length > 1 ? `Blank ${at + 1}` : "In the blank", words), { dir: blank.direction });
    });
    const near = mends.toSorted((one, other) => this.#distance(place(one.start)) - this.#distance(place(other.start)));
    const buttons = near.slice(0, 5).map((one) => button("", one.apply, element("s", "", isolated(one.old)), " ", isolated(one.new)));
    this.part("decoder").replaceChildren(...rows, ...(mends.length ? [row("Did you mean", buttons)] : []));
  }

  #distance(place) {
    return Math.abs(place - this.editor.box.selectionEnd);
  }

  #showWord(factor) {
    this.part("factor").replaceChildren(...(factor ? wordPanel(factor, this.model) : []));
    this.#askLines();
  }

  #askLines() {
    const factor = this.queries.word.answer;
    const hasLines = this.model.corpus && factor?.phrase && !factor.is_oov;
    this.queries.lines.ask(hasLines ? this.#question("lines", { text: factor.phrase }) : null);
  }

  #showWriting(answer, question) {
    if (!answer) return this.part("generated").replaceChildren();
    const typed = [...question.body.text];
    const lead = (typed.length > LEAD ? "…" : "") + typed.slice(-LEAD).join("");
    const end = question.offset + question.body.text.length;
    const keep = button("keep", () => this.editor.replace(end, end, answer.text), "Keep it");
    this.part("generated").replaceChildren(element("span", "prose", lead, element("b", "", answer.text), ENDINGS[answer.ending]), " ", keep);
  }
}
