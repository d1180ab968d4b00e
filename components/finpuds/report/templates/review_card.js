// One issue as an element. Users' text enters the page only as text nodes and attribute values.

const REACH = 300; // characters shown on each side of a span
const KEYED_LABELS = 9;

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) node.setAttribute(name, value);
  node.append(...children.flat(2).filter(Boolean));
  return node;
}

function button(action, text, key, attributes = {}) {
  return element("button", { "data-action": action, ...attributes }, text, key && element("kbd", { "aria-hidden": true }, key));
}

// The characters start:end, with the other given entities underlined.
function annotated(sentence, start, end) {
  const parts = [];
  for (const [from, to, label] of sentence.given.filter((span) => span[0] >= start && span[1] <= end)) {
    parts.push(excerpt(sentence, start, from), element("span", { class: "entity" }, excerpt(sentence, from, to)));
    parts.push(element("small", {}, label));
    start = to;
  }
  return [...parts, excerpt(sentence, start, end)];
}

function context(issue, start, end) {
  const sentence = sentenceOf(issue);
  if (!ENTITIES) return element("p", { class: "text", dir: "auto" }, sentence.text);
  const from = sentence.starts.find((stop) => stop >= start - REACH);
  const to = sentence.ends.findLast((stop) => stop <= end + REACH);
  const before = from > sentence.starts[0] ? "…" : sentence.before;
  const after = to < sentence.ends.at(-1) ? "…" : sentence.after;
  return element("p", { class: "text", dir: "auto" },
    before && [element("bdi", { class: "neighbour" }, before), " "],
    annotated(sentence, from, start),
    element("mark", {}, excerpt(sentence, start, end)),
    annotated(sentence, end, to),
    after && [" ", element("bdi", { class: "neighbour" }, after)]);
}

function side(issue, role, title, spans) {
  const chip = (words, label) => element("span", { class: "chip" }, words && element("bdi", {}, words), element("b", {}, label));
  const chips = spans.map(([start, end, label]) => chip(ENTITIES && excerpt(sentenceOf(issue), start, end), label));
  return element("span", { class: `side ${role}` }, element("small", {}, title), chips.length ? chips : chip("", NONE));
}

function labelControls(issue) {
  const { verdict } = issue.decision;
  const shown = verdict === "undecided" && data.task !== "multi" ? null : verdict === "reject" ? issue.given : proposal(issue);
  const has = (label) => shown?.some((span) => span[2] === label) ?? false;
  const keyed = data.labels.slice(0, KEYED_LABELS);
  const option = (label, index) => element("option", { value: index + KEYED_LABELS }, label, has(label) && " ✓");
  return element("span", { class: "group", role: "group", "aria-label": "Choose a label" },
    keyed.map((label, index) => button(`label ${index}`, label, `${index + 1}`, { "aria-pressed": has(label) })),
    data.labels.length > KEYED_LABELS && element("select", { "aria-label": "More labels" },
      element("option", { value: "" }, "More (L)"), data.labels.slice(KEYED_LABELS).map(option)),
    NONE && button("none", NONE, "0", { "aria-pressed": shown?.length === 0 }));
}

function spanControls(issue) {
  return ["Start", "End"].map((name, edge) => element("span", { class: "group" },
    element("span", { class: "muted" }, name),
    [[-1, "←", "left"], [1, "→", "right"]].map(([step, arrow, way]) => button(`resize ${edge} ${step}`, arrow, "", {
      "aria-label": `Move the ${name.toLowerCase()} one word ${way}`,
      disabled: resized(issue, edge, step) ? undefined : "",
    }))));
}

function card(issue, position, alike) {
  const { verdict } = issue.decision;
  const labels = proposal(issue);
  const changed = !same(labels, issue.suggested);
  const covered = [[issue.start, issue.end], ...labels];
  const verdicts = { accept: changed ? "✎ Accepted with your change" : "✓ Accepted", reject: "✕ Rejected: the given label stays" };
  return element("article", { class: `panel issue ${verdict}`, "data-position": position, tabindex: -1 },
    element("div", { class: "meta" },
      element("strong", {}, `${issue.rank}. ${issue.kind[0].toUpperCase()}${issue.kind.slice(1)}`),
      element("bdi", {}, `${data.files[sentenceOf(issue).file]}, line ${issue.line}`),
      element("span", {}, `score ${issue.score.toFixed(2)}`),
      element("span", { class: "verdict" }, verdicts[verdict])),
    context(issue, Math.min(...covered.map((span) => span[0])), Math.max(...covered.map((span) => span[1]))),
    element("div", { class: "change" },
      side(issue, "given", "Given", issue.given), "→",
      side(issue, "proposed", changed ? "Your choice" : "Suggested", labels),
      element("span", { class: "reason small" }, issue.reason)),
    element("div", { class: "actions" },
      element("span", { class: "group" },
        button("accept", "✓ Accept", "A", { class: "decide", "aria-pressed": verdict === "accept" }),
        button("reject", "✕ Reject", "R", { class: "decide", "aria-pressed": verdict === "reject" })),
      labelControls(issue),
      ENTITIES && spanControls(issue),
      // These come and go, so they stand last, where they push no other button from under the pointer.
      element("span", { class: "group" },
        alike > 1 && button("acceptAll", `Accept all ${alike.toLocaleString("en")} alike`, "M"),
        verdict !== "undecided" && button("clear", "Clear", "C"))));
}
