// The editor, made of the CodeMirror that NiceGUI ships. The browser owns the text: it sends all of it after each pause
// in typing, and takes marks or new text from the server only if they were made for the version that it still has.
import * as CM from "nicegui-codemirror";
import { assistance, fromServer, suggest, toServer, write } from "assist";
import { Drafts } from "drafts";
import Parents from "parents";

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

const SHORT_TEXT = 150; // Lines. A longer text needs the room more than the rules that it extends do.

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
      <div class="helpers">
        <button class="link" title="Ctrl+Space" @click="suggest">What can I write here?</button>
        <button class="link" @click="showOutline">Outline</button>
        <span class="help">Point at a name to learn about it.</span>
      </div>
      <section v-if="found" class="found" :aria-label="found.title" @keydown.esc="closeFound">
        <header><b>{{ found.title }}</b><button class="link" @click="closeFound">Close</button></header>
        <form v-if="found.renaming" @submit.prevent="rename">
          <input ref="name" v-model="found.name" aria-label="New name" autocomplete="off"><button class="link">Rename</button>
        </form>
        <p v-if="found.problem" class="error" role="alert">{{ found.problem }}</p>
        <ul><li v-for="place in found.places">
          <button @click="visit(place)"><span class="where">{{ place.where }}</span><code>{{ place.text }}</code></button>
        </li></ul>
      </section>
      <div ref="place" class="text"></div>
      <Parents v-if="parents" ref="parents" v-bind="parents" @offer="accept" />
    </div>`,
  components: { Parents },
  props: { patterns: Object, documentKey: String, saved: Object, hasFile: Boolean, fileLost: Boolean },
  emits: ["part", "text", "ask"],
  data: () => ({ others: [], doomed: null, isFull: false, found: null, parents: null }),
  mounted() {
    this.drafts = new Drafts(this.documentKey);
    this.base = this.file = this.saved;
    this.isOnlyCopy = this.fileLost;
    this.version = this.keptVersion = this.asked = 0;
    [this.questions, this.sleepers] = [new Map(), []];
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
    addEventListener("focus", () => this.hasFile && this.parents && this.listParents());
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
        assistance(this),
        marks,
        undoableBase,
      ];
    },
    changed(update) {
      for (const effect of update.transactions.flatMap((change) => change.effects)) {
        if (effect.is(changeBase)) this.base = effect.value[1];
      }
      this.version++;
      this.found = null;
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
      this.sentVersion = version;
      this.keep();
      for (const wake of this.sleepers.splice(0)) wake();
      const extended = text.match(/^\s*extends\b.*/gim)?.join() ?? "";
      if (extended !== (this.extended ?? "")) this.listParents();
      this.extended = extended;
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
      const line = insert.line(Math.min(number, insert.lines));
      this.view.dispatch({
        changes: { from: 0, to: doc.length, insert },
        selection: { anchor: Math.min(line.to, line.from + selection.main.head - from) },
        effects: saved && saved.fingerprint !== this.base.fingerprint ? changeBase.of([this.base, saved]) : [],
        annotations: CM.isolateHistory.of("full"),
      });
      this.send();
    },
    mark(version, places) {
      if (version !== this.version) return;
      const { doc } = this.view.state;
      const position = fromServer(doc);
      const ranges = places.flatMap(({ start, end, severity, title }) => {
        const [from, to] = [position(start), position(end)];
        const line = CM.Decoration.line({ class: `line-${severity}`, attributes: { title } });
        const stretch = CM.Decoration.mark({ class: `mark-${severity}`, attributes: { title } });
        return [line.range(doc.lineAt(from).from), ...(to > from ? [stretch.range(from, to)] : [])];
      });
      this.view.dispatch({ effects: setMarks.of(CM.Decoration.set(ranges, true)) });
    },
    goTo(start, end = start) {
      const [anchor, head] = [start, end].map(fromServer(this.view.state.doc));
      this.view.dispatch({ selection: { anchor, head }, effects: CM.EditorView.scrollIntoView(anchor, { y: "center" }) });
      this.view.focus();
    },
    focus() {
      this.view.focus();
    },
    edit(version, edits) {
      if (version !== this.version) return;
      const position = fromServer(this.view.state.doc);
      const changes = edits.map(([start, end, insert]) => ({ from: position(start), to: position(end), insert }));
      this.view.dispatch({ changes, annotations: CM.isolateHistory.of("full") });
      this.view.focus();
      this.send();
    },

    // ---- Questions for assisting.py ----

    // Resolves once the author has paused, so that help never makes the text go to the server more often.
    paused() {
      return this.sentVersion === this.version ? null : new Promise((wake) => this.sleepers.push(wake));
    },
    // An answer about a text that has changed since is of no use, and comes as null.
    async ask(...question) {
      const { version } = this;
      const answer = await this.askAnyhow(...question);
      return version === this.version ? answer : null;
    },
    askAnyhow(question, ...values) {
      if (this.sentVersion !== this.version) this.send();
      const number = ++this.asked;
      this.$emit("ask", { number, question, values });
      return new Promise((resolve) => this.questions.set(number, resolve));
    },
    answer(number, answer) {
      this.questions.get(number)?.(answer);
      this.questions.delete(number);
    },
    askAt(question, position, ...more) {
      return this.ask(question, toServer(this.view.state.doc, position), ...more);
    },
    suggest() {
      suggest(this.view);
    },
    show(title, answer, nothing) {
      if (answer) this.found = { title, places: answer.length ? answer : [], problem: answer.length ? "" : (answer.problem ?? nothing) };
    },
    closeFound() {
      this.found = null;
      this.view.focus();
    },
    async showOutline() {
      this.show("Outline", await this.ask("outline"), "Nothing is defined yet.");
    },
    async showUses(position) {
      this.show("Where it is used", await this.askAt("uses", position), "There is no name at the cursor.");
    },
    async showDefinition(position) {
      const place = await this.askAt("definition", position);
      if (place?.where) this.visit(place);
    },
    visit({ start, end, name }) {
      if (start === undefined) this.$refs.parents?.reveal(name);
      else this.goTo(start, end);
    },
    async startRename(position) {
      const name = await this.askAt("renamable", position);
      if (!name || name.problem) return this.show("Rename", name);
      this.found = { title: `Rename ${name} everywhere`, renaming: true, name, position };
      this.$nextTick(() => this.$refs.name.select());
    },
    async rename() {
      const { found, version } = this;
      const edits = await this.askAt("rename", found.position, found.name);
      if (edits?.problem) found.problem = edits.problem;
      else if (edits) this.edit(version, edits);
    },

    // ---- The rules that the text extends ----

    async listParents() {
      const number = (this.parentsAsked = this.asked + 1);
      const answer = await this.askAnyhow("parents");
      if (number !== this.parentsAsked) return;
      const startsOpen = this.view.state.doc.lines <= SHORT_TEXT;
      this.parents = answer.rules?.length ? { ...answer, rules: Object.freeze(answer.rules), startsOpen } : null;
    },
    // A house rule goes above the examples and their comments. If the text has that change already, it is shown instead.
    async accept(path, offer) {
      const isAddition = offer.before.startsWith("add");
      if (isAddition) {
        const fresh = await this.ask("addition", path, offer.title);
        offer = fresh?.before ? fresh : offer;
      }
      const text = this.view.state.doc.toString();
      const opening = offer.before.split("\n")[0].replace(/ = "?$/, " = ");
      const old = isAddition ? -1 : `\n${text}\n`.indexOf(`\n${opening}${offer.chosen || offer.after ? "" : "\n"}`);
      if (old >= 0) {
        const { to } = this.view.state.doc.lineAt(old);
        return this.goTo(...[old + opening.length, to].map((end) => toServer(this.view.state.doc, end)));
      }
      const place = text.slice(0, text.match(/(?:^#.*\n){0,20}^example\s+"/m)?.index).trimEnd().length;
      write(this.view, offer, place, place, ["\n\n", place === text.length ? "\n" : ""]);
    },
  },
};
