// Shows messages and summaries.

import { h } from "./dom.js";
import { partsOf } from "./parts.js";
import { tag } from "./pieces.js";
import { redraw } from "./readings.js";
import { capitalized, count, number } from "./words.js";

export const AT_A_TIME = 200;

/** A long text is collapsed to this, unless little more would be left to show. */
const PREVIEW = /^(?:[^\n]*\n){0,7}[^\n]*/;
const PREVIEW_CHARS = 480;
const LEAST_HIDDEN_CHARS = 160;

const KINDS = {
  call: "Call",
  result: "Result",
  error: "Error",
  reasoning: "Reasoning",
  other: "Attached",
};

/** By list, how many of its messages the reader has asked to see. */
const lengths = new Map();

/** With the `recipe` of a context's checkpoint, it also marks what that kept or shortened. */
export function messageList(name, items, recipe) {
  const length = lengths.get(name) ?? AT_A_TIME;
  const shortened = new Set(recipe?.shortened.map((body) => body.seq));
  const kept = new Set(recipe?.kept);
  const marks = ({ seq, role, pinned }) => [
    pinned ? tag("pinned", "good") : role !== "system" && kept.has(seq) && tag("kept", "good"),
    shortened.has(seq) && tag("shortened", "warn"),
  ];
  const onclick = ({ target }) => {
    const list = target.previousElementSibling;
    lengths.set(name, length + AT_A_TIME);
    redraw();
    list.children[length].focus();
  };
  return [
    h(
      "ol",
      { class: "messages card" },
      items.slice(0, length).map((item) => messageRow(item, marks(item))),
    ),
    items.length > length &&
      h("button", { class: "more", onclick }, `Show more (${number(items.length - length)} left)`),
  ];
}

export function messageRow(item, marks, lead) {
  if (item.seq === null) return row("summary", "summary", marks, collapsed(item.text, summaryText));
  const parts = partsOf(item);
  const onlyResults =
    parts.length > 0 && parts.every(({ kind }) => kind === "result" || kind === "error");
  const speaker = item.role === "system" ? "instructions" : onlyResults ? "tool" : item.role;
  const body = parts.length ? parts.map(partView) : h("small", {}, "Empty");
  return row(item.seq, speaker, [h("small", {}, `#${item.seq}`), marks], [lead, body]);
}

function row(key, speaker, marks, body) {
  return h(
    "li",
    { class: `message ${speaker}`, "data-key": key, tabindex: -1 },
    h("div", { class: "speaker" }, h("b", {}, capitalized(speaker)), marks),
    h("div", { class: "body" }, body),
  );
}

function partView({ kind, name, callId, text }) {
  if (!kind) return collapsed(text);
  const heading = [
    h("span", {}, KINDS[kind]),
    name && h("b", {}, name),
    callId && h("small", {}, callId),
  ];
  return h(
    "div",
    { class: `part ${kind}` },
    h("p", { class: "heading" }, heading),
    collapsed(text),
  );
}

const previewOf = (text) =>
  PREVIEW.exec(text.slice(0, PREVIEW_CHARS))[0].replace(/[\uD800-\uDBFF]$/, "");

export const isLong = (text) => text.length - previewOf(text).length >= LEAST_HIDDEN_CHARS;

const plainText = (text) => h("p", { class: "text", dir: "auto" }, text);

function collapsed(text, block = plainText) {
  if (!isLong(text)) return block(text);
  return h(
    "div",
    { class: "long" },
    block(`${previewOf(text).trimEnd()} …`),
    h("details", {}, h("summary", {}, `All ${count(text.length, "character")}`), block(text)),
  );
}

/** A summary, with its `##` lines set as headings and its `-` lines as points. */
export function summaryText(text) {
  const line = (each) => {
    if (each.startsWith("## ")) return h("h3", { dir: "auto" }, each.slice(3));
    if (each.startsWith("- ")) return h("p", { class: "text point", dir: "auto" }, each.slice(2));
    return plainText(each);
  };
  return h("div", { class: "prose" }, text.split("\n").filter(Boolean).map(line));
}
