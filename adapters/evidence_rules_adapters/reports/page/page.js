"use strict";
// Transcript text reaches the page only through text nodes and titles. The policy forbids parsing a string as HTML.

const PAGE = 20; // transcripts drawn at a time
const FEW_MESSAGES = 3; // listed under a timeline until more are asked for
const FEW_MARKS = 14; // a timeline this short has room for every label
const LOUD = ["stale", "failed"];
const CLAIM_ICONS = { unbacked: "alert", unknown: "unclear", backed: "passed", not_a_claim: "gap" };

const transcripts = JSON.parse(document.getElementById("data").textContent);
const [form, list, more, count] = ["filters", "transcripts", "more", "count"].map((id) => document.getElementById(id));
const isBlocked = ({ verdict }) => verdict === "unbacked" || verdict === "unknown";
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
let waiting = [];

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

const badge = (verdict, words = verdict.replaceAll("_", " ")) => make("span", `badge ${verdict}`, words);

function quotation(words) {
  const pieces = words.replaceAll("**", "").split(/`([^`]+)`/);
  return make("q", "", ...pieces.map((piece, at) => (at % 2 ? make("code", "", piece) : piece)));
}

// The timeline

const evidenceOf = (groups) => groups.flatMap((group) => group.evidence).filter((event) => event.mark !== null);

function timeline({ marks, messages }, choose) {
  const claims = new Map(messages.map((message) => [message.mark, message]));
  const labelled = new Set();
  const stretches = marks.map(() => "");
  for (const message of messages) {
    // Tint the stretch from a stale or failed check to the claim that it spoils.
    const cause = evidenceOf(message.groups.filter(isBlocked)).findLast((event) => LOUD.includes(event.kind));
    if (!cause) continue;
    stretches.fill(`after-${cause.kind}`, cause.mark, message.mark + 1);
    labelled.add(cause.mark);
  }
  const row = make("ol", "timeline");
  marks.forEach((mark, at) => {
    const message = claims.get(at);
    const node = make(message ? "button" : "span", `mark ${message ? "claim " : ""}${mark.kind}`);
    if (mark.kind !== "turn") {
      const full = marks.length <= FEW_MARKS || labelled.has(at);
      const label = full ? mark.label : mark.count > 1 && String(mark.count);
      node.append(icon(CLAIM_ICONS[mark.kind] ?? mark.kind));
      if (label) node.append(make("span", "", label));
      if (full && LOUD.includes(mark.kind)) node.append(make("b", "", mark.kind));
    }
    node.title = message ? `line ${message.line}: ${message.quote}` : mark.about;
    node.ariaLabel = `${mark.kind}, ${mark.about}`;
    if (message) node.onclick = () => choose(message);
    else node.role = "img";
    row.append(make("li", stretches[at], node));
  });
  return row;
}

// A message and its evidence

const kindsOf = ({ kinds }) => make("span", "kinds", kinds.join(", "));

// The first group's verdict and first sentence already stand in the message's heading.
function evidence(group, at) {
  const said = group.sentences
    .slice(at || !group.sentences[0].quoted ? 0 : 1)
    .map((sentence) => make("p", "", sentence.quoted ? quotation(sentence.text) : sentence.text, kindsOf(sentence)));
  const events = group.evidence.map(({ kind, line, text }) =>
    make("li", "", make("span", `mark ${kind}`, icon(kind)), make("span", "line", `line ${line}`), make("code", "", text)),
  );
  const reason = group.reason && make("p", "reason", group.reason, make("span", "kinds", group.rule));
  const warnings = group.warnings.map(([rule, words]) => make("p", "warning", words, make("span", "kinds", rule)));
  const body = make("div", "", ...said, reason, make("ul", "", ...events), ...warnings);
  return make("div", `group ${group.verdict}`, at ? badge(group.verdict) : make("span", "indent"), body);
}

function messageRow(message, onToggle) {
  const [worst] = message.groups;
  const summary = make(
    "summary",
    "",
    icon("open"),
    badge(message.verdict),
    quotation(message.quote),
    worst?.sentences[0].quoted && kindsOf(worst.sentences[0]),
    make("span", "why", worst?.reason),
    make("span", "line", `line ${message.line}`),
  );
  const row = make("details", "message", summary);
  row.ontoggle = () => {
    if (row.children.length === 1) {
      const advice = message.advice.map(([label, words]) =>
        make("div", "group advice", badge("advice", label), make("p", "", words)),
      );
      row.append(make("div", "evidence", ...message.groups.map(evidence), ...advice));
    }
    onToggle();
  };
  return row;
}

// A transcript

function heading({ path, adapter, messages }) {
  const cut = Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1;
  const name = make("h2", "", make("span", "faint", path.slice(0, cut)), path.slice(cut));
  const tallies = ["unbacked", "unknown", "backed"].map((verdict) => {
    const number = messages.filter((message) => message.verdict === verdict).length;
    return number && make("span", `tally ${verdict}`, `${number} ${verdict}`);
  });
  return make("header", "", name, make("span", "harness", adapter), ...tallies);
}

function card({ transcript, matching }, filtered) {
  const article = make("article", "card", heading(transcript));
  const notes = transcript.error ? [transcript.error] : transcript.notes;
  article.append(...notes.map((note) => make("p", "note", note)));
  if (transcript.error) return article;

  const rows = new Map();
  const listing = make("div", "messages");
  const rest = make("button", "rest");
  const line = timeline(transcript, (message) => {
    const opening = !rows.get(message)?.open;
    show([message]);
    rows.forEach((row, other) => (row.open = opening && other === message));
    rows.get(message).scrollIntoView({ block: "nearest" });
  });

  function highlight() {
    line.querySelectorAll(".cited").forEach((node) => node.classList.remove("cited"));
    for (const [message, row] of rows) {
      const places = row.open ? [message, ...evidenceOf(message.groups)] : [];
      places.forEach(({ mark }) => line.children[mark].firstChild.classList.add("cited"));
    }
  }

  function show(messages) {
    for (const message of messages) if (!rows.has(message)) rows.set(message, messageRow(message, highlight));
    for (const message of transcript.messages) if (rows.has(message)) listing.append(rows.get(message));
    const left = matching.filter((message) => !rows.has(message)).length;
    rest.textContent = `Show ${counted(left, rows.size ? "more message" : "message")}`;
    rest.hidden = !left;
  }

  rest.onclick = () => show(matching);
  show((filtered ? matching : matching.filter(isBlocked)).slice(0, FEW_MESSAGES));
  article.append(transcript.marks.length ? line : make("p", "empty", "No writes, checks or claims."), listing, rest);
  return article;
}

// Filters

function wordsOf(message) {
  const words = ({ reason, sentences, evidence }) => [reason, ...[...sentences, ...evidence].map(({ text }) => text)];
  return (message.words ??= [message.quote, ...message.groups.flatMap(words)].join("\n").toLowerCase());
}

function select({ search, verdict, rule, harness, order }) {
  const sought = search.trim().toLowerCase();
  const found = [];
  for (const transcript of transcripts) {
    if (harness && transcript.adapter !== harness) continue;
    const named = transcript.path.toLowerCase().includes(sought);
    const matching = transcript.messages.filter(
      (message) =>
        (!verdict || message.verdict === verdict || (verdict === "blocked" && isBlocked(message))) &&
        (!rule || message.rule === rule) &&
        (named || wordsOf(message).includes(sought)),
    );
    const weight = transcript.error ? Number.MAX_VALUE : matching.filter(isBlocked).length;
    if (matching.length || (named && !verdict && !rule)) found.push({ transcript, matching, weight });
  }
  return order ? found : found.sort((one, other) => other.weight - one.weight);
}

function drawMore() {
  const { search, verdict, rule } = form.elements;
  list.append(...waiting.splice(0, PAGE).map((found) => card(found, search.value || verdict.value || rule.value)));
  more.hidden = !waiting.length;
}

function refresh() {
  const filters = Object.fromEntries(new FormData(form));
  waiting = select(filters);
  const all = counted(transcripts.length, "transcript");
  count.value = waiting.length === transcripts.length ? all : `${waiting.length.toLocaleString("en")} of ${all}`;
  for (const button of document.querySelectorAll("[data-filter]")) {
    button.ariaPressed = String(filters[button.dataset.filter] === button.value);
  }
  list.replaceChildren(waiting.length ? "" : make("p", "card empty", "No transcript matches."));
  drawMore();
}

for (const button of document.querySelectorAll("[data-filter]")) {
  button.onclick = () => {
    const field = form.elements[button.dataset.filter];
    field.value = field.value === button.value ? "" : button.value;
    refresh();
  };
}
form.oninput = refresh;
form.onreset = () => setTimeout(refresh);
form.onsubmit = (event) => event.preventDefault();
more.onclick = drawMore;
new IntersectionObserver((seen) => seen.at(-1).isIntersecting && drawMore(), { rootMargin: "600px" }).observe(more);
refresh();
