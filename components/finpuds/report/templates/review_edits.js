// What each of a reviewer's actions does to an issue's spans. Nothing here touches the page.

const ENTITIES = data.task === "entities";
const NONE = data.task === "single" ? null : ENTITIES ? "no entity" : "no label";

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const overlap = (a, b) => a[0] < b[1] && b[0] < a[1];
const isOpen = (issue) => issue.decision.verdict === "undecided";
const sentenceOf = (issue) => data.sentences[issue.sentence];
const shifted = (spans, by) => spans.map(([start, end, label]) => [start + by, end + by, label]);
const proposal = (issue) => (issue.decision.verdict === "accept" ? issue.decision.labels : issue.suggested);

function excerpt(sentence, start, end) {
  sentence.characters ??= Array.from(sentence.text); // JavaScript would count an emoji as two
  return sentence.characters.slice(start, end).join("");
}

function groupBy(keyOf) {
  const groups = new Map();
  for (const issue of issues) {
    const key = keyOf(issue);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(issue);
  }
  return (issue) => groups.get(keyOf(issue));
}

const inSameSentence = groupBy((issue) => issue.sentence);
const withSameMention = groupBy((issue) => JSON.stringify([
  ENTITIES ? excerpt(sentenceOf(issue), issue.start, issue.end) : sentenceOf(issue).text,
  shifted(issue.given, -issue.start),
  shifted(issue.suggested, -issue.start),
]));

// To choose the given labels is to reject the issue, unless it is the tags that need repair.
function verdictFor(issue, labels) {
  const keeps = labels.length === issue.given.length && labels.every((a) => issue.given.some((b) => same(a, b)));
  return keeps && issue.kind !== "invalid tag sequence" ? "reject" : "accept";
}

// The entity, given or accepted, that would overlap these spans.
function obstacle(issue, labels) {
  if (!ENTITIES) return undefined;
  const accepted = inSameSentence(issue).filter((other) => other !== issue && other.decision.verdict === "accept");
  const replaced = [issue, ...accepted].flatMap((other) => other.given);
  return sentenceOf(issue).given
    .filter((span) => !replaced.some((other) => same(span, other)))
    .concat(accepted.flatMap(proposal))
    .find((span) => labels.some((own) => overlap(own, span)));
}

// The spans that a further edit starts from.
function editable(issue) {
  const now = issue.decision.verdict === "reject" ? issue.given : proposal(issue);
  return ENTITIES ? [now, issue.given, issue.suggested].find((spans) => spans.length) ?? [] : now;
}

// `label` is null for none. Of several categories, one is switched on or off.
function relabelled(issue, label) {
  const spans = editable(issue);
  if (label === null) return [];
  if (ENTITIES) return (spans.length ? spans : [[issue.start, issue.end]]).map(([start, end]) => [start, end, label]);
  const others = data.task === "multi" ? spans.filter((span) => span[2] !== label) : [];
  return data.task === "multi" && others.length < spans.length ? others : [...others, [issue.start, issue.end, label]];
}

// Moves the start (edge 0) or the end (edge 1) by a word; null if there is no room.
function resized(issue, edge, step) {
  const spans = structuredClone(editable(issue));
  const span = spans.at(-edge);
  if (!ENTITIES || !span) return null;
  const stops = edge ? sentenceOf(issue).ends : sentenceOf(issue).starts;
  span[edge] = step > 0 ? stops.find((stop) => stop > span[edge]) : stops.findLast((stop) => stop < span[edge]);
  return span[0] < span[1] ? spans : null;
}

// The issue's proposal for itself and for every undecided issue of the same mention, as changes to record.
function acceptances(issue) {
  const labels = proposal(issue);
  const portable = labels.every(([start, end]) => start >= issue.start && end <= issue.end);
  return withSameMention(issue)
    .filter((other) => other === issue || (portable && isOpen(other)))
    .map((other) => [other, "accept", shifted(labels, other.start - issue.start)])
    .filter(([other, , spans]) => !obstacle(other, spans));
}

// How many that is at most, for each of some issues. A mention may have thousands, so it is counted once.
function sameMentionCounts(some) {
  const groups = new Set(some.map(withSameMention));
  const open = new Map([...groups].map((group) => [group, group.filter(isOpen).length]));
  return some.map((issue) => open.get(withSameMention(issue)) + !isOpen(issue));
}
