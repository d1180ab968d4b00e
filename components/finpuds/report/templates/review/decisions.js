// The sentences, and the decisions about them. Nothing here touches the page.
// A span is [start, end, label], counted in code points; a text's category is [0, 1, label].
// A decision is {id, file, place, labels}: the spans that a reviewer wants in place.start:place.end.
// A change is {decisions, earlier, replaced}: decisions to add, and the ids of those that they replace.

const data = JSON.parse(document.getElementById("data").textContent);
const ENTITIES = data.mode === "entities";

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const overlap = (a, b) => a[0] < b[1] && b[0] < a[1];
const within = (spans, range) => spans.filter((span) => overlap(span, range));
const outside = (spans, range) => spans.filter((span) => !overlap(span, range));
const hull = (ranges) => ranges.reduce((a, b) => [Math.min(a[0], b[0]), Math.max(a[1], b[1])]).slice(0, 2);
const rangeOf = (decision) => [decision.place.start, decision.place.end];
const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

// In the order that Python gives them, which compares code points.
function sorted(spans) {
  const points = (label) => Array.from(label, (c) => c.codePointAt(0).toString(16).padStart(6, "0")).join("");
  const distinct = new Map(spans.map((span) => [span.join(), span]));
  return [...distinct.values()].sort((a, b) => a[0] - b[0] || a[1] - b[1] || (points(a[2]) < points(b[2]) ? -1 : 1));
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function lazy(make) {
  let value;
  return () => (value ??= make());
}

const sentences = new Map();
for (const [number, sentence] of Object.entries(data.sentences)) {
  sentences.set(+number, Object.assign(sentence, { number: +number, decisions: [], issues: [], version: 0, state: null }));
}
for (const group of data.copies) {
  const copies = group.map((number) => sentences.get(number));
  for (const sentence of copies) sentence.copies = copies;
}
const issues = data.issues;
issues.forEach((issue, index) => {
  issue.index = index;
  issue.sentence = sentences.get(issue.sentence);
  issue.range = [issue.start, issue.end];
  issue.given = within(issue.sentence.given, issue.range);
  issue.sentence.issues.push(issue);
  // Other annotators' labellings of the text, which a decision on the issue also settles.
  const labellings = issue.copies && [issue.sentence, ...issue.copies.map((number) => sentences.get(number))];
  for (const sentence of labellings ?? []) sentence.labellings = labellings;
});

const fileName = (sentence) => data.files[sentence.file][0];
const characters = (sentence) => (sentence.characters ??= Array.from(sentence.text)); // JavaScript counts an emoji as two
const excerpt = (sentence, [start, end]) => characters(sentence).slice(start, end).join("");

// The ranges that can be labelled: each word, or the one range that stands for a whole text.
function wordsOf(sentence) {
  const edges = ENTITIES ? sentence.words : [0, 1];
  return (sentence.ranges ??= Array.from({ length: edges.length / 2 }, (_, i) => edges.slice(2 * i, 2 * i + 2)));
}

const standing = new Map(); // every decision that has not been replaced, by its id
const homes = new Map(); // the sentence of each of them that is about this audit
const replaced = new Set(data.ledger.replaced);
let derived = {}; // what has been worked out from all decisions, until one changes

function placeIn(sentence, [start, end], given) {
  const [document, offset, text, copy] = sentence.at;
  return { data: data.files[sentence.file][1], document, offset, text, copy, start, end, given };
}

function add(decision, sentence) {
  standing.set(decision.id, decision);
  if (!sentence) return;
  homes.set(decision.id, sentence);
  sentence.decisions.push(decision);
  touch(sentence);
}

function remove(id) {
  const sentence = homes.get(id);
  replaced.add(id);
  standing.delete(id);
  homes.delete(id);
  if (!sentence) return;
  sentence.decisions = sentence.decisions.filter((decision) => decision.id !== id);
  touch(sentence);
}

function touch(sentence) {
  derived = {};
  sentence.state = null;
  sentence.version += 1;
  for (const issue of sentence.issues) issue.status = null;
}

const byCopy = lazy(() => groupBy(sentences.values(), (sentence) => `${sentence.at[2]} ${sentence.at[3]}`));

// The sentence that a decision from a file or from storage is about, if it still has labels that fit.
function locate(decision) {
  const { place } = decision;
  const likeness = (sentence) => 2 * (data.files[sentence.file][1] === place.data) + (fileName(sentence) === decision.file);
  const sentence = byCopy().get(`${place.text} ${place.copy}`)?.reduce((a, b) => (likeness(b) > likeness(a) ? b : a));
  const found = sentence && within(sentence.given, rangeOf(decision));
  return same(found, place.given) || same(found, decision.labels) ? sentence : undefined;
}

function admit(change) {
  const isNew = (decision) => !standing.has(decision.id) && !replaced.has(decision.id);
  change.replaced.forEach(remove);
  for (const decision of change.decisions.filter(isNew)) {
    const sentence = locate(decision);
    if (sentence) Object.assign(decision, { file: fileName(sentence), place: placeIn(sentence, rangeOf(decision), decision.place.given) });
    add(decision, sentence);
  }
  for (const decision of change.earlier.filter(isNew)) add(decision);
}

data.ledger.decisions.forEach((decision, index) => add(decision, sentences.get(data.decided[index])));
for (const decision of data.ledger.earlier) add(decision);

function disagree(a, b) {
  return !same(within(a.labels, rangeOf(b)), within(b.labels, rangeOf(a)));
}

// The sentence as it now stands. Where decisions are in conflict, it has the given labels.
function stateOf(sentence) {
  if (sentence.state) return sentence.state;
  const { decisions, given } = sentence;
  const conflicts = decisions.filter((a) => decisions.some((b) => a !== b && overlap(rangeOf(a), rangeOf(b)) && disagree(a, b)));
  const agreed = decisions.filter((decision) => !conflicts.includes(decision));
  const isDecided = (range) => agreed.some((decision) => overlap(rangeOf(decision), range));
  const spans = agreed.length ? sorted([...given.filter((span) => !isDecided(span)), ...agreed.flatMap((d) => d.labels)]) : given;
  return (sentence.state = { spans, conflicts, isDecided, corrected: spans !== given && !same(spans, given) });
}

const decisionsAt = (sentence, range) => sentence.decisions.filter((decision) => overlap(rangeOf(decision), range));

// An issue's words, with those that a reviewer has added to it.
const extentOf = (issue) => hull([issue.range, ...decisionsAt(issue.sentence, issue.range).map(rangeOf)]);

// "open", "conflict", "kept", "accepted", or "changed" for labels of the reviewer's own.
function statusOf(issue) {
  if (issue.status) return issue.status;
  const { sentence } = issue;
  const decisions = decisionsAt(sentence, issue.range);
  if (!decisions.length) return (issue.status = "open");
  const { spans, conflicts } = stateOf(sentence);
  if (decisions.some((decision) => conflicts.includes(decision))) return (issue.status = "conflict");
  const extent = extentOf(issue);
  const [now, given] = [within(spans, extent), within(sentence.given, extent)];
  if (same(now, given) && !(issue.invalid && decisions.some((decision) => decision.repair))) return (issue.status = "kept");
  return (issue.status = same(now, sorted([...outside(given, issue.range), ...issue.suggested])) ? "accepted" : "changed");
}

// The same for a whole sentence, which is open until every word of it has been decided.
function wholeStatusOf(sentence) {
  const state = stateOf(sentence);
  if (state.conflicts.length) return "conflict";
  state.whole ??= sentence.decisions.length > 0 && wordsOf(sentence).every(state.isDecided);
  return !state.whole ? "open" : state.corrected ? "changed" : "kept";
}

// Makes `labels` the sentence's labels in a range, or withdraws what is decided there if `labels` is null.
// Decisions that reach outside the range are replaced by their outer parts. Returns what went and what came.
function decide(sentence, range, labels, { repair = true, time }) {
  const { spans } = stateOf(sentence);
  const bounds = [...sentence.given, ...sentence.decisions.flatMap((decision) => [...decision.labels, ...decision.place.given])];
  let place = range;
  for (let wider; !same((wider = hull([place, ...within(bounds, place)])), place); ) place = wider;
  const made = (part, wanted, details) => ({
    id: newId(), file: fileName(sentence), place: placeIn(sentence, part, within(sentence.given, part)), labels: wanted, ...details,
    whole_row: data.whole_rows,
  });
  const removed = decisionsAt(sentence, place);
  const added = removed.flatMap(({ place: old, labels: own, repair, time, source }) =>
    [[old.start, place[0]], [place[1], old.end]]
      .filter((part) => part[0] < part[1] && within(wordsOf(sentence), part).length)
      .map((part) => made(part, within(own, part), { repair, time, source })));
  if (labels) {
    const invalid = repair && sentence.issues.some((issue) => issue.invalid && overlap(issue.range, place));
    added.push(made(place, sorted([...outside(within(spans, place), range), ...labels]), { repair: invalid || undefined, time }));
  }
  for (const decision of removed) remove(decision.id);
  for (const decision of added) add(decision, sentence);
  return { added, removed };
}
