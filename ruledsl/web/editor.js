// The editor, made of the CodeMirror that NiceGUI ships. The browser owns the text: it sends all of it after each pause
// in typing, and takes marks or new text from the server only if they were made for the version that it still has.
import * as CM from "nicegui-codemirror";

const PAUSE_MS = 200;
// The socket takes at most 1 MB at a time, and a ruleset can be larger.
const PART = /[^]{1,100000}/gu;

function colouring(patterns) {
  const kinds = Object.keys(patterns);
  // A word is a name, not a keyword, after a dot or where it is being defined.
  const guarded = { ...patterns, keyword: `(?<!\\.)${patterns.keyword}(?!\\s*[=:.]|\\()` };
  const tokens = kinds.map((kind) => `(?<${kind}>${guarded[kind]})`).join("|");
  const rest = "(?<comment>#.*)|(?<name>[\\w\\u00c0-\\uffff]+)";
  const matcher = new CM.MatchDecorator({
    regexp: new RegExp(`(?<row>^\\s*\\|.*)|${tokens}|${rest}`, "gi"),
    maxLength: Infinity,
    decorate(add, from, to, match) {
      const mark = (kind, start, end) => add(start, end, CM.Decoration.mark({ class: `token-${kind}` }));
      const kind = Object.keys(match.groups).find((name) => match.groups[name] !== undefined);
      if (kind === "row") {
        for (const bar of match[0].matchAll(/(?<!\\)\|/g)) mark("bar", from + bar.index, from + bar.index + 1);
      } else if (kind !== "name") mark(kind, from, to);
    },
  });
  return CM.ViewPlugin.define(
    (view) => ({
      marks: matcher.createDeco(view),
      update(update) {
        if (update.docChanged || update.viewportChanged) this.marks = matcher.createDeco(update.view);
      },
    }),
    { decorations: (plugin) => plugin.marks },
  );
}

const setMarks = CM.StateEffect.define();
const marks = CM.StateField.define({
  create: () => CM.Decoration.none,
  update: (old, change) => change.effects.find((effect) => effect.is(setMarks))?.value ?? old.map(change.changes),
  provide: (field) => CM.EditorView.decorations.from(field),
});

// Undoing a load from disk brings back text that was edited from the older file, and Save has to know that.
const changeBase = CM.StateEffect.define();
const undoableBase = CM.invertedEffects.of((change) =>
  change.effects.filter((effect) => effect.is(changeBase)).map(({ value }) => changeBase.of([value[1], value[0]])),
);

// The server counts characters, and CodeMirror counts UTF-16 units.
function position(doc, [number, column]) {
  const line = doc.line(Math.min(number, doc.lines));
  return line.from + [...line.text].slice(0, column).join("").length;
}

export default {
  template: "<div></div>",
  props: { patterns: Object, draftKey: String, saved: Object },
  emits: ["part", "text"],
  mounted() {
    // The tab's own draft comes first. The shared one outlives the tab.
    this.kept = sessionStorage.getItem(this.draftKey) ?? localStorage.getItem(this.draftKey);
    const draft = JSON.parse(this.kept) ?? this.saved;
    this.base = draft.text === this.saved.text ? this.saved : { ...this.saved, fingerprint: draft.fingerprint };
    this.version = 0;
    this.view = new CM.EditorView({
      parent: this.$el,
      doc: draft.text,
      extensions: [
        CM.basicSetup,
        CM.EditorState.languageData.of(() => [{ commentTokens: { line: "#" } }]),
        CM.EditorView.contentAttributes.of({ "aria-label": "The text of the ruleset" }),
        CM.EditorView.updateListener.of((update) => update.docChanged && this.changed(update)),
        colouring(this.patterns),
        marks,
        undoableBase,
      ],
    });
    // A new message makes the editor shorter, and must not hide the line that is being typed.
    new ResizeObserver(() => this.view.hasFocus && this.view.dispatch({ scrollIntoView: true })).observe(this.$el);
    addEventListener("beforeunload", (event) => this.keep() || event.preventDefault());
    addEventListener("pagehide", this.keep);
    this.send();
  },
  methods: {
    changed(update) {
      for (const effect of update.transactions.flatMap((change) => change.effects)) {
        if (effect.is(changeBase)) this.base = effect.value[1];
      }
      this.version++;
      clearTimeout(this.pause);
      this.pause = setTimeout(this.send, PAUSE_MS);
    },
    send() {
      clearTimeout(this.pause);
      const text = this.view.state.doc.toString().replace(/\p{Surrogate}/gu, "\ufffd");
      const parts = text.match(PART) ?? [];
      const { version, base } = this;
      parts.forEach((part, place) => this.$emit("part", { version, place, part }));
      this.$emit("text", { version, count: parts.length, fingerprint: base.fingerprint });
      this.keep();
    },
    catchUp(version) {
      if (version !== this.version) this.send();
    },
    // Whether the text is safe from a reload. The browser's storage can be full.
    keep() {
      const text = this.view.state.doc.toString();
      const draft = text === this.base.text ? null : JSON.stringify({ text, fingerprint: this.base.fingerprint });
      try {
        for (const storage of [sessionStorage, localStorage]) {
          if (draft) storage.setItem(this.draftKey, draft);
          else if (storage.getItem(this.draftKey) === this.kept) storage.removeItem(this.draftKey);
        }
      } catch {
        return false;
      }
      this.kept = draft;
      return true;
    },
    rebase(saved) {
      this.base = saved;
      this.send(); // Text that was already on its way to the server names the old state of the file.
    },
    replace(version, text, saved) {
      if (version !== this.version) return;
      const { doc, selection } = this.view.state;
      const { number, from } = doc.lineAt(selection.main.head);
      const insert = this.view.state.toText(text);
      this.view.dispatch({
        changes: { from: 0, to: doc.length, insert },
        selection: { anchor: position(insert, [number, selection.main.head - from]) },
        effects: saved && saved.fingerprint !== this.base.fingerprint ? changeBase.of([this.base, saved]) : [],
        annotations: CM.isolateHistory.of("full"),
      });
      this.send();
    },
    mark(version, places) {
      if (version !== this.version) return;
      const { doc } = this.view.state;
      const ranges = places.flatMap(({ start, end, severity, title }) => {
        const [from, to] = [position(doc, start), position(doc, end)];
        const line = CM.Decoration.line({ class: `line-${severity}`, attributes: { title } });
        const stretch = CM.Decoration.mark({ class: `mark-${severity}`, attributes: { title } });
        return [line.range(doc.lineAt(from).from), ...(to > from ? [stretch.range(from, to)] : [])];
      });
      this.view.dispatch({ effects: setMarks.of(CM.Decoration.set(ranges, true)) });
    },
    goTo(place) {
      const anchor = position(this.view.state.doc, place);
      this.view.dispatch({ selection: { anchor }, effects: CM.EditorView.scrollIntoView(anchor, { y: "center" }) });
      this.view.focus();
    },
  },
};
