// The lists that the page can show, and the labels in the order and with the keys that it shows them.
// An item of a list is an issue, or {sentence} for a whole sentence.

const UNIT = data.unit.slice(0, -1);
const NO_LABEL = { entities: "no entity", multi: "no label" }[data.mode];
const count = (number) => number.toLocaleString("en");
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

const isNumber = (label) => /^[-+]?\d+(\.\d+)?$/.test(label);
const collator = new Intl.Collator("en", { numeric: true });
const labels = [...data.labels].sort((a, b) => (isNumber(a) && isNumber(b) ? a - b : collator.compare(a, b)));
// Where labels are numbers, a digit's key is that label and no other.
const labelKeys = new Map(labels.some(isNumber)
  ? labels.filter((label) => /^\d$/.test(label)).map((label) => [label, label])
  : labels.slice(0, 9).map((label, index) => [label, `${index + 1}`]));
const NO_LABEL_KEY = labels.some(isNumber) ? "⌫" : "0";

const inOrder = [...sentences.values()];
const isIssue = (item) => "kind" in item;
const itemOf = (sentence) => (sentence.item ??= { sentence });
const keyOf = (item) => (isIssue(item) ? `issue ${item.index}` : `sentence ${item.sentence.number}`);
const itemStatus = (item) => (isIssue(item) ? statusOf(item) : wholeStatusOf(item.sentence));
const isUnsettled = (item) => ["open", "conflict"].includes(itemStatus(item));
const decidedSentences = () => (derived.decided ??= inOrder.filter((sentence) => sentence.decisions.length));
const sentenceItems = (wanted) => decidedSentences().filter((s) => wanted(stateOf(s))).map(itemOf);
const sample = data.sample.map(([number]) => itemOf(sentences.get(number)));
const outliers = data.outliers.map((number) => itemOf(sentences.get(number)));

const VIEWS = {
  issues: { title: "Issues", items: () => issues, about: "", empty: "The audit has no issues to raise." },
  sample: {
    title: "Random sample",
    items: () => sample,
    about: `These ${data.unit} were drawn at random, and no suggestion is shown. Correct what is wrong, and confirm each one, in order.`,
  },
  outliers: {
    title: "Outliers",
    items: () => outliers,
    about: `These ${data.unit} are least like any other. They may be noise, or in another language, or fit none of the labels.`,
  },
  conflicts: {
    title: "Conflicts",
    items: () => sentenceItems((state) => state.conflicts.length),
    about: "Reviewers want different labels here. No corrected file is written until these are settled.",
    empty: "No conflicts are left.",
  },
  changes: {
    title: "Changes",
    items: () => sentenceItems((state) => state.corrected),
    about: `Every ${UNIT} that will have other labels in the corrected file.`,
    empty: "Nothing has been changed.",
  },
};

// The answers up to the first sentence that was skipped. Later ones may have been picked for being easy or wrong.
function sampleAnswers() {
  const skipped = sample.findIndex(isUnsettled);
  const answered = skipped < 0 ? sample.length : skipped;
  const strata = data.strata.map((size) => ({ size, answered: 0, wrong: 0 }));
  data.sample.slice(0, answered).forEach(([, stratum], index) => {
    strata[stratum].answered += 1;
    strata[stratum].wrong += stateOf(sample[index].sentence).corrected;
  });
  return { answered, strata };
}

// How many changes there are on words that the audit did not flag.
function unflaggedChanges() {
  const unflagged = (sentence) => sentence.decisions.filter((decision) =>
    !(sentence.labellings?.[0] ?? sentence).issues.some((issue) => overlap(issue.range, rangeOf(decision))) && !same(decision.labels, within(sentence.given, rangeOf(decision))));
  return decidedSentences().reduce((total, sentence) => total + (stateOf(sentence).unflagged ??= unflagged(sentence).length), 0);
}

// Whether each of the latest decisions on issues found an error. Those made with one key count once.
function latestFindings(most) {
  const findings = new Map();
  derived.latestFirst ??= [...standing.values()].filter((d) => d.time).sort((a, b) => b.time - a.time);
  for (const decision of derived.latestFirst) {
    if (findings.size === most) break;
    if (findings.has(decision.time)) continue;
    const issue = homes.get(decision.id)?.issues.find((own) => overlap(own.range, rangeOf(decision)));
    if (issue && !isUnsettled(issue)) findings.set(decision.time, statusOf(issue) !== "kept");
  }
  return [...findings.values()].reverse();
}
