// The list of issues: filters, pages, and what keys and clicks do.

const PAGE = 25;
const NO_LABEL = "none";
const $ = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const folded = (text) => text.normalize("NFC").toLowerCase().replace(/\s+/g, "");

// A decided issue stays listed until the filters change, so the list never moves under the pointer.
let listed = issues;
let position = 0;
let messageTimer;

const current = () => listed[position];
const currentCard = () => document.querySelector(".issue[aria-current]");

function say(text) {
  $("message").textContent = text;
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => $("message").replaceChildren(), 6000);
}

function hasLabel(spans, choice) {
  if (choice === "") return true;
  return choice === NO_LABEL ? !spans.length : spans.some((span) => span[2] === data.labels[choice]);
}

// In quotes, a query is the whole mention, or a whole word of a categorised text.
function matcher(query) {
  const exact = /^\s*"(.+)"\s*$/s.exec(query);
  const wanted = folded(exact ? exact[1] : query);
  if (!wanted) return () => true;
  if (!exact) return (issue, sentence) => (sentence.folded ??= folded(sentence.text)).includes(wanted) || folded(issue.reason).includes(wanted);
  if (ENTITIES) return (issue, sentence) => folded(excerpt(sentence, issue.start, issue.end)) === wanted;
  return (_, sentence) => sentence.text.split(/[^\p{L}\p{M}]+/u).some((word) => folded(word) === wanted);
}

function applyFilters() {
  const [status, kind, given, suggested, file] = ["status", "kind", "given", "suggested", "file"].map((id) => $(id).value);
  const found = matcher($("search").value);
  listed = issues.filter((issue) => {
    const sentence = sentenceOf(issue);
    return (!status || issue.decision.verdict === status)
      && (!kind || issue.kind === kind)
      && (!file || sentence.file === Number(file))
      && hasLabel(issue.given, given)
      && hasLabel(issue.suggested, suggested)
      && found(issue, sentence);
  });
  position = 0;
  draw();
}

// Laying out cards is the slow part of a keystroke, so only those that changed are made anew.
function drawCards(shown, first) {
  const cards = $("issues").children;
  const alike = sameMentionCounts(shown);
  while (cards.length > shown.length) $("issues").lastChild.remove();
  shown.forEach((issue, index) => {
    const state = [issue.rank, issue.decision.time, first, alike[index]].join();
    if (cards[index]?.dataset.state === state) return;
    const made = card(issue, first + index, alike[index]);
    made.dataset.state = state;
    if (cards[index]) cards[index].replaceWith(made);
    else $("issues").append(made);
  });
  markCurrent();
}

function markCurrent() {
  currentCard()?.removeAttribute("aria-current");
  $("issues").children[position % PAGE]?.setAttribute("aria-current", true);
}

function draw() {
  const first = position - (position % PAGE);
  const shown = listed.slice(first, first + PAGE);
  drawCards(shown, first);
  $("nothing").hidden = shown.length > 0;
  $("range").textContent = shown.length ? `${count(first + 1)}–${count(first + shown.length)} of ${count(listed.length)}` : "";
  $("previous").disabled = first === 0;
  $("next").disabled = first + PAGE >= listed.length;

  const totals = { accept: 0, reject: 0, undecided: 0 };
  for (const issue of issues) totals[issue.decision.verdict] += 1;
  $("counts").textContent = `${count(totals.accept)} accepted · ${count(totals.reject)} rejected · ${count(totals.undecided)} undecided`
    + (listed.length < issues.length ? ` · ${count(listed.length)} match the filters` : "");
  $("bar").value = issues.length && 1 - totals.undecided / issues.length;
  $("undo").disabled = !undoStack.length;
  $("unsaved").hidden = storageWorks;
}

function goTo(target) {
  position = Math.max(0, Math.min(target, listed.length - 1));
  draw();
  currentCard()?.focus({ preventScroll: true });
  currentCard()?.scrollIntoView({ block: "nearest" });
}

function nextUndecided() {
  const later = listed.findIndex((issue, index) => index > position && isOpen(issue));
  if (later < 0) say(listed.some(isOpen) ? "End of the list. N goes to what you skipped." : "All decided. Export your decisions with E.");
  return later < 0 ? position : later;
}

// Records a verdict on the current issue, unless two entities would overlap. Returns whether it did.
function settle(verdict, labels) {
  const issue = current();
  const blocker = obstacle(issue, verdict === "accept" ? labels : issue.given);
  if (blocker) say(`That would overlap the entity “${excerpt(sentenceOf(issue), blocker[0], blocker[1])}” (${blocker[2]}).`);
  else record([[issue, verdict, labels]]);
  return !blocker;
}

// An edit leaves the issue selected, as another may follow.
function edit(labels) {
  if (labels) settle(verdictFor(current(), labels), labels);
}

// Each acts on the current issue, and returns true if the review moves on from it.
const issueActions = {
  accept: () => settle("accept", proposal(current())),
  reject: () => settle("reject", current().given),
  clear: () => void settle("undecided", current().given),
  label: (index) => edit(index < data.labels.length && relabelled(current(), data.labels[index])),
  none: () => edit(NONE && relabelled(current(), null)),
  resize: (edge, step) => edit(resized(current(), edge, step)),
  acceptAll() {
    const changes = acceptances(current());
    if (changes.length) record(changes);
    say(`Accepted ${count(changes.length)} of the same ${ENTITIES ? "mention" : "text"}. U undoes it.`);
    return true;
  },
};

function act(action) {
  const [name, ...numbers] = action.split(" ");
  if (current()) goTo(issueActions[name](...numbers.map(Number)) ? nextUndecided() : position);
}

function undo() {
  const changed = new Set(undoLast());
  if (!changed.size) return;
  say(`Undid ${changed.size === 1 ? "1 decision" : `${count(changed.size)} decisions`}.`);
  const first = listed.findIndex((issue) => changed.has(issue));
  goTo(first < 0 ? position : first);
}

function exportDecisions() {
  download();
  say("Exported decisions.json. Next: finpuds apply DATA decisions.json CORRECTED");
}

const keys = new Map(Object.entries({
  a: () => act("accept"),
  r: () => act("reject"),
  c: () => act("clear"),
  m: () => act("acceptAll"),
  0: () => act("none"),
  ...Object.fromEntries(Array.from({ length: KEYED_LABELS }, (_, index) => [index + 1, () => act(`label ${index}`)])),
  arrowleft: (event) => act(`resize ${event.shiftKey ? 0 : 1} -1`),
  arrowright: (event) => act(`resize ${event.shiftKey ? 0 : 1} 1`),
  l: () => currentCard()?.querySelector("select")?.showPicker(),
  j: () => goTo(position + 1),
  k: () => goTo(position - 1),
  n() {
    const later = nextUndecided();
    const first = listed.findIndex(isOpen);
    goTo(later === position && first >= 0 ? first : later);
  },
  u: undo,
  e: exportDecisions,
  "/": () => $("search").select(),
}));

document.addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  if (event.target.matches("input, select, option")) {
    if (key === "escape" || (key === "enter" && event.target === $("search"))) {
      event.preventDefault();
      goTo(position);
    }
    return;
  }
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  const action = modified ? key === "z" && !event.shiftKey && undo : keys.get(key);
  // A key that is held down may scroll through the issues, but not decide them.
  if (!action || (event.repeat && !"jk".includes(key))) return;
  event.preventDefault();
  action(event);
});

function select(target) {
  const chosen = target.closest(".issue");
  if (!chosen) return;
  position = Number(chosen.dataset.position);
  markCurrent();
}

$("issues").addEventListener("focusin", (event) => select(event.target));
$("issues").addEventListener("click", (event) => {
  select(event.target);
  const action = event.target.closest("button")?.dataset.action;
  // The second half of a double click could land on the next issue, which has scrolled into its place.
  if (action && (event.detail < 2 || action.startsWith("resize"))) act(action);
});
$("issues").addEventListener("change", (event) => {
  select(event.target);
  act(`label ${event.target.value}`);
});

// A class of the confusion table, as a choice in a label filter.
function labelChoice(name) {
  const index = [name, name.replace(/^[BI]-/, "")].map((label) => data.labels.indexOf(label)).find((index) => index >= 0);
  return index ?? (NONE ? NO_LABEL : "");
}

document.querySelector(".summary").addEventListener("click", (event) => {
  const { filter, kind, search, given, suggested } = event.target.dataset;
  if (!filter) return;
  $("filters").reset();
  $("kind").value = kind ?? "";
  $("search").value = search ? `"${search}"` : "";
  if (filter === "pair") [$("given").value, $("suggested").value] = [given, suggested].map(labelChoice);
  applyFilters();
  goTo(0);
});

$("filters").addEventListener("input", applyFilters);
// After a choice by mouse the keys go back to reviewing; by keyboard, the arrows go on choosing.
$("filters").addEventListener("pointerdown", ({ target }) => {
  if (target.matches("select")) target.addEventListener("change", () => target.blur(), { once: true });
});
$("clear").addEventListener("click", () => {
  $("filters").reset();
  applyFilters();
});
$("previous").addEventListener("click", () => goTo(position - (position % PAGE) - PAGE));
$("next").addEventListener("click", () => goTo(position - (position % PAGE) + PAGE));
$("undo").addEventListener("click", undo);
$("export").addEventListener("click", exportDecisions);

// The same audit may be open in another tab.
let redraw;
addEventListener("storage", ({ key, newValue }) => {
  const issue = key?.startsWith(prefix) && byKey.get(key.slice(prefix.length));
  if (!issue) return;
  adopt(issue, newValue);
  clearTimeout(redraw);
  redraw = setTimeout(draw, 50);
});
addEventListener("beforeunload", (event) => {
  if (!storageWorks && !exported) event.preventDefault();
});

for (const [id, title] of [["given", "Given"], ["suggested", "Suggested"]]) {
  data.labels.forEach((label, index) => $(id).add(new Option(`${title}: ${label}`, index)));
  if (NONE) $(id).add(new Option(`${title}: ${NONE}`, NO_LABEL));
}
data.files.forEach((file, index) => $("file").add(new Option(file, index)));
issues.forEach((issue, index) => (issue.rank = index + 1));

// A review that was begun resumes at its first undecided issue.
position = Math.max(0, issues.findIndex(isOpen));
if (position) goTo(position);
else draw();
