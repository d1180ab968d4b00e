// One item as an element. Users' text enters the page only as text nodes and attribute values.

const REACH = 400; // characters shown on each side of an issue
const NEIGHBOUR = 140;
const LONG_TEXT = 3000;
const FEW_COPIES = 3;
const MANY_COPIES = 200;
const FEW_LABELS = 12;
const HUES = [215, 40, 280, 175, 325, 75, 245, 15, 195, 300]; // no red or green, which would read as wrong and right

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) node.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

function button(action, text, key, attributes = {}) {
  return element("button", { "data-action": action, ...attributes }, text, key && element("kbd", { "aria-hidden": true }, key));
}

const hue = (label) => `--hue: ${HUES[labels.indexOf(label) % HUES.length] ?? 0}`;
const where = (sentence, line = sentence.line) => (sentence.row ? `row ${sentence.row}` : `line ${line}`) + (sentence.annotator ? `, by ${sentence.annotator}` : "");

function chips(sentence, spans) {
  const chip = (span) => element("span", { class: "chip", style: hue(span[2]) },
    ENTITIES && element("bdi", {}, excerpt(sentence, span)), element("b", {}, span[2]));
  return spans.length ? spans.map(chip) : element("span", { class: "chip none" }, NO_LABEL ?? "no label");
}

// The words of a sentence that lie in `shown`, with its entities as they now stand.
function words(sentence, shown, flagged, selection) {
  const all = wordsOf(sentence);
  const { spans } = stateOf(sentence);
  const selected = selection?.sentence === sentence ? selectedRange(selection) : null;
  const line = element("span", { class: "sentence", "data-sentence": sentence.number }, all[0]?.[1] <= shown[0] && "… ");
  let [holder, entity, last] = [line, undefined, undefined];
  all.forEach((word, index) => {
    if (!overlap(word, shown)) return;
    const span = spans.find((own) => overlap(own, word));
    const marks = [flagged && overlap(word, flagged) && "flagged", selected && overlap(word, selected) && "selected"];
    if (last) (span && span === entity ? holder : line).append(excerpt(sentence, [last[1], word[0]]));
    if (span !== entity) {
      const isNew = span && !sentence.given.some((given) => same(given, span));
      holder = span ? line.appendChild(element("span", { class: `entity ${isNew ? "new" : ""}`, style: hue(span[2]), "data-label": span[2] })) : line;
    }
    holder.append(element("span", { "data-word": index, class: marks.filter(Boolean).join(" ") || undefined }, excerpt(sentence, word)));
    [entity, last] = [span, word];
  });
  if (all.at(-1)?.[0] >= shown[1]) line.append(" …");
  return line;
}

// The sentences on each side, nearest first, as far as they are of the same file.
function neighbours(sentence, side, most) {
  const found = [];
  for (let other; found.length < most && (other = sentences.get(sentence.number + side * (found.length + 1)))?.file === sentence.file; ) found.push(other);
  return found;
}

function copiesOf(item) {
  const copies = item.sentence.copies ?? (item.copies ?? []).map((number) => sentences.get(number));
  const most = item.expanded ? MANY_COPIES : ENTITIES && !["duplicates disagree", "annotators disagree"].includes(item.kind) ? 0 : FEW_COPIES;
  const others = copies.filter((copy) => copy !== item.sentence);
  const differs = (copy) => !same(copy.given, item.sentence.given);
  return { total: others.length, shown: most ? [...others.filter(differs), ...others.filter((copy) => !differs(copy))].slice(0, most) : [] };
}

// Every sentence that a card shows, from top to bottom.
function shownIn(item) {
  const most = item.expanded ? data.context : Math.min(data.context, 1);
  const [before, after] = [neighbours(item.sentence, -1, most).reverse(), neighbours(item.sentence, 1, most)];
  return { before, after, copies: copiesOf(item) };
}

function textOf(item, { before, after }, selection) {
  const { sentence, expanded } = item;
  const length = characters(sentence).length;
  const style = `text ${length > 2 * REACH || sentence.text.split("\n").length > 8 ? "long" : ""}`; // the buttons of a long text stay in view
  if (!ENTITIES) return element("p", { class: style, dir: "auto" }, expanded || length <= LONG_TEXT ? sentence.text : `${excerpt(sentence, [0, LONG_TEXT])} …`);
  const extent = isIssue(item) ? extentOf(item) : undefined;
  const neighbour = (other, part) => element("bdi", { class: "neighbour" }, words(other, expanded ? [0, Infinity] : part, undefined, selection));
  return element("p", { class: style, dir: "auto" },
    before.map((other) => [neighbour(other, [characters(other).length - NEIGHBOUR, Infinity]), " "]),
    element("bdi", { class: "own" }, words(sentence, expanded || !extent ? [0, Infinity] : [extent[0] - REACH, extent[1] + REACH], extent, selection)),
    after.map((other) => [" ", neighbour(other, [0, NEIGHBOUR])]));
}

function copyRows(item, { shown, total }, selection) {
  const row = (copy) => element("li", { class: selection?.sentence === copy && !ENTITIES ? "selected" : undefined, "data-copy": ENTITIES ? undefined : copy.number },
    element("bdi", { class: "muted" }, (copy.file === item.sentence.file ? "" : `${fileName(copy)}, `) + where(copy)),
    ENTITIES ? words(copy, [0, LONG_TEXT], undefined, selection) : [
      chips(copy, stateOf(copy).spans),
      copy.text !== item.sentence.text && element("bdi", { class: "muted" }, excerpt(copy, [0, NEIGHBOUR])),
      button(`selectCopy ${copy.number}`, "Relabel", "", { class: "link" })]);
  return shown.length > 0 && element("div", { class: "copies small" },
    element("span", { class: "muted" }, `The same ${UNIT} in ${plural(total, "other place")}`), element("ul", {}, shown.map(row)));
}

const side = (title, sentence, spans, holds) => element("span", { class: `side ${holds ? "holds" : ""}` }, element("small", {}, title), chips(sentence, spans));

function comparison(item, status) {
  const { sentence } = item;
  const { spans, corrected } = stateOf(sentence);
  if (isIssue(item)) {
    return element("div", { class: "change" },
      side("Given", sentence, item.given, status === "kept"), "→",
      side("Suggested", sentence, item.suggested, status === "accepted"),
      status === "changed" && side("Your choice", sentence, labelsNow(item), true),
      element("span", { class: "reason small" }, item.reason));
  }
  const without = (own, others) => own.filter((span) => !ENTITIES || !others.some((other) => same(span, other)));
  return (corrected || !ENTITIES) && element("div", { class: "change" },
    side("Given", sentence, without(sentence.given, spans), status === "kept"),
    corrected && ["→", side("Now", sentence, without(spans, sentence.given), true)]);
}

function conflictRows(sentence) {
  const { conflicts } = stateOf(sentence);
  const row = (decision, index) => element("li", {},
    button(`settle ${index}`, "Use this"), chips(sentence, decision.labels),
    element("bdi", { class: "muted" }, `${ENTITIES ? `for “${excerpt(sentence, rangeOf(decision))}”, ` : ""}from ${decision.source || "this page"}`));
  return conflicts.length > 0 && element("ul", { class: "conflicts small" }, conflicts.map(row));
}

// The labels that the buttons show as on: those of what they would act on.
function activeLabels(item, status, selection) {
  if (selection) return within(stateOf(selection.sentence).spans, selectedRange(selection));
  if (!isIssue(item)) return ENTITIES ? null : stateOf(item.sentence).spans;
  return status !== "open" ? labelsNow(item) : data.mode === "multi" ? item.suggested : null;
}

function labelButtons(active, disabled) {
  const isOn = (label) => active?.some((span) => span[2] === label) ?? false;
  const shown = labels.length <= FEW_LABELS ? labels : labels.filter((label) => labelKeys.has(label) || isOn(label));
  return element("span", { class: "group", role: "group", "aria-label": "Choose a label" },
    shown.map((label) => button(`label ${labels.indexOf(label)}`, label, labelKeys.get(label), { "aria-pressed": isOn(label), disabled })),
    shown.length < labels.length && button("pick", "More…", "L", { disabled }),
    NO_LABEL && button("none", NO_LABEL, NO_LABEL_KEY, { "aria-pressed": active?.length === 0, disabled }));
}

function edgeButtons() {
  return ["Start", "End"].map((name, edge) => element("span", { class: "group" },
    element("span", { class: "muted" }, name),
    [[-1, "←", "left"], [1, "→", "right"]].map(([step, arrow, way]) =>
      button(`resize ${edge} ${step}`, arrow, "", { "aria-label": `Move the ${name.toLowerCase()} one word ${way}` }))));
}

function actionsOf(item, status, { selection, alike }) {
  const decider = (action, text, key, on) => button(action, text, key, { class: "decide", "aria-pressed": on });
  const own = isIssue(item) && hasChoice(item);
  const uneven = copying(item.sentence).length;
  return element("div", { class: "actions" },
    element("span", { class: "group" }, isIssue(item)
      ? [decider("accept", own ? "✓ Accept my choice" : "✓ Accept", "A", own || status === "accepted"), decider("reject", "✕ Reject", "R", !own && status === "kept")]
      : decider("accept", "✓ Right as it stands", "A", !isUnsettled(item))),
    labelButtons(activeLabels(item, status, selection), ENTITIES && !isIssue(item) && !selection ? "" : undefined),
    ENTITIES && (isIssue(item) || selection) && edgeButtons(),
    // These come and go, so they stand last, where they push no other button from under the pointer.
    element("span", { class: "group" },
      alike[0] > 1 && button("acceptAll", `${own ? "My choice for" : "Accept"} all ${count(alike[0])} alike`, "M"),
      alike[1] > 1 && button("rejectAll", `Reject all ${count(alike[1])} alike`, "⇧M"),
      uneven > 0 && !isUnsettled(item) && button("copy", `Same for ${uneven === 1 ? "the other copy" : `${count(uneven)} other copies`}`, "S"),
      (isIssue(item) ? status !== "open" : item.sentence.decisions.length > 0) && button("clear", "Clear", "C")));
}

const VERDICTS = { accepted: "✓ Accepted", changed: "✎ Changed", kept: "Kept as given", conflict: "Reviewers disagree" };

// `view` has the card's position and heading, the selection in it, how many issues are alike, and if it is unsaved.
function card(item, view) {
  const { sentence } = item;
  const status = itemStatus(item);
  const shown = shownIn(item);
  const { selection } = view;
  const hasMore = item.expanded || data.context > 0 || characters(sentence).length > LONG_TEXT || shown.copies.total > shown.copies.shown.length;
  const title = isIssue(item) ? `${item.index + 1}. ${item.kind[0].toUpperCase()}${item.kind.slice(1)}` : `${view.position + 1}.`;
  return element("article", { class: `panel card ${status}`, "data-position": view.position, "data-heading": view.heading, tabindex: -1 },
    element("div", { class: "meta" },
      element("strong", {}, title),
      element("bdi", {}, (data.files.length > 1 ? `${fileName(sentence)}, ` : "") + where(sentence, item.line)),
      isIssue(item) && element("span", {}, `score ${item.score.toFixed(2)}`),
      hasMore && button("expand", item.expanded ? "Show less" : "Show more", "X", { class: "link" }),
      element("span", { class: "verdict" }, view.unsaved && element("span", { class: "muted" }, "not exported · "), VERDICTS[status])),
    textOf(item, shown, selection),
    comparison(item, status),
    copyRows(item, shown.copies, selection),
    conflictRows(sentence),
    actionsOf(item, status, view),
    selection && element("p", { class: "hint small" },
      ENTITIES ? ["Choose a label for “", element("bdi", {}, excerpt(selection.sentence, selectedRange(selection))), "”. "] : `Choose a label for the copy in ${where(selection.sentence)}. `,
      element("span", { class: "keys" }, ENTITIES && "← → move, with Shift extend; ↑ ↓ another sentence; W the whole entity. "),
      button("deselect", "Done", "Esc", { class: "link" })));
}
