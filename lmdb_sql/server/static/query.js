// Ties each answer to its question. A question names the text, the model and that model's version.

const PATIENCE = 10_000;
// With these, or with no status at all, the same question may be answered later.
const PASSING = [404, 409, 503];

export async function request(path, body, signal) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const timeout = AbortSignal.timeout(PATIENCE);
  let response, answer;
  try {
    response = await fetch(path, { ...post, signal: signal ? AbortSignal.any([signal, timeout]) : timeout });
    answer = await response.json();
  } catch {
    if (timeout.aborted) throw new Error(`The server has not answered in ${PATIENCE / 1000} seconds.`);
    if (!response) throw new Error("The server does not answer. Is lmdb-sql serve still running?");
    answer = { error: `The server failed (${response.status}).` };
  }
  if (answer.error) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer.result;
}

/** Holds one question, and its answer once that has come. */
export class Query {
  /** The answer to the current question, or null. An earlier question's answer is never here. */
  answer = null;
  error = null;
  /** A promise, while the answer is on its way. */
  pending = null;
  #question = null;
  #key = "null";
  #abort = new AbortController();

  /** `views` show the answer. `show` draws it, and `onChange` is called at each change of state. */
  constructor(views, show, onChange) {
    Object.assign(this, { views, show, onChange });
  }

  /** A question is `{ path, body }` and whatever else its answer depends on, or null for none. */
  ask(question) {
    const key = JSON.stringify(question);
    if (key === this.#key) return;
    [this.#key, this.#question] = [key, question];
    this.error = null;
    this.#send();
  }

  /** Asks again, unless the server refused this question for good. */
  retry() {
    if (this.error && !this.pending && PASSING.includes(this.error.status ?? 503)) this.#send();
  }

  #send() {
    this.#abort.abort();
    const [question, { signal }] = [this.#question, (this.#abort = new AbortController())];
    const settle = (answer, error) => {
      if (signal.aborted) return;
      Object.assign(this, { answer, error, pending: null });
      this.#mark();
      if (!error) this.show(answer, question);
      this.onChange();
    };
    if (!question) return settle(null, null);
    this.answer = null;
    this.pending = request(question.path, question.body, signal).then(
      (answer) => settle(answer, null),
      (error) => settle(null, error),
    );
    this.#mark();
    this.onChange();
  }

  /** What is out of date is dimmed by the style sheet, and takes no clicks. */
  #mark() {
    for (const view of this.views) view.inert = Boolean(this.pending || this.error);
  }
}
