// Completion and hover for CodeMirror. The answers come from assisting.py, through `editor.ask`.
import * as CM from "nicegui-codemirror";

// The server counts characters, and CodeMirror counts UTF-16 units.
export const toServer = (doc, position) => [...doc.sliceString(0, position)].length;
export function fromServer(doc) {
  const pairs = [...doc.toString().matchAll(/[\u{10000}-\u{10ffff}]/gu)].map((found, count) => found.index - count);
  return (offset) => Math.min(doc.length, offset + pairs.filter((place) => place < offset).length);
}

// Write an offer over a range, and select the part of it that is to be typed over.
export function write(view, { before, chosen, after }, from, to, [above, below] = ["", ""]) {
  const indent = above ? "" : view.state.doc.lineAt(from).text.match(/^\s*/)[0];
  [before, chosen, after] = [before, chosen, after].map((part) => part.replaceAll("\n", `\n${indent}`));
  const anchor = from + above.length + before.length;
  view.dispatch({
    changes: { from, to, insert: above + before + chosen + after + below },
    selection: { anchor, head: anchor + chosen.length },
    effects: CM.EditorView.scrollIntoView(anchor, { y: above ? "center" : "nearest" }),
    annotations: CM.isolateHistory.of("full"),
  });
  view.focus();
}

// NiceGUI's CodeMirror has completion in its basic setup, but exports no command to open it.
export function suggest(view) {
  view.focus();
  CM.runScopeHandlers(view, new KeyboardEvent("keydown", { key: " ", ctrlKey: true }), "editor");
}

function invitesSuggestions(typed) {
  const isInQuotes = typed.split('"').length % 2 === 0;
  if (typed.endsWith('"')) return isInQuotes;
  return /(?<![\p{L}\p{N}_])[\p{L}_][\p{L}\p{N}_]*\.?$|\]\.$|[[{]$|^\s*run\s.*=$|^(replace|remove|add to) $/iu.test(typed);
}

const ICONS = { function: "function", formula: "function", column: "property", table: "class", keyword: "keyword" };

function completion(editor) {
  return async (context) => {
    const { doc } = context.state;
    if (!context.explicit && !invitesSuggestions(doc.sliceString(doc.lineAt(context.pos).from, context.pos))) return null;
    context.addEventListener("abort", () => {}, { onDocChange: true });
    if (!context.explicit) await editor.paused();
    const found = !context.aborted && (await editor.ask("complete", toServer(doc, context.pos)));
    if (!found?.choices?.length) return null;
    const [from, to] = [found.start, found.end].map(fromServer(doc));
    // A finished word needs no list, and Enter must then start a new line.
    const { before, chosen, after } = found.choices[0].offer;
    if (!context.explicit && before + chosen + after === doc.sliceString(from, to)) return null;
    const options = found.choices.map(({ label, kind, offer, type, help }) => ({
      label,
      detail: type.length > 48 ? `${type.slice(0, 47)}…` : type,
      info: help || undefined,
      type: ICONS[kind] ?? (["block", "change"].includes(kind) ? "text" : "variable"),
      apply(view, _, from, to) {
        write(view, offer, from, to);
        if (/[ =]$/.test(offer.before) && !offer.chosen) suggest(view);
      },
    }));
    return { from, to, options, filter: false };
  };
}

function element(tag, className, textContent, more = {}) {
  return Object.assign(document.createElement(tag), { className, textContent, ...more });
}

function hover(editor) {
  return CM.hoverTooltip(
    async (view, position) => {
      const { doc } = view.state;
      const found = await editor.ask("hover", toServer(doc, position));
      if (!found?.place) return null;
      const [pos, end] = found.place.map(fromServer(doc));
      const dom = element("div", "hover", "");
      dom.append(element("b", "", found.name), element("span", "type", found.type));
      for (const line of [found.description, ...found.rule]) if (line) dom.append(element("p", "", line));
      dom.append(element("p", "help", found.origin));
      const commands = { "Go to it": editor.showDefinition, "Find uses": editor.showUses, Rename: editor.startRename };
      for (const [text, command] of Object.entries(commands)) {
        const onclick = () => (view.dispatch({ effects: CM.closeHoverTooltips }), command(pos));
        dom.append(element("button", "link", text, { onclick }));
      }
      return { pos, end, create: () => ({ dom }) };
    },
    { hideOnChange: true },
  );
}

// Typing in a cell takes up or gives back its padding, so that the row stays in line with the one above it.
const keepColumns = CM.EditorState.transactionFilter.of((change) => {
  const edits = [];
  change.changes.iterChanges((from, to, _, __, text) => edits.push({ from, to, text: text.toString() }));
  if (edits.length !== 1 || !(change.isUserEvent("input") || change.isUserEvent("delete"))) return change;
  const [{ from, to, text }] = edits;
  const { doc } = change.startState;
  const line = doc.lineAt(from);
  const bar = line.text.indexOf("|", from - line.from);
  const isInCell = /^\s*\|/.test(doc.sliceString(line.from, from)) && line.from + bar > to && !/[|\n]/.test(text);
  if (!isInCell || bar < 0 || line.number === 1 || doc.line(line.number - 1).text[bar] !== "|") return change;
  const growth = text.length - (to - from);
  const end = line.from + bar + growth;
  const spare = Math.max(0, doc.sliceString(to, line.from + bar).match(/ *$/)[0].length - 1);
  const padding = growth < 0 ? { from: end, insert: " ".repeat(-growth) } : { from: end - Math.min(growth, spare), to: end };
  return [change, { changes: padding, sequential: true }];
});

export function assistance(editor) {
  const data = [{ autocomplete: completion(editor) }];
  const key = (key, command) => ({ key, run: (view) => (command(view.state.selection.main.head), true) });
  return [
    CM.EditorState.languageData.of(() => data),
    CM.tooltips({ parent: document.body }),
    hover(editor),
    keepColumns,
    CM.keymap.of([key("F12", editor.showDefinition), key("Shift-F12", editor.showUses), key("F2", editor.startRename)]),
  ];
}
