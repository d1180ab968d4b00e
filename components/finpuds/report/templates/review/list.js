// The list of cards: its filters, its pages, and the reviewer's place in it.

const PAGE = 25;
const FILTERS = ["search", "status", "kind", "given", "suggested", "file"];
const STATUSES = { open: ["open", "conflict"], corrected: ["accepted", "changed"], kept: ["kept"] };
const folded = (text) => text.normalize("NFC").toLowerCase().replace(/\s+/g, "");

let view = "issues";
let summaryRow = ""; // the row of the summary whose issues are listed, as "table index"
let listed = []; // a decided item stays until the filters change, so the list never moves under the pointer
let position = 0;
let selection = null; // {sentence, anchor, focus}: words by their numbers, in any sentence of the current card
let messageTimer;

const current = () => listed[position];
const currentCard = () => $("cards").children[position % PAGE];
const selectedRange = ({ sentence, anchor, focus }) => hull([wordsOf(sentence)[anchor], wordsOf(sentence)[focus]]);
const rowOf = (name) => tables[name.split(" ")[0]][name.split(" ")[1]];

function say(text) {
  $("message").textContent = text;
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => $("message").replaceChildren(), 6000);
}

// In quotes, a query is the whole mention, or a whole word of a text.
function matcher(query) {
  const exact = /^\s*"(.+)"\s*$/s.exec(query);
  const wanted = folded(exact ? exact[1] : query);
  if (!wanted) return () => true;
  if (!exact) return (item) => (item.folded ??= `${folded(item.sentence.text)} ${folded(item.reason ?? "")}`).includes(wanted);
  return (item) => (ENTITIES && isIssue(item) ? [excerpt(item.sentence, item.range)] : item.sentence.text.split(/[^\p{L}\p{M}]+/u)).some((words) => folded(words) === wanted);
}

function filtered() {
  const [search, status, kind, given, suggested, file] = FILTERS.map((id) => $(id).value);
  const found = matcher(search);
  const has = (names, choice) => !choice || (choice === "none" ? !names.length : names.includes(labels[choice]));
  const items = summaryRow ? rowOf(summaryRow)[2].map((index) => issues[index]) : VIEWS[view].items();
  return items.filter((item) => (!status || STATUSES[status].includes(itemStatus(item)))
    && (!file || item.sentence.file === +file)
    && (!isIssue(item) || ((!kind || item.kind === kind) && has(item.goes, given) && has(item.comes, suggested)))
    && found(item));
}

// Lists a view from the item with this key, or else from its first that is undecided.
function showList({ view: name = view, row = "", filters = [], key } = {}) {
  [view, summaryRow, selection] = [name, row, null];
  FILTERS.forEach((id, index) => ($(id).value = filters[index] ?? ""));
  listed = filtered();
  const wanted = key ? listed.findIndex((item) => keyOf(item) === key) : -1;
  position = Math.max(0, wanted < 0 && view !== "changes" ? listed.findIndex(isUnsettled) : wanted);
  draw();
}

const whereAmI = () => ({ view, row: summaryRow, filters: FILTERS.map((id) => $(id).value), key: current() && keyOf(current()) });

function headingOf(item, index) {
  if (!isIssue(item) || !likely.length || (index % PAGE && listed[index - 1].likely === item.likely)) return undefined;
  return item.likely ? "Likely errors" : "Possible errors: stop when few are real";
}

// Laying out cards is the slow part of a keystroke, so only those that changed are made anew.
function drawCards(first) {
  const cards = $("cards").children;
  const shown = listed.slice(first, first + PAGE);
  const { ids } = unsaved();
  const open = new Map(); // a mention may have thousands of issues, so they are counted once
  const alikeCounts = (issue) => {
    if (!open.has(alikeOf(issue))) open.set(alikeOf(issue), alikeOf(issue).filter(isOpen).length);
    const all = open.get(alikeOf(issue)) + !isOpen(issue);
    return [hasChoice(issue) && ENTITIES ? acceptable(issue).length : all, all];
  };
  while (cards.length > shown.length) $("cards").lastChild.remove();
  shown.forEach((item, index) => {
    const own = {
      position: first + index,
      heading: headingOf(item, first + index),
      alike: isIssue(item) ? alikeCounts(item) : [0, 0],
      unsaved: !data.server && decisionsAt(item.sentence, item.range ?? wholeRange(item.sentence)).some((d) => ids.has(d.id)),
    };
    const selected = item === current() ? selection : null;
    const { before, after, copies } = shownIn(item);
    const versions = [item.sentence, ...before, ...after, ...copies.shown].map((sentence) => sentence.version);
    const state = JSON.stringify([keyOf(item), own, versions, item.expanded, selected && [selected.sentence.number, selected.anchor, selected.focus]]);
    if (cards[index]?.state === state) return;
    const made = Object.assign(card(item, { ...own, selection: selected }), { state });
    if (cards[index]) cards[index].replaceWith(made);
    else $("cards").append(made);
  });
  document.querySelector(".card[aria-current]")?.removeAttribute("aria-current");
  currentCard()?.setAttribute("aria-current", true);
}

function draw() {
  const first = position - (position % PAGE);
  const isFiltered = summaryRow || FILTERS.some((id) => $(id).value);
  drawCards(first);
  $("about").textContent = VIEWS[view].about;
  for (const id of ["kind", "given", "suggested"]) $(id).hidden = view !== "issues";
  $("clear").hidden = !isFiltered;
  $("clear").textContent = `✕ ${summaryRow ? rowOf(summaryRow).slice(0, 2).join(" ").trim() : "Filters"}: ${count(listed.length)}`;
  $("nothing").hidden = listed.length > 0;
  $("nothing").textContent = isFiltered ? "Nothing matches these filters." : VIEWS[view].empty;
  $("range").textContent = listed.length ? `${count(first + 1)}–${count(Math.min(first + PAGE, listed.length))} of ${count(listed.length)}` : "";
  $("previous").disabled = first === 0;
  $("next").disabled = first + PAGE >= listed.length;
  drawProgress(view);
  drawSaving();
  remember("place", whereAmI());
}

const toolbarHeight = () => document.querySelector(".toolbar").offsetHeight;

// Whether some of the current card's text can be read. No key decides what cannot.
function isInView() {
  const { top, bottom } = currentCard().querySelector(".text").getBoundingClientRect();
  return Math.min(bottom, innerHeight) - Math.max(top, toolbarHeight()) > 16;
}

function reveal() {
  const shown = currentCard();
  if (!shown) return;
  const { top, bottom, height } = shown.getBoundingClientRect();
  const [ceiling, floor] = [toolbarHeight() + 34, innerHeight - 16];
  if (top < ceiling || height > floor - ceiling) scrollBy(0, top - ceiling);
  else if (bottom > floor) scrollBy(0, bottom - floor);
}

function goTo(target, { scroll = true } = {}) {
  const next = Math.max(0, Math.min(target, listed.length - 1));
  if (next !== position) selection = null;
  position = next;
  draw();
  currentCard()?.focus({ preventScroll: true });
  if (scroll) reveal();
}

function nextUnsettled() {
  const later = listed.findIndex((item, index) => index > position && isUnsettled(item));
  if (later >= 0) return later;
  const finish = data.server ? "Write the corrected file when you are ready." : "Export your decisions with E.";
  say(listed.some(isUnsettled) ? "End of the list. N goes to what you skipped." : `All of this list is decided. ${finish}`);
  return position;
}
