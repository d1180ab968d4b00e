// Where decisions are kept: in the audit folder if the page is served, else in this browser until exported.
// Either way each change first goes to the browser's storage, which outlasts a reload or a failed save.

const PREFIX = `finpuds:2:${data.ledger.review}:change:`;
const EXPORTED = `finpuds:2:${data.ledger.review}:exported`;
const RETRY_MS = 2000;
const waiting = new Map(); // the changes that are in no file yet, by their key in the storage
const trouble = { storage: false, server: "" };
let sending = Promise.resolve();
let retry;

function withStorage(use) {
  try {
    return use();
  } catch {
    trouble.storage = true; // switched off, or full
  }
}

const stored = (key) => withStorage(() => JSON.parse(localStorage.getItem(key)));
const exportedKeys = () => new Set(stored(EXPORTED) ?? []);

function restoreChanges() {
  const exported = exportedKeys();
  const isKnown = (decision) => standing.has(decision.id) || replaced.has(decision.id);
  const isThisFile = (decision) => data.files.some((file) => same(file, [decision.file, decision.place.data]));
  const entries = (withStorage(() => Object.keys(localStorage)) ?? []).filter((key) => key.startsWith(PREFIX)).map((key) => [key, stored(key)]);
  const news = entries.filter(([key, change]) => {
    const absorbed = [...change.decisions, ...change.earlier].every(isKnown) && change.replaced.every((id) => replaced.has(id));
    if (absorbed) localStorage.removeItem(key); // an audit has read it since
    return !absorbed;
  });
  for (const [key, change] of news) {
    // An exported correction of another version of the data may have been applied there, and undone by hand.
    if (exported.has(key)) change.decisions = change.decisions.filter((d) => isThisFile(d) || same(d.labels, d.place.given));
    if (data.server || !exported.has(key)) waiting.set(key, change);
    admit(change);
  }
  send();
}

// Takes a change that has been made to the decisions. One from a file needs no export.
function keep(change, { imported = false } = {}) {
  const key = PREFIX + newId();
  waiting.set(key, change);
  if (imported && !data.server) markExported([key]);
  withStorage(() => localStorage.setItem(key, JSON.stringify(change)));
  send();
}

function markExported(keys) {
  withStorage(() => localStorage.setItem(EXPORTED, JSON.stringify([...exportedKeys(), ...keys])));
  for (const key of keys) waiting.delete(key);
}

async function post(path, body) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`${path}?token=${data.server.token}`, options).catch(() => {
    throw new Error("finpuds review is not running");
  });
  if (response.status === 403) throw new Error("finpuds review has been started anew; open the address that it printed");
  if (!response.ok) throw new Error(response.status === 409 ? await response.text() : `the server answered ${response.status}`);
  return response.json();
}

// Sends all that is waiting, one request at a time, until it has been saved.
function send() {
  sending = sending.then(async () => {
    if (!data.server || !waiting.size) return;
    clearTimeout(retry);
    const batch = new Map(waiting);
    const all = (field) => [...batch.values()].flatMap((change) => change[field]);
    try {
      await post("decisions", { decisions: all("decisions"), earlier: all("earlier"), replaced: all("replaced") });
      for (const key of batch.keys()) {
        waiting.delete(key);
        withStorage(() => localStorage.removeItem(key));
      }
      trouble.server = "";
    } catch (error) {
      trouble.server = error.message;
      retry = setTimeout(send, RETRY_MS);
    }
    drawSaving();
  });
  return sending;
}

// The ids of the standing decisions that are in no file yet, and how many withdrawals are in none.
function unsaved() {
  const changes = [...waiting.values()];
  const made = new Set(changes.flatMap((change) => change.decisions.map((decision) => decision.id)));
  const withdrawals = changes.filter((change) => !change.decisions.length && change.replaced.some((id) => !made.has(id)));
  return { ids: new Set([...made].filter((id) => homes.has(id))), withdrawals: withdrawals.length };
}

// Downloads all decisions. Each export has a name of its own, so that no older one is taken for it.
function download() {
  const all = [...standing.values()];
  const ledger = { ...data.ledger, decisions: all.filter((d) => homes.has(d.id)), earlier: all.filter((d) => !homes.has(d.id)), replaced: [...replaced] };
  const now = new Date(Date.now() - 60_000 * new Date().getTimezoneOffset()).toISOString();
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([JSON.stringify(ledger).replaceAll('{"id":"', '\n{"id":"'), "\n"], { type: "application/json" }));
  link.download = `decisions-${now.slice(0, 10)}-${now.slice(11, 19).replaceAll(":", "")}-${newId().slice(-3)}.json`;
  link.click();
  if (!data.server) markExported([...waiting.keys()]);
  return link.download;
}

// Returns how many decisions were new, and how many of the file's are about other texts or labels.
async function importFile(file) {
  const ledger = await file.text().then(JSON.parse).catch(() => null);
  if (ledger?.format !== data.ledger.format) throw new Error("it is not an export of this page");
  if (ledger.version < data.ledger.version) throw new Error("it is from finpuds 0.1.0; put it in the audit folder and run finpuds review");
  const isSpans = (spans) => Array.isArray(spans) && spans.every((span) => Number.isInteger(span?.[0] + span?.[1]) && typeof span[2] === "string");
  const isDecision = (d) => typeof d?.id === "string" && isSpans(d.labels) && isSpans(d.place?.given) && d.labels.every((span) => same(hull([span, rangeOf(d)]), rangeOf(d)));
  const { decisions, earlier = [], replaced: gone = [] } = ledger;
  if (ledger.version !== data.ledger.version || ![decisions, earlier, gone].every(Array.isArray) || ![...decisions, ...earlier].every(isDecision)) {
    throw new Error("it is damaged, or from a newer finpuds");
  }
  const foreign = decisions.filter((decision) => !locate(decision)).length;
  if (foreign && foreign === decisions.length) throw new Error("its decisions are about other data");
  const fresh = (list) => list.filter((d) => !standing.has(d.id) && !replaced.has(d.id)).map((d) => ({ ...d, source: d.source || file.name }));
  const change = { decisions: fresh(decisions), earlier: fresh(earlier), replaced: gone.filter((id) => !replaced.has(id)) };
  admit(change);
  keep(change, { imported: true });
  return { fresh: change.decisions.filter((decision) => homes.has(decision.id)).length, foreign };
}

// The same review may be open in another tab. Returns whether the event was about it.
function followStorage({ key, newValue }) {
  if (key?.startsWith(PREFIX) && newValue) {
    waiting.set(key, JSON.parse(newValue));
    admit(waiting.get(key));
  } else if (key?.startsWith(PREFIX)) waiting.delete(key);
  else if (key !== EXPORTED) return false;
  if (!data.server) for (const exported of exportedKeys()) waiting.delete(exported);
  return true;
}

// What only this tab needs after a reload: its place in the list, and what can be undone.
const SESSION = `finpuds:2:${data.ledger.review}:${data.files.map((file) => file[1])}:${issues.length}:`;

function remember(name, value) {
  try {
    sessionStorage.setItem(SESSION + name, JSON.stringify(value));
  } catch {} // no decision is lost by that
}

function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(SESSION + name));
  } catch {
    return null;
  }
}
