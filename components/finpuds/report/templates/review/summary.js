// The figures above the list, and the bar that stays in view.

const FEW_ROWS = 5;
const LATEST = 20;
const LEAST_ANSWERS = 20;
const ENOUGH_ANSWERS = 200;
const $ = (id) => document.getElementById(id);
const fill = (id, ...children) => $(id).replaceChildren(...element("div", {}, children).childNodes);

const likely = issues.filter((issue) => issue.likely).map((issue) => issue.index);
const possible = issues.filter((issue) => !issue.likely).map((issue) => issue.index);
// Each row is [name, note, issues]; a click on it lists just those issues.
const tables = { ...data.summary, headline: [["likely", "", likely], ["possible", "", possible]] };

function drawRanking(table, everything = false) {
  const rows = tables[table];
  const most = Math.max(...rows.slice(0, FEW_ROWS).map((row) => row[2].length));
  const few = table === "kinds" ? FEW_ROWS - 2 : FEW_ROWS;
  const shown = everything || rows.length <= few + 1 ? rows : rows.slice(0, few);
  const line = ([name, note, own], index) => element("button", { "data-row": `${table} ${index}`, style: `--share: ${Math.min(100, (100 * own.length) / most)}%` },
    element("span", {}, element("bdi", {}, name), " ", element("span", { class: "muted" }, note)), element("b", {}, count(own.length)));
  fill(table, shown.map(line), !rows.length && table !== "kinds" && element("p", { class: "muted" }, "None stands out."),
    shown.length < rows.length && element("button", { class: "link", "data-all": table }, `${count(rows.length - shown.length)} more`));
}

function drawSummary() {
  fill("headline",
    element("button", { "data-row": "headline 0" }, element("span", { class: "figure" }, count(likely.length)), " likely"),
    element("button", { "data-row": "headline 1", class: "muted" }, `${count(possible.length)} possible`));
  for (const table of Object.keys(data.summary)) drawRanking(table);
}

function drawRate(corrected, view) {
  const { answered, strata } = sampleAnswers();
  const found = answered >= Math.min(LEAST_ANSWERS, sample.length) && estimate(strata, corrected);
  const percent = (share) => `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;
  const goal = Math.min(ENOUGH_ANSWERS, sample.length);
  const progress = answered < goal ? `${answered} of ${goal} answers` : `${answered} answers`;
  if (view === "sample") fill("latest", progress, found && `: ${percent(found.rate[0])} wrong (${percent(found.rate[1])} to ${percent(found.rate[2])})`);
  fill("rate",
    found ? [
      element("p", {}, element("span", { class: "figure" }, percent(found.rate[0])), ` of ${data.unit} were wrong`),
      element("p", { class: "small muted" }, `95% interval: ${percent(found.rate[1])} to ${percent(found.rate[2])}`),
      element("p", { class: "small" }, `${count(corrected)} corrected; about ${count(found.left[0])} left (${count(found.left[1])} to ${count(found.left[2])})`),
    ] : element("p", { class: "small muted" }, `Check a random sample to learn how many ${data.unit} have a wrong label, and how many of those are left. A first figure takes ${Math.min(LEAST_ANSWERS, goal)} answers.`),
    element("p", { class: "group small" },
      answered < sample.length && element("button", { "data-view": "sample" }, answered ? "Go on" : "Measure it"),
      answered > 0 && element("span", { class: "muted" }, progress)));
}

function drawProgress(view) {
  const totals = { open: 0, conflict: 0, kept: 0, accepted: 0, changed: 0 };
  for (const issue of issues) totals[statusOf(issue)] += 1;
  const left = totals.open + totals.conflict;
  $("counts").textContent = `${count(totals.accepted + totals.changed)} corrected · ${count(totals.kept)} kept · ${count(left)} undecided`;
  $("bar").value = issues.length && 1 - left / issues.length;
  $("undo").disabled = !undoStack.length;

  const others = unflaggedChanges();
  $("unflagged").textContent = others ? `+ ${plural(others, "other edit")}` : "";
  const latest = latestFindings(LATEST);
  if (view !== "sample") fill("latest", !latest.length ? "" : [
    element("span", { class: "dots wide-only", "aria-hidden": true }, latest.map((real) => element("i", { class: real ? "real" : undefined }))),
    `Real errors: ${latest.filter(Boolean).length} of the latest ${latest.length}`]);

  const sizes = Object.fromEntries(Object.entries(VIEWS).map(([name, own]) => [name, own.items().length]));
  fill("views", Object.entries(VIEWS).filter(([name]) => sizes[name] || name === view || name === "issues").map(([name, own]) =>
    element("button", { role: "tab", "data-view": name, "aria-selected": name === view }, own.title, name !== "sample" && element("small", {}, count(sizes[name])))));
  drawRate(sizes.changes, view);
}

function drawSaving() {
  const { ids, withdrawals } = unsaved();
  const open = ids.size + withdrawals;
  const served = trouble.server ? "Not saved" : waiting.size ? "Saving…" : "All saved";
  $("saved").textContent = data.server ? served : open ? `${count(open)} not exported` : standing.size ? "All exported" : "";
  $("saved").className = `small ${(data.server ? trouble.server : open) ? "warning" : "muted"}`;
  const problem = trouble.server
    ? `Saving failed: ${trouble.server}. This page keeps your decisions and goes on trying. Export saves them as a file.`
    : trouble.storage && !data.server ? "This browser is not storing your decisions. Export them before you close the page." : "";
  if ($("trouble").textContent !== problem) $("trouble").textContent = problem;
  $("trouble").hidden = !problem;
}
