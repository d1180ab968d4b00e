// Decisions and where they are kept. A span is [start, end, label], counted in code points.
// A decision is {verdict, labels, time}; `labels` are the spans chosen in place of the given ones.

const data = JSON.parse(document.getElementById("data").textContent);
const issues = data.issues;
const byKey = new Map(issues.map((issue) => [issue.key, issue]));
const undoStack = [];
const DATASET = "finpuds:1:dataset:";
let storageWorks = true;
let exported = true;

// Estimates the share of sentences that two datasets have in common, from their MinHash sketches.
function resemblance(ours, theirs) {
  const sample = [...new Set([...ours, ...theirs])].sort().slice(0, Math.max(ours.length, theirs.length));
  return sample.filter((hash) => ours.includes(hash) && theirs.includes(hash)).length / sample.length;
}

// All local files may share one storage, so each dataset has a prefix. An edited dataset keeps its own.
function findPrefix() {
  let best = { name: data.sketch[0] + Date.now().toString(36), share: 0.5 };
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith(DATASET)).sort()) {
    const share = resemblance(data.sketch, JSON.parse(localStorage.getItem(key)));
    if (share >= best.share) best = { name: key.slice(DATASET.length), share };
  }
  withStorage(() => localStorage.setItem(DATASET + best.name, JSON.stringify(data.sketch)));
  return `finpuds:1:${best.name}:`;
}

function withStorage(use) {
  try {
    return use();
  } catch {
    storageWorks = false; // switched off, or full
  }
}

function adopt(issue, stored) {
  if (!stored) return;
  const [verdict, labels, time] = JSON.parse(stored);
  if (time > issue.decision.time) issue.decision = { verdict, labels, time };
}

const prefix = withStorage(findPrefix);
for (const issue of issues) {
  issue.decision = { verdict: issue.acceptedAt ? "accept" : "undecided", labels: issue.suggested, time: issue.acceptedAt };
  if (prefix) adopt(issue, localStorage.getItem(prefix + issue.key));
}

function store(issue, verdict, labels) {
  // Later than the decision that it replaces, even if that was made on a clock that runs ahead.
  const time = Math.max(Date.now(), issue.decision.time + 1);
  issue.decision = { verdict, labels, time };
  exported = false;
  withStorage(() => localStorage.setItem(prefix + issue.key, JSON.stringify([verdict, labels, time])));
}

// Takes [issue, verdict, labels] triples, which are undone together.
function record(changes) {
  undoStack.push(changes.map(([issue]) => [issue, issue.decision.verdict, issue.decision.labels]));
  for (const change of changes) store(...change);
}

// Returns the issues that changed.
function undoLast() {
  const changes = undoStack.pop() ?? [];
  for (const change of changes) store(...change);
  return changes.map(([issue]) => issue);
}

function download() {
  const decisions = issues.filter((issue) => issue.decision.time).map((issue) => ({
    file: data.files[data.sentences[issue.sentence].file],
    line: String(issue.line),
    decision: issue.decision.verdict,
    labels: issue.decision.verdict === "accept" ? issue.decision.labels : issue.given,
    time: issue.decision.time,
    id: issue.id,
  }));
  const json = JSON.stringify({ ...data.export, decisions }).replaceAll('},{"file"', '},\n{"file"');
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([json, "\n"], { type: "application/json" }));
  link.download = "decisions.json";
  link.click();
  exported = true;
}
