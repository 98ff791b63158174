// The rules that the text inherits. A click on a piece of them offers the house rule that changes it.
const fold = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ");
// What a game master most often changes comes first.
const GROUPS = ["Tables", "Modifiers", "Numbers", "Steps and cases", "Inputs", "Formulas and actions"];

function groupOf({ kind, lines }) {
  const isFigure = kind === "value" && /^[-+]?[\d./]*(d\w+)?( \w+)?$/.test(lines[0].pieces.at(-1)[0]);
  const byKind = { table: 0, modifiers: 1, ladder: 3, cases: 3, input: 4, option: 4, state: 4 };
  return isFigure ? 2 : (byKind[kind] ?? 5);
}

export default {
  template: `
    <details class="parents" :open="isOpen" @toggle="isOpen = $event.target.open">
      <summary><b>The rules that you extend</b> <span class="help">{{ title }}</span></summary>
      <div class="search">
        <input type="search" v-model="search" aria-label="Search the rules that you extend"
          placeholder="Search, then click what you want to change">
      </div>
      <div v-if="isOpen" class="list" ref="list">
        <p v-if="!groups.length" class="help">Nothing there has these words.</p>
        <template v-for="[name, rules] in groups" :key="name">
          <h3>{{ name }}</h3>
          <details v-for="rule in rules" :key="rule.path" class="rule" :open="rule.isOpen" :aria-label="rule.path">
            <summary>
              <code>{{ rule.path }}</code>
              <template v-if="isOneLine(rule)" v-for="[text, offer] in rule.lines[0].pieces">
                <button v-if="offer" class="piece" :title="offer.title" @click.prevent="pick(rule, offer)">{{ text }}</button>
                <code v-else>{{ text }}</code>
              </template>
              <span class="help">{{ rule.description }}</span>
              <button v-for="offer in rule.offers" class="link" @click.prevent="pick(rule, offer)">{{ offer.title }}</button>
            </summary>
            <div v-if="!isOneLine(rule)" class="lines"><table :class="rule.kind">
              <tr v-for="{ pieces, removal } in rule.lines">
                <td v-for="[text, offer] in pieces">
                  <button v-if="offer" class="piece" :title="offer.title" @click="pick(rule, offer)">{{ text || "·" }}</button>
                  <template v-else>{{ text }}</template>
                </td>
                <td><button v-if="removal" class="link" :title="removal.title" @click="pick(rule, removal)">Remove</button></td>
              </tr>
            </table></div>
          </details>
        </template>
      </div>
    </details>`,
  props: { title: String, rules: Array, startsOpen: Boolean },
  emits: ["offer"],
  data() {
    return { search: "", isOpen: this.startsOpen };
  },
  computed: {
    groups() {
      const words = fold(this.search).split(" ").filter(Boolean);
      const has = (text) => words.every((word) => fold(text).includes(word));
      const found = this.rules.flatMap((rule) => {
        const about = `${rule.path} ${rule.description}`;
        if (has(about)) return [{ ...rule, isOpen: words.length > 0, isNamed: fold(rule.path) === words.join(" ") }];
        const fits = (line) => has(`${about} ${line.pieces.map(([text]) => text).join(" ")}`);
        const lines = rule.lines.filter((line, place) => fits(line) || (rule.kind === "table" && !place));
        return rule.lines.some(fits) ? [{ ...rule, lines, isOpen: true }] : [];
      });
      const groups = GROUPS.map((name, place) => [name, found.filter((each) => !each.isNamed && groupOf(each) === place)]);
      return [["With that name", found.filter((each) => each.isNamed)], ...groups].filter(([, rules]) => rules.length);
    },
  },
  watch: {
    search() {
      this.$refs.list?.scrollTo(0, 0);
    },
  },
  methods: {
    isOneLine: ({ kind, lines }) => lines.length === 1 && !["table", "modifiers", "action", "each"].includes(kind),
    pick(rule, offer) {
      this.$emit("offer", rule.path, offer);
    },
    reveal(name) {
      [this.search, this.isOpen] = [name, true];
    },
  },
};
