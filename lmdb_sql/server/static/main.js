// The page: its one or two panes, what it remembers of them, and the models that come and go.

import { choicesOf } from "./models.js";
import { Pane } from "./pane.js";
import { request } from "./query.js";
import { verdict } from "./verdict.js";

const $ = (selector) => document.querySelector(selector);
const NO_MODEL = "The store has no model yet. Make one with lmdb-sql train, and it will appear here.";
const POLL = 2000;

const panes = [];
let models = [];
let nextLook = null;
/** The second pane's text is also kept while that pane is closed. */
const saved = restored() ?? { panes: [{}], isComparing: false };

// A browser may forbid storage, or run out of it. The page then works without it.
function restored() {
  try {
    return JSON.parse(sessionStorage.getItem("page"));
  } catch {
    return null;
  }
}

function save() {
  panes.forEach((pane, place) => (saved.panes[place] = pane.saved));
  try {
    sessionStorage.setItem("page", JSON.stringify(saved));
  } catch {
    $("#unsaved").hidden = false;
  }
}

function showVerdict() {
  const sides = panes.map((pane) => pane.side);
  const isWaiting = panes.some((pane) => !pane.queries.reading.answer);
  const found = sides[0] && sides[1] ? verdict(sides) : null;
  $("#verdict").inert = isWaiting;
  $("#verdict").hidden = panes.length < 2 || (isWaiting ? $("#verdict").hidden : !found);
  if (found) $("#verdict").textContent = found.text;
  panes.forEach((pane, place) => pane.root.classList.toggle("winner", place === found?.place));
}

function onAnswer(error) {
  if (error?.status === 409) lookAgain(100);
  showVerdict();
}

/** Opens or closes panes until they are as `saved` says. The second begins as a copy of the first. */
function showPanes() {
  const wanted = saved.isComparing ? 2 : 1;
  while (panes.length > wanted) panes.pop().root.remove();
  while (panes.length < wanted) {
    panes.push(Object.assign(new Pane(saved.panes[panes.length] ?? saved.panes[0], models, onAnswer), { onUpdate: save }));
  }
  $("#compare").ariaPressed = saved.isComparing;
  for (const pane of panes) {
    pane.isCompared = saved.isComparing;
    pane.update();
  }
  showVerdict();
}

function lookAgain(delay) {
  clearTimeout(nextLook);
  nextLook = setTimeout(lookAtModels, delay);
}

async function lookAtModels() {
  let problem = "";
  try {
    const found = choicesOf(await request("api/models"));
    $("main").hidden = $("#compare").hidden = !found.length;
    if (!found.length) problem = NO_MODEL;
    else if (JSON.stringify(found) !== JSON.stringify(models)) {
      models = found;
      for (const pane of panes) pane.setModels(models);
      showPanes();
    }
    for (const pane of panes) pane.retry();
  } catch (error) {
    problem = error.message;
  }
  Object.assign($("#status"), { hidden: !problem, textContent: problem });
  lookAgain(POLL);
}

$("#compare").addEventListener("click", () => {
  saved.isComparing = !saved.isComparing;
  showPanes();
  panes.at(-1).editor.box.focus();
});
await lookAtModels();
panes[0]?.editor.box.focus();
