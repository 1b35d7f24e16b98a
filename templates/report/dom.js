// Everything reaches the page through these helpers, as text nodes. Nothing is ever parsed as HTML.

const $ = (selector) => document.querySelector(selector);

// Control characters, and the marks that turn the direction of text around.
const UNPRINTABLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
const printable = (text) => String(text).replaceAll("\r\n", "\n").replace(UNPRINTABLE, "\ufffd");

/** Replaces the children. Lists are flattened, and anything falsy is left out. */
function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child) node.append(child instanceof Node ? child : printable(child));
  }
  return node;
}

function configure(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value === 0 || value) node.setAttribute(name, value === true ? "" : printable(value));
  }
  return fill(node, children);
}

const el = (tag, attributes, ...children) => configure(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  configure(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const code = (text) => el("code", {}, text);
const quiet = (...children) => el("span", { class: "quiet" }, children);
const aside = (...children) => el("p", { class: "quiet" }, children);
const unseen = (text) => el("span", { class: "unseen" }, text);
const button = (attributes, ...children) => el("button", { type: "button", ...attributes }, children);
const link = (label, url) => (/^https?:\/\//.test(url) ? el("a", { href: url }, label) : label);
const list = (items) =>
  el(
    "ul",
    {},
    items.map((item) => el("li", {}, item)),
  );
const fold = (title, attributes, ...children) => el("details", attributes, el("summary", {}, title), children);
const dotted = (items) => items.filter(Boolean).map((item, index) => [index > 0 && " · ", item]);
const number = (count) => count.toLocaleString("en");
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const moment = (timestamp) => timestamp.replace(/T(\d\d:\d\d).*Z$/, " $1 UTC");

function table(headings, rows) {
  const head = el(
    "thead",
    {},
    el(
      "tr",
      {},
      headings.map((heading) => el("th", { scope: "col" }, heading)),
    ),
  );
  return el("div", { class: "scrolls" }, el("table", {}, head, el("tbody", {}, rows)));
}

/** A sentence of ours, in which names and values stand between backticks. */
function prose(text) {
  const parts = text.split("`");
  if (parts[0].includes("\n")) return diff(text);
  if (parts.length % 2 === 0) parts.push(parts.splice(-2).join("`"));
  return parts.map((part, index) => (index % 2 ? code(part) : part));
}

function diff(text) {
  const tones = { "+": "good", "-": "bad" };
  return el(
    "pre",
    { class: "diff" },
    text.split("\n").map((line) => el("span", { class: tones[line[0]] }, line, "\n")),
  );
}

// A sign and a tone for each status, so that colour is never alone.
const LOOKS = {
  regressed: ["▼", "bad"],
  failing: ["✕", "bad"],
  errored: ["!", "unsure"],
  unconfirmed: ["?", "unsure"],
  inherited: ["▽", "unsure"],
  accepted: ["▽", "unsure"],
  flaky: ["↕", "unsure"],
  improved: ["▲", "good"],
  unchanged: ["✓", "fine"],
  new: ["✓", "fine"],
  changed: ["≠", "fine"],
  not_run: ["–", "fine"],
  not_applicable: ["–", "fine"],
  known_failure: ["▽", "unsure"], // no status of its own: such a case also has one of those above
};
const toneOf = (status) => LOOKS[status][1];
const sign = (status) => el("span", { class: "sign", "aria-hidden": "true" }, LOOKS[status][0]);
const badge = (status, words) => el("span", { class: `badge ${toneOf(status)}` }, sign(status), words);

function commands(lines) {
  const block = el("pre", {}, lines.join("\n"));
  async function copy({ currentTarget }) {
    getSelection().selectAllChildren(block);
    await navigator.clipboard.writeText(block.textContent);
    fill(currentTarget, "Copied");
  }
  return el("div", { class: "commands" }, block, button({ click: copy }, "Copy"));
}
