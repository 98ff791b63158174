// The editor, made of the CodeMirror that NiceGUI ships. The browser owns the text: it sends all of it after each pause
// in typing, and takes marks or new text from the server only if they were made for the version that it still has.
import * as CM from "nicegui-codemirror";
import { Drafts } from "drafts";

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
  template: `
    <div>
      <ul class="drafts" aria-label="Other drafts">
        <li v-if="isFull" class="error" role="alert">The browser has no room to keep this text. Save or download it.</li>
        <li v-for="draft in others" :key="draft.key">
          <span>{{ describe(draft) }}</span>
          <template v-if="doomed === draft.key">
            <button @click="discard(draft)">Discard it for good</button><button @click="doomed = null">Keep it</button>
          </template>
          <template v-else>
            <button @click="open(draft)">Open</button><button @click="doomed = draft.key">Discard</button>
          </template>
        </li>
      </ul>
      <div ref="place" class="text"></div>
    </div>`,
  props: { patterns: Object, documentKey: String, saved: Object, hasFile: Boolean, fileLost: Boolean },
  emits: ["part", "text"],
  data: () => ({ others: [], doomed: null, isFull: false }),
  mounted() {
    this.drafts = new Drafts(this.documentKey);
    this.base = this.file = this.saved;
    this.isOnlyCopy = this.fileLost;
    this.version = this.keptVersion = 0;
    this.view = new CM.EditorView({ parent: this.$refs.place });
    if (!this.isOnlyCopy) this.drafts.forgetSaved(this.saved.text);
    this.start(this.drafts.first(this.saved, this.hasFile && !this.isOnlyCopy));
    // A new message makes the editor shorter, and must not hide the line that is being typed.
    new ResizeObserver(() => this.view.hasFocus && this.view.dispatch({ scrollIntoView: true })).observe(this.$el);
    // A tab that closes writes only what was typed since the last pause.
    const flush = () => this.keptVersion === this.version || this.keep();
    addEventListener("beforeunload", (event) => flush() || event.preventDefault());
    addEventListener("pagehide", flush);
    addEventListener("storage", this.listOthers);
    addEventListener("reconnected", this.send);
  },
  methods: {
    // Show a draft, or else the saved text. Ctrl+Z does not lead from one draft into another, which it would replace.
    start(draft) {
      const { text, fingerprint } = draft ?? this.file;
      this.base = text === this.file.text ? this.file : { ...this.file, fingerprint };
      this.drafts.show(draft);
      this.view.setState(CM.EditorState.create({ doc: text, extensions: this.extensions() }));
      this.version++;
      this.send();
    },
    open(draft) {
      if (this.keep()) this.start(draft);
    },
    discard(draft) {
      for (const same of this.drafts.all()) if (same.text === draft.text) this.drafts.discard(same);
    },
    listOthers() {
      const seen = new Set([this.view.state.doc.toString()]);
      this.others = this.drafts.all().filter(({ key, text }) => {
        const isOwn = this.drafts.isOwn && key === this.drafts.shown.key;
        return !isOwn && !seen.has(text) && seen.add(text);
      });
    },
    // When it was written, and its first line that the editor's text lacks.
    describe({ text, time, aside }) {
      const lines = new Set(this.view.state.doc.toString().split("\n"));
      const own = text.split("\n").find((line) => !lines.has(line));
      const when = time && new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
      const name = aside ? "Your text before Revert" : "Other unsaved text";
      return name + (when ? `, ${when}` : "") + (own ? `: ${own.trim().slice(0, 120)}` : "");
    },
    extensions() {
      return [
        CM.basicSetup,
        CM.EditorState.languageData.of(() => [{ commentTokens: { line: "#" } }]),
        CM.EditorView.contentAttributes.of({ "aria-label": "The text of the ruleset" }),
        CM.EditorView.updateListener.of((update) => update.docChanged && this.changed(update)),
        colouring(this.patterns),
        marks,
        undoableBase,
      ];
    },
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
    keep(aside = false) {
      const text = this.view.state.doc.toString();
      const isSaved = text === this.file.text && !(this.isOnlyCopy && text);
      try {
        this.drafts.keep(isSaved ? null : { text, fingerprint: this.base.fingerprint }, aside);
        [this.keptVersion, this.isFull] = [this.version, false];
      } catch {
        this.isFull = true;
      }
      this.listOthers();
      return !this.isFull;
    },
    // What is on disk has changed. With no `saved`, the file cannot be read, and the text may be its only copy.
    fileIs(saved) {
      [this.file, this.isOnlyCopy] = [saved ?? this.file, !saved];
      if (!saved || this.drafts.shown) this.keep();
    },
    rebase(saved) {
      this.base = this.file = saved;
      this.isOnlyCopy = false;
      this.drafts.forgetSaved(saved.text);
      this.send(); // Text that was already on its way to the server names the old state of the file.
    },
    revert(version, saved) {
      if (version === this.version && this.keep(true)) this.replace(version, saved.text, saved);
    },
    replace(version, text, saved) {
      if (version !== this.version) return;
      this.file = saved ?? this.file;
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
