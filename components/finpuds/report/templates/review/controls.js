// What keys, clicks and taps do.

const MOVE_ON = true;

function make(edits, options) {
  commit(edits, whereAmI(), options);
  $("result").hidden = true; // the file that it names lacks this decision
}

// Gives the current issue these labels, unless two entities would overlap. Returns whether it did.
function giveIssue(wanted, options) {
  const issue = current();
  const blocker = obstacle(issue, wanted);
  if (blocker) say(`That would overlap the entity “${excerpt(issue.sentence, blocker)}” (${blocker[2]}). Select the words of both to join them.`);
  else make(settling(issue, wanted), options);
  return !blocker;
}

// `label` is null for none. A choice leaves the card current, as another may follow.
function choose(label) {
  const item = current();
  if (selection) make([labelling(selection.sentence, selectedRange(selection), label)], { byChoice: true });
  else if (isIssue(item)) giveIssue(relabelled(item, label), { byChoice: true });
  else if (ENTITIES) say("First select the words: click them, or press W.");
  else make([labelling(item.sentence, [0, 1], label)]);
}

function select(sentence, anchor, focus = anchor) {
  const clamp = (word) => Math.max(0, Math.min(word, wordsOf(sentence).length - 1));
  selection = wordsOf(sentence).length ? { sentence, anchor: clamp(anchor), focus: clamp(focus) } : null;
}

function selectRange(sentence, range) {
  const touches = (word) => overlap(word, range);
  select(sentence, wordsOf(sentence).findIndex(touches), wordsOf(sentence).findLastIndex(touches));
}

// The range, with all of each entity that it touches.
const withEntities = (sentence, range) => hull([range, ...within(stateOf(sentence).spans, range)]);

// Each acts on the current card, and returns MOVE_ON if the review is done with it.
const actions = {
  accept() {
    const item = current();
    if (isIssue(item)) return (hasChoice(item) && !item.copies) || statusOf(item) === "accepted" || giveIssue(proposal(item), { byChoice: hasChoice(item) });
    if (itemStatus(item) === "conflict") return say("Reviewers disagree here. Use one of their choices, or choose labels yourself.");
    make(confirming(item.sentence));
    return MOVE_ON;
  },
  reject() {
    if (!isIssue(current())) return say("Choose the right labels, or confirm these with A.");
    make(keeping(current()));
    return MOVE_ON;
  },
  acceptAll() {
    const issue = current();
    if (!isIssue(issue)) return undefined;
    const [wanted, all] = [proposal(issue), acceptable(issue)];
    make(all.flatMap((other) => settling(other, shifted(wanted, other.start - issue.start))), { byChoice: hasChoice(issue) });
    say(`Decided ${plural(all.length, "issue")} alike. U undoes it.`);
    return MOVE_ON;
  },
  rejectAll() {
    if (!isIssue(current())) return undefined;
    const all = rejectable(current());
    make(all.flatMap(keeping));
    say(`Rejected ${plural(all.length, "issue")} alike. U undoes it.`);
    return MOVE_ON;
  },
  clear() {
    const item = current();
    if (selection) make([{ sentence: selection.sentence, range: selectedRange(selection), labels: null }]);
    else make(isIssue(item) ? settling(item, null) : [{ sentence: item.sentence, range: wholeRange(item.sentence), labels: null }]);
  },
  copy: () => (isUnsettled(current()) ? say("Decide this one first.") : make(copying(current().sentence), { byChoice: true })),
  settle(index) {
    const { sentence } = current();
    make(siding(sentence, stateOf(sentence).conflicts[index]), { byChoice: true });
    if (view === "conflicts" && !stateOf(sentence).conflicts.length) moveToNextConflict();
  },
  label: (index) => choose(labels[index]),
  none: () => NO_LABEL && choose(null),
  pick() {
    $("picker-search").value = "";
    drawPicker();
    $("picker").showModal();
  },
  resize(edge, step) {
    if (selection) {
      const ends = [selection.anchor, selection.focus].sort((a, b) => a - b);
      ends[edge] += step;
      if (ends[0] <= ends[1]) select(selection.sentence, ...ends);
    } else if (isIssue(current())) {
      const spans = resized(current(), edge, step);
      if (spans?.some((span, index) => index && span[0] < spans[index - 1][1])) say("That would overlap the issue's other entity.");
      else if (spans) giveIssue(spans, { byChoice: true });
    }
  },
  arrow(step, extend) {
    if (!ENTITIES) return;
    if (!selection) (isIssue(current()) ? actions.resize(extend ? 0 : 1, step) : actions.select());
    else if (extend) select(selection.sentence, selection.anchor, selection.focus + step);
    else select(selection.sentence, (step > 0 ? Math.max : Math.min)(selection.anchor, selection.focus) + step);
    // The selection may have left the part of a long sentence that is shown.
    if (selection && !currentCard().querySelector(`[data-sentence="${selection.sentence.number}"] [data-word="${selection.focus}"]`)) current().expanded = true;
  },
  select() {
    const item = current();
    if (!ENTITIES) actions.otherSentence(1);
    else if (selection) selectRange(selection.sentence, withEntities(selection.sentence, selectedRange(selection)));
    else if (isIssue(item)) selectRange(item.sentence, extentOf(item));
    else select(item.sentence, 0);
  },
  otherSentence(step) {
    const { sentence } = current();
    const { before, after, copies } = shownIn(current());
    const all = [...before, sentence, ...after, ...copies.shown];
    const next = all.at((all.indexOf(selection?.sentence ?? sentence) + step) % all.length);
    if (!ENTITIES && next === sentence) selection = null;
    else select(next, before.includes(next) ? Infinity : 0);
  },
  selectCopy: (number) => select(sentences.get(number), 0),
  deselect: () => void (selection = null),
  expand: () => void (current().expanded = !current().expanded),
};

function moveToNextConflict() {
  const next = listed.findIndex((item) => itemStatus(item) === "conflict");
  if (next >= 0) position = next;
  else say("All conflicts are settled.");
}

// `pointer` is "touch" or "mouse" if one of those asked for it.
function act(action, pointer) {
  if (!current()) return;
  const [name, ...numbers] = action.split(" ");
  const from = position;
  const buttonOf = () => currentCard().querySelector(`[data-action="${action}"]`);
  const top = pointer && buttonOf()?.getBoundingClientRect().top;
  const movesOn = actions[name](...numbers.map(Number));
  if (movesOn) selection = null;
  const target = movesOn ? nextUnsettled() : position;
  const samePage = Math.floor(target / PAGE) === Math.floor(from / PAGE);
  // Under a mouse nothing moves, so that a double click decides one card. Under a finger the next card's
  // button takes this one's place, so that each of several quick taps decides one.
  goTo(target, { scroll: target !== from && (!pointer || !samePage) });
  if (pointer === "touch" && target !== from && buttonOf()) {
    scrollBy(0, buttonOf().getBoundingClientRect().top - top);
    if (!isInView()) reveal();
  }
}

function undo() {
  const step = undoLast();
  if (!step) return;
  $("result").hidden = true;
  const index = view === step.where.view ? listed.findIndex((item) => keyOf(item) === step.where.key) : -1;
  if (index < 0) showList(step.where);
  say(`Undid ${plural(Math.max(step.added.length, 1), "decision")}.`);
  goTo(index < 0 ? position : index);
}

function showResult(isDone, ...lines) {
  fill("result", lines.map((line) => element("span", {}, line)), element("button", { class: "link", id: "dismiss" }, "Close"));
  $("result").classList.toggle("done", isDone);
  $("result").hidden = false;
}

function exportDecisions() {
  const name = download();
  const quoted = (path) => (/^[\p{L}\p{N}_.,:/+-]+$/u.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`);
  const commands = data.files.slice(0, 3).map(([file]) => `finpuds apply ${quoted(file)} ${name} ${quoted(`corrected-${file.split(/[/\\]/).at(-1)}`)}`);
  showResult(true, `Exported ${name}. With its path filled in, this writes a corrected file:`, ...commands.map((command) => element("code", {}, command)));
  draw();
}

async function writeCorrected() {
  if (VIEWS.conflicts.items().length) {
    showList({ view: "conflicts" });
    reveal();
    return say("Settle these conflicts first.");
  }
  $("write").disabled = true;
  try {
    await send();
    if (waiting.size) throw new Error("some decisions are not saved yet");
    showResult(true, ...(await post("corrected", {})));
  } catch (error) {
    showResult(false, `The file was not written: ${error.message}`);
  }
  $("write").disabled = false;
}

async function importFiles() {
  const lines = [];
  let allRead = true;
  for (const file of [...$("import-files").files]) {
    try {
      const { fresh, foreign } = await importFile(file);
      lines.push(`${file.name}: ${plural(fresh, "new decision")}${foreign ? `, and ${count(foreign)} about texts that are not here` : ""}.`);
    } catch (error) {
      allRead = false;
      lines.push(`${file.name} was not imported: ${error.message}.`);
    }
  }
  $("import-files").value = "";
  showList(VIEWS.conflicts.items().length ? { view: "conflicts" } : whereAmI());
  showResult(allRead, ...lines);
}

function drawPicker() {
  const typed = folded($("picker-search").value);
  const rank = (label) => (folded(label) === typed ? 0 : folded(label).startsWith(typed) ? 1 : 2);
  const found = labels.filter((label) => folded(label).includes(typed)).sort((a, b) => rank(a) - rank(b));
  fill("picker-labels", found.map((label) => button(`label ${labels.indexOf(label)}`, label)));
}

const cardKeys = new Map(Object.entries({
  a: "accept", r: "reject", c: "clear", m: "acceptAll", "shift m": "rejectAll", s: "copy", l: "pick", w: "select", x: "expand",
  backspace: "none", delete: "none", [NO_LABEL_KEY]: "none",
  arrowleft: "arrow -1 0", arrowright: "arrow 1 0", "shift arrowleft": "arrow -1 1", "shift arrowright": "arrow 1 1",
  ...Object.fromEntries([...labelKeys].map(([label, key]) => [key, `label ${labels.indexOf(label)}`])),
}));
const selectionKeys = new Map(Object.entries({ arrowup: "otherSentence -1", arrowdown: "otherSentence 1", escape: "deselect" }));
const pageKeys = new Map(Object.entries({
  j: () => goTo(position + 1),
  k: () => goTo(position - 1),
  n() {
    const [later, first] = [nextUnsettled(), listed.findIndex(isUnsettled)];
    goTo(later === position && first >= 0 ? first : later);
  },
  u: undo,
  e: exportDecisions,
  "/": () => { $("search").focus(); $("search").select(); },
}));

function leaveField(field) {
  field.blur();
  goTo(position);
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  const key = event.key?.toLowerCase() ?? "";
  if ($("picker").open) {
    if (key === "enter" && target === $("picker-search")) {
      event.preventDefault();
      $("picker-labels").firstChild?.click();
    }
    return;
  }
  const inSelect = target.matches("select, option");
  if (target === $("search") || (inSelect && key.length > 1) || (inSelect && key === " ")) {
    if (key === "escape" || (key === "enter" && !inSelect)) {
      event.preventDefault();
      leaveField(target);
    }
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey) {
    if (key === "z" && !event.shiftKey && !event.altKey) undo();
    return;
  }
  // A select box would take a letter for the start of one of its options.
  if (inSelect) {
    event.preventDefault();
    target.blur();
  }
  const action = (selection && selectionKeys.get(key)) || (event.shiftKey && cardKeys.get(`shift ${key}`)) || cardKeys.get(key);
  if (!action && !pageKeys.has(key)) return;
  event.preventDefault();
  // A key that is held down may move through the cards or the words, but not decide.
  if (event.repeat && !"jk".includes(key) && !(selection && key.startsWith("arrow"))) return;
  if (!action) pageKeys.get(key)();
  else if (current() && action !== "deselect" && !isInView()) {
    goTo(position);
    say("This card was out of view, so nothing was decided. Press the key again.");
  } else act(action);
});

// The words of one sentence of the card that have a character in the browser's own selection.
function draggedWords(clicked) {
  if (getSelection().isCollapsed) return [];
  const range = getSelection().getRangeAt(0);
  const covers = ({ firstChild: text }) => range.intersectsNode(text)
    && !(range.startContainer === text && range.startOffset === text.length)
    && !(range.endContainer === text && range.endOffset === 0);
  const found = [...clicked.querySelectorAll("[data-word]")].filter(covers);
  return found.filter((word) => word.closest(".sentence") === found[0].closest(".sentence"));
}

function clickWords(event, clicked) {
  const word = event.target.closest("[data-word]") ?? event.target.closest(".entity")?.firstChild;
  const dragged = event.shiftKey ? [] : draggedWords(clicked);
  const first = dragged[0] ?? word;
  if (!first) return void (selection = null);
  const sentence = sentences.get(+first.closest(".sentence").dataset.sentence);
  const index = +first.dataset.word;
  const entity = withEntities(sentence, wordsOf(sentence)[index]);
  const before = selection?.sentence === sentence && selectedRange(selection);
  if (dragged.length) select(sentence, index, +dragged.at(-1).dataset.word);
  else if (event.shiftKey && before) select(sentence, selection.anchor, index);
  else if (same(before, wordsOf(sentence)[index])) selection = null;
  else if (same(before, entity) && event.target === word) select(sentence, index); // a second click narrows it to the word
  else selectRange(sentence, entity);
  getSelection().removeAllRanges();
}

let pointerType = "";
addEventListener("pointerdown", (event) => (pointerType = event.pointerType === "mouse" ? "mouse" : "touch"));

$("cards").addEventListener("click", (event) => {
  const clicked = event.target.closest(".card");
  if (!clicked) return;
  if (+clicked.dataset.position !== position) [position, selection] = [+clicked.dataset.position, null];
  const action = event.target.closest("button")?.dataset.action;
  if (action) return act(action, event.detail ? pointerType : "");
  const copy = event.target.closest("[data-copy]");
  if (ENTITIES) clickWords(event, clicked);
  else if (copy) actions.selectCopy(+copy.dataset.copy);
  else selection = null;
  goTo(position, { scroll: false });
});

// Tabbing into a card makes it the current one. A click does that itself, and a redraw before it would lose the click.
$("cards").addEventListener("keyup", ({ key, target }) => {
  const index = +target.closest(".card")?.dataset.position;
  if (key !== "Tab" || !(index >= 0) || index === position) return;
  [position, selection] = [index, null];
  draw();
});

document.addEventListener("click", ({ target }) => {
  const { view: name, row, all, action } = target.closest("button")?.dataset ?? {};
  if (all) drawRanking(all, true);
  if (name || row) {
    showList({ view: name ?? "issues", row });
    goTo(position);
  }
  if (target.id === "dismiss") $("result").hidden = true;
  if (target === $("picker") || (action && $("picker").contains(target))) {
    $("picker").close();
    if (action) act(action);
  }
});

$("picker-search").addEventListener("input", drawPicker);
$("filters").addEventListener("submit", (event) => event.preventDefault());
$("filters").addEventListener("input", () => {
  [listed, position, selection] = [filtered(), 0, null];
  draw();
});
$("clear").addEventListener("click", () => showList());
$("previous").addEventListener("click", () => goTo(position - (position % PAGE) - PAGE));
$("next").addEventListener("click", () => goTo(position - (position % PAGE) + PAGE));
$("undo").addEventListener("click", undo);
$("export").addEventListener("click", exportDecisions);
$("write").addEventListener("click", writeCorrected);
$("import").addEventListener("click", () => $("import-files").click());
$("import-files").addEventListener("change", importFiles);
$("more-summary").addEventListener("click", ({ target }) => target.setAttribute("aria-expanded", true));

let redraw;
addEventListener("storage", (event) => {
  if (!followStorage(event)) return;
  clearTimeout(redraw);
  redraw = setTimeout(draw, 50);
});
addEventListener("beforeunload", (event) => {
  if (waiting.size && (data.server || trouble.storage)) event.preventDefault();
});
addEventListener("error", ({ message }) => {
  document.body.dataset.error = message;
  showResult(false, `This page has a fault (${message}). Export your decisions, and reload it.`);
});

for (const [id, title] of [["given", "Given"], ["suggested", "Suggested"]]) {
  labels.forEach((label, index) => $(id).add(new Option(`${title}: ${label}`, index)));
  if (NO_LABEL) $(id).add(new Option(`${title}: ${NO_LABEL}`, "none"));
}
data.files.forEach(([name], index) => $("file").add(new Option(name, index)));

history.scrollRestoration = "manual";
restoreChanges();
drawSummary();
showList(recall("place") ?? { view: VIEWS.conflicts.items().length ? "conflicts" : "issues" });
if (position) goTo(position);
