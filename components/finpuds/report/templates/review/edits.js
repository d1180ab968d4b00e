// What each of a reviewer's actions means, as edits: {sentence, range, labels}. Nothing here touches the page.

const MAX_UNDO = 200;
const undoStack = recall("undo") ?? [];
// Decisions made by choosing labels. Accept leaves them as they are, even if they are the given labels.
const chosen = new Set(recall("chosen"));

// Makes the edits, as one step to undo. `where` is the card that Undo returns to.
function commit(edits, where, { byChoice = false } = {}) {
  const time = where.view === "issues" ? Date.now() : undefined; // only these say when to stop going down that list
  const steps = edits.map(({ sentence, range, labels, repair }) => decide(sentence, range, labels, { repair, time }));
  const added = steps.flatMap((step) => step.added);
  const own = new Set(added);
  const removed = steps.flatMap((step) => step.removed).filter((decision) => !own.has(decision));
  const decisions = added.filter((decision) => standing.has(decision.id));
  if (!decisions.length && !removed.length) return;
  if (byChoice) for (const decision of decisions) chosen.add(decision.id);
  undoStack.push({ added: decisions.map((decision) => decision.id), removed, where });
  undoStack.splice(0, undoStack.length - MAX_UNDO);
  finish({ decisions, earlier: [], replaced: removed.map((decision) => decision.id) });
}

// A replaced id stays replaced, so what Undo brings back gets a new one. Returns the step.
function undoLast() {
  const step = undoStack.pop();
  if (!step) return undefined;
  const renamed = new Map(step.removed.map((decision) => [decision.id, newId()]));
  for (const earlier of undoStack) earlier.added = earlier.added.map((id) => renamed.get(id) ?? id);
  for (const [old, id] of renamed) if (chosen.has(old)) chosen.add(id);
  const change = { decisions: step.removed.map((d) => ({ ...d, id: renamed.get(d.id) })), earlier: [], replaced: step.added };
  admit(change);
  finish(change);
  return step;
}

function finish(change) {
  keep(change);
  remember("undo", undoStack);
  remember("chosen", [...chosen]);
}

const shifted = (spans, by) => spans.map(([start, end, ...label]) => [start + by, end + by, ...label]);
const labelsNow = (issue) => within(stateOf(issue.sentence).spans, extentOf(issue));
const isOpen = (issue) => statusOf(issue) === "open";

// Whether the reviewer has given the issue labels of their own choice, which Accept then confirms.
function hasChoice(issue) {
  const status = statusOf(issue);
  return status === "changed" || (status === "kept" && decisionsAt(issue.sentence, issue.range).some((d) => chosen.has(d.id)));
}

// The issue's own sentence, and other annotators' labellings of the same words.
function sentencesOf(issue) {
  const copies = (issue.copies ?? []).map((number) => sentences.get(number));
  return [issue.sentence, ...copies.filter((copy) => !ENTITIES || copy.text === issue.sentence.text)];
}

function settling(issue, labels) {
  const range = hull([extentOf(issue), ...(labels ?? [])]);
  return sentencesOf(issue).map((sentence) => ({ sentence, range, labels }));
}

function keeping(issue) {
  const range = extentOf(issue);
  return sentencesOf(issue).map((sentence) => {
    const labels = within(sentence.given, range);
    return { sentence, range: hull([range, ...labels]), labels, repair: false };
  });
}

// What Accept gives the issue's words.
function proposal(issue) {
  if (hasChoice(issue)) return labelsNow(issue);
  return sorted([...outside(within(issue.sentence.given, extentOf(issue)), issue.range), ...issue.suggested]);
}

// Another entity that these labels for the issue would overlap.
function obstacle(issue, labels) {
  return outside(stateOf(issue.sentence).spans, extentOf(issue)).find((span) => within(labels, span).length);
}

// The labels that a further edit starts from.
function draft(issue) {
  const now = ["open", "conflict"].includes(statusOf(issue)) ? issue.suggested : labelsNow(issue);
  return ENTITIES ? ([now, issue.given, issue.suggested].find((spans) => spans.length) ?? []) : now;
}

// A text's categories with one chosen, or with none if `label` is null. Of several, it is switched on or off.
function withCategory(spans, label) {
  const others = data.mode === "multi" && label !== null ? spans.filter((span) => span[2] !== label) : [];
  return label === null || (data.mode === "multi" && others.length < spans.length) ? others : [...others, [0, 1, label]];
}

// The issue's words become one entity. To name the given label in place of another is to keep it.
function relabelled(issue, label) {
  if (!ENTITIES) return withCategory(draft(issue), label);
  if (label === null) return [];
  const keeps = issue.given.length === 1 && issue.given[0][2] === label && !issue.suggested.some((span) => span[2] === label);
  const ownWords = hasChoice(issue) && ![issue.given, issue.suggested].some((s) => s.length && same(hull(s), hull(draft(issue))));
  if (keeps && !ownWords) return issue.given;
  return [[...hull(draft(issue).length ? draft(issue) : [issue.range]), label]];
}

// Moves the start (edge 0) or the end (edge 1) by a word; null if there is no room.
function resized(issue, edge, step) {
  const spans = structuredClone(draft(issue));
  const span = spans.at(-edge);
  if (!ENTITIES || !span) return null;
  const stops = wordsOf(issue.sentence).map((word) => word[edge]);
  span[edge] = step > 0 ? stops.find((stop) => stop > span[edge]) : stops.findLast((stop) => stop < span[edge]);
  return span[0] < span[1] ? spans : null;
}

// Labels any words, or any text. What is left of an entity on either side of the words stays an entity.
function labelling(sentence, words, label) {
  const { spans } = stateOf(sentence);
  if (!ENTITIES) return { sentence, range: [0, 1], labels: withCategory(spans, label) };
  const cut = within(spans, words);
  const remains = cut.flatMap(([start, end, old]) => [[start, words[0]], [words[1], end]]
    .map((part) => (part[0] < part[1] ? within(wordsOf(sentence), part) : []))
    .filter((own) => own.length)
    .map((own) => [...hull(own), old]));
  const edited = hull([words, ...cut]);
  const range = hull([edited, ...sentence.issues.filter((issue) => overlap(issue.range, edited)).map(extentOf)]);
  const untouched = outside(within(spans, range), edited);
  return { sentence, range: hull([range, ...untouched]), labels: [...untouched, ...remains, ...(label === null ? [] : [[...words, label]])] };
}

// Keeps the labels of all words that are not decided yet. Each issue gets a decision of its own.
function confirming(sentence) {
  const { isDecided } = stateOf(sentence);
  const runs = [];
  let previous;
  for (const word of wordsOf(sentence)) {
    const part = isDecided(word) ? null : sentence.issues.findIndex((issue) => overlap(issue.range, word));
    if (part !== null && part === previous) runs.at(-1)[1] = word[1];
    else if (part !== null) runs.push([...word]);
    previous = part;
  }
  return runs.map((range) => ({ sentence, range, labels: within(sentence.given, range), repair: false }));
}

// Takes one side of a conflict, and that reviewer's side in the other annotators' labellings of the text.
function siding(sentence, decision) {
  const isSide = (own) => own.source === decision.source && overlap(rangeOf(own), rangeOf(decision));
  return (sentence.labellings ?? [sentence])
    .map((other) => [other, other === sentence ? decision : stateOf(other).conflicts.find(isSide)])
    .filter(([, own]) => own)
    .map(([other, own]) => ({ sentence: other, range: rangeOf(own), labels: own.labels, repair: Boolean(own.repair) }));
}

const wholeRange = (sentence) => [0, ENTITIES ? characters(sentence).length : 1];

// Gives the other copies of a text this one's labels. An entity only fits a copy with the very same words.
function copying(sentence) {
  const { spans } = stateOf(sentence);
  const fits = (copy) => !ENTITIES || (copy.text === sentence.text && same(copy.words, sentence.words));
  return (sentence.copies ?? []).filter((copy) => fits(copy) && !same(stateOf(copy).spans, spans))
    .map((copy) => ({ sentence: copy, range: wholeRange(copy), labels: spans }));
}

const likenessOf = (issue) => (issue.likeness ??= JSON.stringify([
  ENTITIES ? excerpt(issue.sentence, issue.range) : issue.sentence.text,
  shifted(issue.given, -issue.start),
  shifted(issue.suggested, -issue.start),
]));
const byLikeness = lazy(() => groupBy(issues, likenessOf));
const alikeOf = (issue) => byLikeness().get(likenessOf(issue));

// Whether a choice for one issue suits another of the same mention. A widened span needs the same words there.
function suits(issue, labels, other) {
  const range = hull([issue.range, ...labels]);
  if (same(range, issue.range)) return true;
  const [there] = shifted([range], other.start - issue.start);
  const words = within(wordsOf(other.sentence), there);
  return words.length > 0 && same(hull(words), there) && excerpt(other.sentence, there) === excerpt(issue.sentence, range)
    && !obstacle(other, [there]) && !decisionsAt(other.sentence, there).length;
}

// The issue, and the undecided ones of the same mention and suggestion that its proposal suits.
function acceptable(issue) {
  const labels = proposal(issue);
  return alikeOf(issue).filter((other) => other === issue || (isOpen(other) && suits(issue, labels, other)));
}

const rejectable = (issue) => alikeOf(issue).filter((other) => other === issue || isOpen(other));
