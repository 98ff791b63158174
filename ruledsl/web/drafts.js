// Unsaved text, kept in the browser until it is saved or the author discards it.
//
// Each draft is a record of its own in localStorage, so no tab can write over another's. A tab writes only when its
// text changes. It holds a lock on the record that it shows, which tells the others that the record is still in use.
//
// A record is { text, fingerprint, time, aside }. `fingerprint` names the state of the file that it was edited from,
// and `aside` marks text that the author has stepped away from. Version 0.1.0 kept one record, with no time, under the
// document's key alone.

function read(storage, key) {
  try {
    const record = JSON.parse(storage.getItem(key));
    return typeof record.text === "string" ? { ...record, key } : null;
  } catch {
    return null;
  }
}

export class Drafts {
  constructor(documentKey) {
    this.documentKey = documentKey;
    this.prefix = `${documentKey}\n`;
    this.tabKey = `draft of ${documentKey}`;
    this.shown = null; // The record that the editor shows, if its text is unsaved.
    this.isOwn = false; // Whether this page made that record, and so may write to it.
    this.unlock = async () => {};
  }

  // The newest first.
  all() {
    return Object.keys(localStorage)
      .filter((key) => key === this.documentKey || key.startsWith(this.prefix))
      .map((key) => read(localStorage, key))
      .filter(Boolean)
      .sort((one, other) => (other.time ?? 0) - (one.time ?? 0));
  }

  // What a page opens with: what its tab had, or else the newest draft, unless the file has been saved since.
  first(saved, hasFile) {
    const [oldOwn, oldShared] = [sessionStorage, localStorage].map((storage) => this.convert(storage));
    const own = read(localStorage, sessionStorage.getItem(this.tabKey));
    const isCurrent = ({ fingerprint, aside }) => !aside && (!hasFile || fingerprint === saved.fingerprint);
    return oldOwn ?? own ?? oldShared ?? this.all().find(isCurrent) ?? null;
  }

  // Give a draft that version 0.1.0 stored a record of its own.
  convert(storage) {
    const old = read(storage, this.documentKey);
    if (!old) return null;
    try {
      const record = this.all().find(({ text, time }) => time && text === old.text) ?? this.write(old);
      storage.removeItem(this.documentKey);
      return record;
    } catch {
      return old; // The storage is full, so it stays where it is.
    }
  }

  write({ text, fingerprint }, aside = false, key = this.prefix + crypto.randomUUID()) {
    const record = { text, fingerprint, time: Date.now(), aside };
    localStorage.setItem(key, JSON.stringify(record));
    return { ...record, key };
  }

  // Show another record, or none. The one that was shown stays stored. Resolves once its lock is let go.
  show(record, isOwn = false) {
    const unlocked = this.unlock();
    [this.shown, this.isOwn, this.unlock] = [record, isOwn, async () => {}];
    sessionStorage.setItem(this.tabKey, record?.key ?? "");
    if (record) {
      let release;
      const released = new Promise((resolve) => (release = resolve));
      const held = navigator.locks.request(record.key, { mode: "shared" }, () => released);
      this.unlock = () => (release(), held);
    }
    return unlocked;
  }

  // The editor's text is now this draft or, with none, the saved text. Throws if the storage is full.
  keep(draft, aside = false) {
    const before = this.shown;
    const isSame = draft?.text === before?.text && draft?.fingerprint === before?.fingerprint;
    if (isSame && !aside) return;
    const isInPlace = draft && (this.isOwn || (isSame && read(localStorage, before.key)?.text === draft.text));
    const record = draft && this.write(draft, aside, isInPlace ? before.key : undefined);
    if (isInPlace && !aside) this.shown = record;
    else this.show(aside ? null : record, !aside && !!record).then(() => isInPlace || this.retire(before));
  }

  // Drop a record that this page has carried on from, unless another tab shows it or has changed it.
  retire(record) {
    if (!record) return;
    navigator.locks.request(record.key, { ifAvailable: true }, (lock) => {
      if (lock && read(localStorage, record.key)?.text === record.text) this.discard(record);
    });
  }

  discard({ key }) {
    localStorage.removeItem(key);
    dispatchEvent(new Event("storage")); // The browser tells only the other tabs.
  }

  // Drop every draft that is just what the file now holds.
  forgetSaved(text) {
    for (const record of this.all()) if (record.text === text) this.discard(record);
  }
}
