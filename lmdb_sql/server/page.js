// The live page. Text from a model or a corpus only ever enters the document as text nodes.

const MOST_BITS = 20;
const MARKERS = { "<s>": "(start)", "</s>": "(end of sentence)" };
// A copy of CJK in scripts.py, which a test compares with it.
const UNSPACED =
  /[\u{2e80}-\u{2fdf}\u{3005}-\u{3007}\u{3021}-\u{3029}\u{3038}-\u{303b}\u{3041}-\u{3096}\u{309d}-\u{309f}\u{30a1}-\u{30fa}\u{30fc}-\u{30ff}\u{31f0}-\u{31ff}\u{3400}-\u{4dbf}\u{4e00}-\u{9fff}\u{f900}-\u{faff}\u{ff66}-\u{ff9f}\u{20000}-\u{3ffff}\u{3000}-\u{30ff}\u{ff00}-\u{ff65}]/u;
const LETTER = String.raw`(?:(?!${UNSPACED.source})[\p{L}\p{M}\p{N}])`;
const LAST_WORD = new RegExp(`${LETTER}(?:${LETTER}|['’]|\\.(?=\\p{N}))*$`, "u");

const $ = (selector) => document.querySelector(selector);
const panes = [];
let models = [];

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const hint = (text) => element("p", "hint", text);
const isolated = (text) => element("bdi", "", text);
const named = (token) => MARKERS[token] ?? token;

function percent(prob) {
  if (prob === null) return "no estimate";
  if (prob === 0 || prob >= 0.001) return `${(100 * prob).toFixed(prob < 0.1 && prob ? 1 : 0)}%`;
  return `1 in ${Number((1 / prob).toPrecision(2)).toLocaleString("en", { notation: "compact" })}`;
}

function shaded(node, bits) {
  const share = bits === null ? 1 : Math.min(Math.max(bits, 0) / MOST_BITS, 1);
  node.style.setProperty("--shade", 0.85 * share ** 1.5);
  return node;
}

/** A label, a bar and a number for each row. */
function bars(rows) {
  const widest = Math.max(...rows.map((row) => row.prob ?? 0)) || 1;
  return rows.flatMap(({ label, prob, isDim }) => {
    const bar = element("div", isDim ? "bar dim" : "bar");
    bar.style.setProperty("--share", (prob ?? 0) / widest);
    return [element("span", isDim ? "hint" : "", isolated(label)), bar, element("span", "", percent(prob))];
  });
}

async function request(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  const response = await fetch(`api/${path}`, body && { ...post, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer. Is lmdb-sql serve still running?");
  });
  const answer = await response.json().catch(() => ({ error: `The server failed (${response.status}).` }));
  if (!response.ok) throw new Error(answer.error);
  return answer.result;
}

/** Each token with the white space before it and its letters as typed, where the text has them. */
function aligned(text, factors) {
  const plain = (part) => part.toLowerCase().replace(/[‘’‚‛]/g, "'").replace(/[“”„‟]/g, '"').replaceAll("ς", "σ");
  let rest = text.normalize("NFC");
  return factors.map(({ word }) => {
    if (word === "</s>") return ["", "¶"];
    const gap = word === "▁" ? "" : rest.match(/^\s*/u)[0];
    const letters = word === "▁" ? rest.match(/^\s*/u)[0] : rest.substr(gap.length, word.length);
    if (word !== "▁" && plain(letters) !== plain(word)) return [" ", word];
    rest = rest.slice(gap.length + letters.length);
    return [gap, letters];
  });
}

class Pane {
  completions = [];
  marked = 0;
  /** The completions that are on their way, if any. */
  awaited = null;
  /** After Escape, Tab leaves the box. */
  isDismissed = false;
  factors = [];
  history = [];
  /** How many tokens of context the user has cut it to, or null for all that the model uses. */
  cut = null;
  turns = {};

  constructor() {
    this.root = $("#pane").content.firstElementChild.cloneNode(true);
    this.text = this.part("text");
    this.text.addEventListener("input", () => this.update());
    this.text.addEventListener("beforeinput", (event) => this.beforeInput(event));
    this.text.addEventListener("keydown", (event) => this.onKey(event));
    this.part("model").addEventListener("change", () => this.update());
    this.part("cache").addEventListener("change", () => this.update());
    this.part("generate").addEventListener("click", () => this.generate());
    this.part("shaded").addEventListener("keydown", (event) => this.onTokenKey(event));
    this.part("length").addEventListener("input", ({ target }) => {
      this.cut = target.value === target.max ? null : target.valueAsNumber;
      this.showNext();
    });
    const showDegrees = () => (this.part("degrees").value = this.part("temperature").value);
    this.part("temperature").addEventListener("input", showDegrees);
    showDegrees();
    $("main").append(this.root);
    this.listModels();
  }

  part(name) {
    return this.root.querySelector(`.${name}`);
  }

  get model() {
    return models.find(({ key }) => key === this.part("model").value);
  }

  get hasWords() {
    return this.model.tokenizer.startsWith("words") || this.model.tokenizer === "whitespace";
  }

  get hasPieces() {
    return /^(hf|sp):/.test(this.model.tokenizer);
  }

  listModels() {
    const select = this.part("model");
    const chosen = this.model?.key;
    const label = (one) => `${one.key} · order ${one.order}${one.is_stale ? " · stale" : ""}`;
    select.replaceChildren(...models.map((one) => new Option(label(one), one.key)));
    if (chosen) select.value = chosen;
  }

  ask(method, body) {
    const { name, label } = this.model;
    return request(`models/${encodeURIComponent(name)}/${method}`, method === "find" ? body : { ...body, label });
  }

  /** Shows an answer, unless a later question of its kind has been asked meanwhile. */
  async latest(kind, question, show, showError = (error) => this.showError(error)) {
    const turn = (this.turns[kind] = Symbol());
    const isLatest = () => this.turns[kind] === turn;
    await question.then(
      (answer) => isLatest() && show(answer),
      (error) => isLatest() && showError(error),
    );
  }

  showError(error) {
    Object.assign(this.part("error"), { hidden: !error, textContent: error?.message ?? "" });
  }

  joined(tokens) {
    return this.model.tokenizer === "chars" ? tokens.join("").replaceAll("▁", " ") : tokens.join(" ");
  }

  async update() {
    const body = { text: this.text.value, cache: this.part("cache").checked };
    const completing = this.hasWords ? this.ask("complete", body) : Promise.resolve([]);
    const explaining = this.ask("explain", { ...body, eos: false });
    this.showError(null);
    // Keys must not act on the words that were offered for an earlier text.
    this.completions = [];
    const awaited = this.latest("complete", completing, (found) => this.showCompletions(found, 0)).then(() => {
      if (this.awaited === awaited) this.awaited = null;
    });
    this.awaited = awaited;
    this.isDismissed = false;
    await this.latest("explain", explaining, (factors) => this.showFactors(body.text, factors));
  }

  showCompletions(found, marked) {
    Object.assign(this, { completions: found, marked });
    const buttons = found.map(({ word, prob }, place) => {
      const button = element("button", place === marked ? "marked" : "", isolated(word));
      button.append(element("small", "", percent(prob)));
      button.addEventListener("click", () => this.take(word));
      return button;
    });
    const none = this.hasWords ? "No word of the model begins like that." : "This model's tokens are not words, so it completes none.";
    this.part("completions").replaceChildren(...(found.length ? buttons : [element("span", "hint", none)]));
    this.part("keys").hidden = !this.hasWords;
  }

  /** A key that comes before the completions do waits for them. */
  async onKey(event) {
    const { value, selectionStart } = this.text;
    if (event.isComposing || !this.hasWords || !(this.awaited || this.completions.length)) return;
    const dismisses = event.key === "Escape";
    const step = event.altKey && { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const takes = event.key === "Tab" && !event.shiftKey && !this.isDismissed && value && selectionStart === value.length;
    if (!(dismisses || step || takes)) return;
    event.preventDefault();
    this.isDismissed = dismisses;
    while (this.awaited) await this.awaited;
    const count = this.completions.length;
    if (!count || this.text.value !== value) return;
    if (takes) this.take(this.completions[this.marked].word);
    else this.showCompletions(this.completions, dismisses ? null : ((this.marked ?? 0) + step + count) % count);
  }

  take(word) {
    const typed = this.text.value;
    const partial = this.model.tokenizer === "whitespace" ? /\S*[^\s.!?]$/u : LAST_WORD;
    const kept = typed.replace(partial, "");
    // A quote that follows something closes, and so wants a space after it.
    const gap = /[.,;:!?)”]$|[^\s(-]["'’_]$/u.test(kept) ? " " : "";
    this.replace(kept.length, UNSPACED.test(word) ? word : `${gap}${word} `);
    this.textWhenTaken = this.text.value;
  }

  /** Replaces the end of the text. Nothing but execCommand lets Ctrl+Z undo that. */
  replace(start, text) {
    this.text.focus();
    this.text.setSelectionRange(start, this.text.value.length);
    document.execCommand("insertText", false, text);
  }

  /** Punctuation takes the place of the space that came with a completion. */
  beforeInput(event) {
    const { value, selectionStart } = this.text;
    const isAfterIt = value === this.textWhenTaken && value.endsWith(" ") && selectionStart === value.length;
    if (isAfterIt && /^[.,;:!?)]$/u.test(event.data ?? "")) this.text.selectionStart -= 1;
  }

  showFactors(text, factors) {
    this.factors = factors;
    const tokens = aligned(text, factors).flatMap(([gap, letters], place) => {
      const token = element("span", factors[place].is_oov ? "token unknown" : "token", letters);
      Object.assign(token, { role: "button", tabIndex: place ? -1 : 0 });
      token.addEventListener("click", () => this.choose(place));
      return [gap, shaded(token, factors[place].surprisal_bits)];
    });
    const scale = [0, 5, 10, 15, 20].map((bits) => shaded(element("span", "", bits), bits));
    this.part("shaded").replaceChildren(...tokens);
    this.part("legend").replaceChildren(
      ...(factors.length ? ["Bits: ", ...scale, " Choose a word to see why."] : ["Each word that you type is shaded here by how little the model expected it."]),
    );
    this.bits = factors.reduce((sum, factor) => sum + (factor.surprisal_bits ?? Infinity), 0);
    const total = `${this.bits.toFixed(1)} bits, ${(this.bits / factors.length).toFixed(1)} a token`;
    this.part("total").textContent = !factors.length ? "" : isFinite(this.bits) ? total : "impossible";
    this.turns.ladder = this.turns.lines = null;
    this.part("factor").replaceChildren();
    this.history = this.historyAtEnd(text);
    this.showNext();
    showVerdict();
  }

  /** The tokens of its sentence that come before a place, after <s>. */
  historyAt(place) {
    const words = this.factors.slice(0, place).map(({ word }) => word);
    return ["<s>", ...words.slice(words.lastIndexOf("</s>") + 1)];
  }

  historyAtEnd(text) {
    const hasEnded = this.model.tokenizer.startsWith("words") && /[.!?。！？]["”’')]*\s$/u.test(text);
    const last = this.factors.at(-1);
    if (text.endsWith("\n") || (hasEnded && !/\p{L}/u.test(last.word))) return ["<s>"];
    if (this.hasPieces) return ["<s>", ...(text.split("\n").at(-1).match(/\S+/gu) ?? [])];
    const isUnfinished = this.hasWords && last?.is_oov && !/\s$/u.test(text);
    return this.historyAt(this.factors.length - (isUnfinished ? 1 : 0));
  }

  showNext() {
    const longest = Math.min(this.history.length, this.model.order - 1);
    const length = Math.min(this.cut ?? longest, longest);
    const tokens = this.history.slice(this.history.length - length);
    Object.assign(this.part("length"), { max: longest, value: length, disabled: !longest });
    this.part("context").replaceChildren(isolated(length ? this.joined(tokens.map(named)) : "none"));
    this.latest("next", this.ask("next_words", { context: this.joined(tokens) }), (words) => {
      const rows = words.map(({ word, prob }) => ({ label: named(word), prob }));
      const rest = 1 - rows.reduce((sum, row) => sum + row.prob, 0);
      if (rest > 5e-4 && this.model.smoothing !== "stupid-backoff") {
        rows.push({ label: "all others", prob: rest, isDim: true });
      }
      this.part("next").replaceChildren(...(words.length ? bars(rows) : [hint("The model has never seen this context.")]));
    });
  }

  onTokenKey(event) {
    const tokens = [...this.part("shaded").children];
    const forward = this.part("shaded").matches(":dir(rtl)") ? -1 : 1;
    const step = { ArrowRight: forward, ArrowLeft: -forward, Enter: 0, " ": 0 }[event.key];
    const place = tokens.indexOf(event.target) + step;
    if (!tokens[place]) return;
    event.preventDefault();
    this.choose(place);
  }

  choose(place) {
    [...this.part("shaded").children].forEach((token, at) => {
      token.classList.toggle("chosen", at === place);
      token.tabIndex = at === place ? 0 : -1;
      if (at === place) token.focus();
    });
    const factor = this.factors[place];
    const history = this.historyAt(place);
    const known = history.slice(Math.max(0, history.length - (this.model.order - 1)));
    const used = factor.context ? factor.context.split(" ") : [];
    const given = used.length ? [" | ", isolated(this.joined(used.map(named)))] : [];
    const bits = factor.surprisal_bits === null ? "" : `, or ${factor.surprisal_bits.toFixed(1)} bits`;
    const formula = element("b", "", "P(", isolated(named(factor.word)), ...given, `) = ${percent(factor.prob)}`);
    const [ladder, lines] = [element("div", "bars ladder"), element("div", "")];
    this.part("factor").replaceChildren(element("p", "", formula, bits), hint(this.story(factor, known, used)));
    if (this.hasPieces) return;
    this.part("factor").append(element("h3", "", "Its probability after each length of context"), ladder);
    this.showLadder(ladder, factor.word, known, used.length);
    if (factor.is_oov || !this.model.corpus) return;
    this.part("factor").append(element("h3", "", "In the corpus"), lines);
    this.showLines(lines, [...used, factor.word]);
  }

  story(factor, known, used) {
    const tokens = (count) => `${count} token${count === 1 ? "" : "s"}`;
    const count = (number) => number.toLocaleString("en");
    if (factor.is_oov) return "The model has never seen this word, and treats all such words as one.";
    const backedOff = used.length < known.length
      ? `The model never saw it after all ${tokens(known.length)} of context, so it backed off to ${used.length || "none"}.`
      : `The model used all of its context: ${tokens(used.length)}.`;
    const seen = factor.ngram_count === null ? "" : ` The corpus has it there ${count(factor.ngram_count)} times out of ${count(factor.context_count)}.`;
    return backedOff + seen + (this.part("cache").checked ? " The text so far is mixed in." : "");
  }

  showLadder(place, word, known, used) {
    const contexts = [...known.keys(), known.length].map((start) => known.slice(start));
    const requests = contexts.map((tokens) => this.ask("prob", { word, context: this.joined(tokens) }));
    this.latest("ladder", Promise.all(requests), (probs) => {
      const label = (tokens) => (tokens.length ? this.joined(tokens.map(named)) : "no context");
      place.append(...bars(contexts.map((tokens, at) => ({ label: label(tokens), prob: probs[at], isDim: tokens.length > used }))));
    });
  }

  showLines(place, tokens) {
    const phrase = this.joined(tokens).replaceAll("*", "\\*");
    const width = this.hasWords ? 7 : 30;
    const line = ({ before, match, after }) => {
      const gap = this.hasWords && !UNSPACED.test(match) ? " " : "";
      const bold = element("b", "", match.replace(/^<s>\s*|\s*<\/s>$/gu, ""));
      const closes = /^[.,;:!?”’)]/u;
      const made = element("li", "", before, closes.test(match) ? "" : gap, bold, closes.test(after) ? "" : gap, after);
      return Object.assign(made, { dir: "auto" });
    };
    place.append(hint("Searching…"));
    this.latest(
      "lines",
      this.ask("find", { phrase, width, limit: 5 }),
      (hits) => place.replaceChildren(hits.length ? element("ul", "lines", ...hits.map(line)) : hint("No line has it.")),
      (error) => place.replaceChildren(hint(error.message)),
    );
  }

  generate() {
    const body = { prompt: this.text.value, temperature: this.part("temperature").valueAsNumber, max_words: this.hasWords ? 50 : 200 };
    this.showError(null);
    this.latest("generate", this.ask("generate", body), (text) => {
      const typed = text.startsWith(body.prompt) ? body.prompt : "";
      this.part("generated").replaceChildren(typed, element("b", "", text.slice(typed.length)));
    });
  }
}

function showVerdict() {
  const [first, second] = panes;
  const isShown = second?.factors.length && first.factors.length && isFinite(first.bits - second.bits);
  $("#verdict").hidden = !isShown;
  if (!isShown) return;
  const gap = Math.abs(first.bits - second.bits);
  const times = gap < 50 ? Number((2 ** gap).toPrecision(2)).toLocaleString("en") : `10^${Math.round(gap * Math.log10(2))}`;
  $("#verdict").textContent = gap < 0.05
    ? "Both are equally likely."
    : `The ${first.bits < second.bits ? "first" : "second"} is ${times} times as likely, or ${gap.toFixed(1)} bits less surprising.`;
  const [one, other] = panes.map((pane) => pane.factors.filter((factor) => factor.is_oov).length);
  if (one || other) $("#verdict").append(` That is unfair: unknown words all count alike, and there are ${one} in the first and ${other} in the second.`);
}

function compare() {
  const [first, second] = panes;
  $("#compare").ariaPressed = !second;
  if (second) {
    panes.pop().root.remove();
    showVerdict();
    return;
  }
  const added = new Pane();
  panes.push(added);
  added.text.value = first.text.value;
  added.part("model").value = (models.find((one) => one !== first.model) ?? first.model).key;
  added.text.focus();
  added.update();
}

/** Each member of a group is offered as a model. */
function members({ labels, ...model }) {
  return labels.length ? labels.map((label) => ({ ...model, label, key: `${model.name}: ${label}` })) : [{ ...model, key: model.name }];
}

/** Models come and go while the page is open. */
async function watchModels() {
  let problem = "The store has no model yet. Make one with lmdb-sql train, and it will appear here.";
  try {
    const found = (await request("models")).flatMap(members);
    const hasChanged = JSON.stringify(found) !== JSON.stringify(models);
    if (found.length) {
      problem = "";
      if (hasChanged) models = found;
      if (!panes.length) panes.push(new Pane());
    }
    if (found.length && (hasChanged || $("main").hidden)) {
      for (const pane of panes) {
        pane.listModels();
        pane.update();
      }
    }
    $("main").hidden = $("#compare").hidden = !found.length;
  } catch (error) {
    problem = error.message;
  }
  Object.assign($("#status"), { hidden: !problem, textContent: problem });
  setTimeout(watchModels, 2000);
}

$("#compare").addEventListener("click", compare);
await watchModels();
panes[0]?.text.focus();
