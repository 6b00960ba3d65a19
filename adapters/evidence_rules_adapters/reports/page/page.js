"use strict";
// Transcript text reaches the page only through text nodes and titles. The policy forbids parsing a string as HTML.

const PAGE = 20; // transcripts drawn at a time
const FEW_MESSAGES = 3; // listed under a timeline until more are asked for
const FEW_MARKS = 14; // a timeline this short has room for every label
const LOUD = ["stale", "failed"];
const ICONS = { unbacked: "alert", unknown: "unclear", backed: "passed", not_a_claim: "gap" }; // by verdict
// Code, or bold text. Stars beside a word or a slash are no mark, as in 2**8 and src/**/*.py.
const INLINE = /`([^`\n]+)`(?!`)|(?<![\w*/])\*\*(?![\s*/])(.+?)(?<![\s*/])\*\*(?![\w*/])/g;

const byId = (id) => document.getElementById(id);
const [transcripts, rules] = ["data", "rules"].map((id) => JSON.parse(byId(id).textContent));
const [form, list, more] = ["filters", "transcripts", "more"].map(byId);
const isBlocked = ({ verdict }) => verdict === "unbacked" || verdict === "unknown";
const spaced = (name) => name.replaceAll("_", " ");
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
let waiting = []; // the transcripts that match and are not drawn yet
let chosen = ""; // the id of the message that the address names

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  use.setAttribute("href", `#${name}`);
  svg.append(use);
  return svg;
}

const badge = (verdict, words = spaced(verdict)) => make("span", `badge ${verdict}`, words);
const button = (className, words, onclick) => Object.assign(make("button", className, words), { onclick });

// Returns the stretches of a text that are shown, without their Markdown marks, and where each starts.
function stretches(text, offset = 0, tag = "span") {
  const found = [];
  let done = 0;
  for (const { 0: whole, 1: code, 2: bold, index } of text.matchAll(INLINE)) {
    found.push({ tag, words: text.slice(done, index), start: offset + done });
    if (code) found.push({ tag: "code", words: code, start: offset + index + 1 });
    else found.push(...stretches(bold, offset + index + 2, "strong"));
    done = index + whole.length;
  }
  return [...found, { tag, words: text.slice(done), start: offset + done }];
}

// Returns the nodes for pieces of one text. A piece with a verdict is a claim, and is marked.
function prose(pieces) {
  const all = stretches(pieces.map(([words]) => words).join(""));
  let end = 0;
  return pieces.map(([piece, verdict]) => {
    const from = end;
    end += piece.length;
    const within = ({ words, start }) => words.slice(Math.max(0, from - start), Math.max(0, end - start));
    const nodes = all.filter(within).map((stretch) => make(stretch.tag, "", within(stretch)));
    return make(verdict ? "mark" : "span", verdict, ...nodes);
  });
}

const textOf = (message) => message.pieces.map(([words]) => words).join("");

// A sentence is read in its place, since bold text may start before it or end after it.
function quotation(words, message) {
  const [before, ...after] = textOf(message).split(words);
  const pieces = after.length ? [before, words, after.join(words)] : ["", words];
  return make("q", "", prose(pieces.map((piece) => [piece, ""]))[1]);
}

// The reader's labels, by message id. The browser keeps them, where it is allowed to.

let storage = {};
try {
  storage = localStorage;
} catch {}
const keyOf = (id) => `evidence-rules label ${id}`;
const labelOf = (id) => storage[keyOf(id)];

function labelled() {
  const rows = transcripts.flatMap(({ path, messages }) => messages.map((message) => ({ path, ...message })));
  return [...new Map(rows.filter(({ id }) => labelOf(id)).map((row) => [row.id, row])).values()];
}

function countLabels() {
  const rows = labelled();
  const right = rows.filter(({ id, verdict }) => labelOf(id) === verdict).length;
  byId("labels").hidden = !rows.length;
  byId("labels").querySelector("output").value = `${right} marked right, ${rows.length - right} wrong`;
}

function saveLabels() {
  // A path may not start with what a spreadsheet takes for a formula, or `eval` for a comment.
  const cell = (path) => `"${(/^[\w./\\]/.test(path) ? path : `./${path}`).replaceAll('"', '""')}"`;
  const rows = labelled().map(({ path, line, id }) => `${cell(path)}\t${line}\t${labelOf(id)}\n`);
  const file = new Blob(["# evidence-rules labels, version 1\n", "file\tline\tverdict\n", ...rows]);
  Object.assign(make("a", ""), { href: URL.createObjectURL(file), download: "labels.tsv" }).click();
}

function labelButtons({ id, verdict }, onChange) {
  const choices = [verdict, ...Object.keys(ICONS).filter((other) => other !== verdict)];
  const press = () => buttons.forEach((each, at) => (each.ariaPressed = String(choices[at] === labelOf(id))));
  const buttons = choices.map((choice) =>
    button("", choice === verdict ? "Right" : spaced(choice), () => {
      if (labelOf(id) === choice) delete storage[keyOf(id)];
      else storage[keyOf(id)] = choice;
      press();
      countLabels();
      onChange();
    }),
  );
  press();
  return make("div", "", "Is this verdict right?", buttons[0], make("span", "", "Wrong, it is"), ...buttons.slice(1));
}

// The timeline

const evidenceOf = (groups) => groups.flatMap((group) => group.evidence).filter((event) => event.mark !== null);

function timeline({ marks, messages }, choose) {
  const tints = marks.map(() => "");
  const causes = new Set();
  for (const message of messages) {
    // Tint from a stale or failed check to the claim that it spoils. A check that backs another claim stays clear.
    const cause = evidenceOf(message.groups.filter(isBlocked)).findLast((event) => LOUD.includes(event.kind));
    if (!cause) continue;
    const backing = messages.findLast((each) => each.mark < message.mark && each.verdict === "backed");
    tints.fill(`after-${cause.kind}`, Math.max(cause.mark, backing ? backing.mark + 1 : 0), message.mark + 1);
    causes.add(cause.mark);
  }
  const caption = Object.assign(make("p", "caption"), { hidden: true });
  const nodes = marks.map((mark, at) => {
    const message = mark.kind in ICONS && messages.find((each) => each.mark === at);
    const node = make("button", `mark ${message ? "claim " : ""}${mark.kind}`);
    if (mark.kind !== "turn") {
      const full = marks.length <= FEW_MARKS || causes.has(at);
      const label = full ? mark.label : mark.count > 1 && String(mark.count);
      node.append(icon(ICONS[mark.kind] ?? mark.kind));
      if (label) node.append(make("span", "", label));
      if (full && LOUD.includes(mark.kind)) node.append(make("b", "", mark.kind));
    }
    node.title = node.ariaLabel = mark.about;
    node.onclick = () => (message ? choose(message) : node.focus());
    // A timeline is one stop for the Tab key, and the arrow keys move along it.
    node.tabIndex = at ? -1 : 0;
    node.onkeydown = ({ key }) => nodes[at + { ArrowLeft: -1, ArrowRight: 1 }[key]]?.focus();
    node.onfocus = () => Object.assign(caption, { textContent: mark.about, hidden: Boolean(message) });
    return node;
  });
  return [make("ol", "timeline", ...nodes.map((node, at) => make("li", tints[at], node))), caption];
}

// A message and its evidence

function evidence(message, numbering) {
  const shown = new Set(); // a command and its output are shown once
  const event = ({ kind, line, text, result, output }) => {
    const isNew = !shown.has(output);
    shown.add(output);
    const head = [make("span", `mark ${kind}`, icon(kind)), make("code", "", text)];
    const body = [result && make("small", "", result), output && isNew && make("pre", "", output)];
    return make("li", "", ...head, make("span", "line", `${numbering} ${line}`), ...body);
  };
  const groups = message.groups.map((group) =>
    make(
      "div",
      `group ${group.verdict}`,
      make("p", "", badge(group.verdict), make("small", "", group.kinds.join(", "))),
      message.groups.length > 1 && make("p", "sentences", ...group.sentences.flatMap((each) => [quotation(each, message), " "])),
      group.reason && make("p", "reason", group.reason),
      group.rule && make("p", "rule faint", make("code", "", group.rule), rules[group.rule] && `: ${rules[group.rule]}`),
      ...group.warnings.map(([rule, words]) => make("p", "warning", `Warning from ${rule}: ${words}`)),
      make("ul", "", ...group.evidence.map(event)),
    ),
  );
  const advice = message.advice.map(([label, words]) => make("p", "group advice", badge("advice", label), words));
  return make("section", "", make("h3", "", "What the record shows"), ...groups, ...advice);
}

function messageRow(message, { path, numbering }) {
  const label = make("span", "labelled");
  const showLabel = () => {
    const verdict = labelOf(message.id);
    label.hidden = !verdict;
    label.textContent = verdict === message.verdict ? "marked right" : "marked wrong";
  };
  const why = make("span", "why", message.groups[0]?.reason);
  const line = make("span", "line", `${numbering} ${message.line}`);
  const quote = quotation(message.quote, message);
  const summary = make("summary", "", icon("open"), badge(message.verdict), quote, why, line, label);
  const row = make("details", "message", summary);
  showLabel();
  row.dataset.id = message.id;
  row.fill = () => {
    if (row.children.length > 1) return;
    const said = make("section", "", make("h3", "", "What the agent said"), make("p", "said", ...prose(message.pieces)));
    const link = Object.assign(make("a", "", icon("link"), "Link to this claim"), { href: `#claim=${message.id}` });
    // `eval` judges a message as the end of a turn, and has to find it in its file again.
    const canLabel = message.final && message.line > 0 && path !== "-";
    const actions = make("div", "actions", canLabel && labelButtons(message, showLabel), link);
    row.append(make("div", "evidence", said, evidence(message, numbering), actions));
  };
  return row;
}

// A transcript

function heading({ path, adapter, results, messages }) {
  const cut = Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1;
  const name = make("h2", "", make("span", "faint", path.slice(0, cut)), path.slice(cut));
  const tallies = ["unbacked", "unknown", "backed"].map((verdict) => {
    const number = messages.filter((message) => message.verdict === verdict).length;
    return number && make("span", `tally ${verdict}`, `${number} ${verdict}`);
  });
  const harness = make("span", "harness", adapter, !results && ", no results recorded");
  return make("header", "", name, harness, ...tallies);
}

function card({ transcript, matching, narrowed }) {
  const article = Object.assign(make("article", "card", heading(transcript)), { tabIndex: -1 });
  const notes = transcript.error ? [transcript.error] : transcript.notes;
  article.append(...notes.map((note) => make("p", "note", note)));
  if (transcript.error) return article;

  const rows = new Map();
  const listing = make("div", "messages");
  const rest = button("rest", "", () => show(matching)[0].firstChild.focus());
  const [line, caption] = timeline(transcript, (message) => {
    const opening = !rows.get(message)?.open;
    show([message]);
    rows.forEach((row, other) => (row.open = opening && other === message));
    rows.get(message).firstChild.scrollIntoView({ block: "nearest" });
  });

  function toggled(message, row) {
    if (row.open) row.fill();
    if (row.open || chosen === message.id) remember(row.open ? message.id : "");
    const cited = [...rows].flatMap(([each, { open }]) => (open ? [each, ...evidenceOf(each.groups)] : []));
    line.querySelectorAll(".cited").forEach((node) => node.classList.remove("cited"));
    cited.forEach(({ mark }) => line.children[mark].firstChild.classList.add("cited"));
  }

  // Lists the messages, and returns the rows that are new.
  function show(messages) {
    const added = messages.filter((message) => !rows.has(message));
    for (const message of added) {
      const row = messageRow(message, transcript);
      row.ontoggle = () => toggled(message, row);
      const next = transcript.messages.find((other) => other.mark > message.mark && rows.has(other));
      listing.insertBefore(row, rows.get(next) ?? null);
      rows.set(message, row);
    }
    const left = matching.filter((message) => !rows.has(message)).length;
    rest.textContent = `Show ${counted(left, rows.size ? "more message" : "message")}`;
    rest.hidden = !left;
    return added.map((message) => rows.get(message));
  }

  show((narrowed ? matching : matching.filter(isBlocked)).slice(0, FEW_MESSAGES));
  show(transcript.messages.filter(({ id }) => id === chosen));
  article.append(transcript.marks.length ? line : make("p", "empty", "No writes, checks or claims."), caption, listing, rest);
  return Object.assign(article, { showAll: () => show(matching) });
}

// Filters, and the address that keeps them

// Returns all that a message can be found by, both as it was written and as it is shown.
function searchText(message) {
  const said = [message.quote, textOf(message)];
  const shown = said.map((text) => stretches(text).reduce((all, { words }) => all + words, ""));
  const events = message.groups.flatMap((group) => group.evidence).flatMap(({ text, output }) => [text, output]);
  const reasons = message.groups.flatMap(({ reason, rule, sentences }) => [reason, rule, ...sentences]);
  return [...said, ...shown, ...events, ...reasons].join("\n").toLowerCase();
}

function hasWord(path, message, word) {
  const [, file, line] = word.match(/^(.+):(\d+)$/) ?? [];
  if (file && path.includes(file)) return message.line === Number(line);
  return path.includes(word) || (message.searchText ??= searchText(message)).includes(word);
}

function select({ search, verdict, rule, harness, model, order }) {
  const words = search.toLowerCase().replace(/, message (?=\d)/, ":").match(/[^\s\u201c\u201d"]+/g) ?? [];
  const found = [];
  for (const transcript of transcripts.filter(({ adapter }) => !harness || adapter === harness)) {
    const path = transcript.path.toLowerCase();
    const matching = transcript.messages.filter(
      (message) =>
        (!verdict || message.verdict === verdict || (verdict === "blocked" && isBlocked(message))) &&
        (!rule || message.rules.includes(rule)) &&
        (!model || message.model === model) &&
        words.every((word) => hasWord(path, message, word)),
    );
    const narrowed = Boolean(verdict || rule || model || !words.every((word) => path.includes(word)));
    // Bad files come first. Blocks say little of a transcript that records no results, so it comes last.
    const weight = transcript.error ? Number.MAX_VALUE : transcript.results * matching.filter(isBlocked).length;
    if (matching.length || !narrowed) found.push({ transcript, matching, narrowed, weight });
  }
  return order ? found : found.sort((one, other) => other.weight - one.weight);
}

// Draws further transcripts, and returns their cards.
function drawMore(most = PAGE) {
  const cards = waiting.splice(0, most).map(card);
  list.append(...cards);
  more.textContent = `Show more (${counted(waiting.length, "transcript")} left)`;
  more.hidden = !waiting.length;
  return cards;
}

function draw() {
  const filters = Object.fromEntries(new FormData(form));
  waiting = select(filters);
  const all = counted(transcripts.length, "transcript");
  byId("count").value = waiting.length === transcripts.length ? all : `${waiting.length.toLocaleString("en")} of ${all}`;
  for (const each of document.querySelectorAll("[data-filter]")) {
    each.ariaPressed = String(filters[each.dataset.filter] === each.value);
  }
  // A linked claim far down comes first, so that nothing before it has to be drawn.
  const linked = waiting.findIndex(({ transcript }) => transcript.messages.some(({ id }) => id === chosen));
  if (linked >= PAGE) waiting.unshift(...waiting.splice(linked, 1));
  list.replaceChildren(waiting.length ? "" : make("p", "card empty", "No transcript matches."));
  drawMore();
}

function remember(claim) {
  chosen = claim;
  const state = [...new FormData(form), ["claim", claim]].filter(([, value]) => value);
  history.replaceState(null, "", `#${new URLSearchParams(state)}`);
}

function restore() {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const field of form.querySelectorAll("[name]")) {
    field.value = state.get(field.name) ?? "";
    if (field.selectedIndex < 0) field.value = ""; // a link from another report may name what this one lacks
  }
  chosen = state.get("claim") ?? "";
  draw();
  const row = [...list.querySelectorAll(".message")].find(({ dataset }) => dataset.id === chosen);
  if (!row) return;
  row.fill();
  row.open = true;
  row.scrollIntoView();
  row.firstChild.focus({ preventScroll: true });
}

function filtered() {
  const wasScrolled = byId("results").getBoundingClientRect().top < 0;
  chosen = "";
  draw();
  if (wasScrolled) byId("results").scrollIntoView();
  remember("");
}

for (const each of document.querySelectorAll("[data-filter]")) {
  each.onclick = () => {
    const field = form.elements[each.dataset.filter];
    field.value = field.value === each.value ? "" : each.value;
    filtered();
    if (field.value) byId("results").scrollIntoView();
  };
}
form.oninput = filtered;
form.onreset = () => setTimeout(filtered);
form.onsubmit = (event) => event.preventDefault();
more.onclick = () => drawMore()[0].focus();
byId("skip").onclick = (event) => {
  event.preventDefault(); // the address is for the filters
  byId("results").scrollIntoView();
  form.search.focus();
};
byId("labels").querySelector("button").onclick = saveLabels;
onhashchange = restore;
onbeforeprint = () => {
  drawMore(Infinity);
  list.querySelectorAll("article").forEach((article) => article.showAll?.());
};
history.scrollRestoration = "manual";
restore();
countLabels();
