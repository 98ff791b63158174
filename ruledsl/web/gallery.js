// Lists the unsaved texts that this browser keeps. drafts.js says how they are stored.
const ADDRESSES = { "bundled ": "/rulesets/", "house rule ": "/house-rule/", "new ": "/new/", "opened ": "/opened/" };

export default {
  template: `
    <section v-if="drafts.length" class="unfinished" aria-label="Unsaved work">
      <h2>Carry on with your unsaved work</h2>
      <p v-for="{ address, name, about } in drafts"><a :href="address">{{ name }}</a> <span class="help">{{ about }}</span></p>
    </section>`,
  props: { openedKey: String },
  computed: {
    drafts() {
      const records = Object.keys(localStorage).flatMap((key) => this.read(key) ?? []);
      records.sort((one, other) => other.time - one.time);
      return records.filter(({ address }, place) => records.findIndex((each) => each.address === address) === place);
    },
  },
  methods: {
    read(key) {
      const documentKey = key.split("\n")[0];
      const kind = Object.keys(ADDRESSES).find((start) => key.startsWith(start));
      if (!kind && documentKey !== this.openedKey) return null;
      try {
        const { text, time = 0 } = JSON.parse(localStorage.getItem(key));
        const rest = documentKey.slice(kind?.length);
        const what = { "bundled ": `${rest}, edited`, "house rule ": `a house rule on ${rest}`, "new ": "a new system" }[kind] ?? rest.split(/[/\\]/).at(-1);
        const when = time ? `, ${new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}` : "";
        const address = kind ? ADDRESSES[kind] + rest.split("/").map(encodeURIComponent).join("/") : "/";
        return { address, time, name: text.match(/^title\s+"(.+)"/m)?.[1] ?? what, about: what + when };
      } catch {
        return null;
      }
    },
  },
};
