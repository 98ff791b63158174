// Events of the whole window. The shortcuts are caught on their way down, before any control can act on the key.
const COMMANDS = { s: "save", S: "save", Enter: "roll" };
let caught = null;

function onKey(event) {
  if (event.type === "keydown") {
    caught = (event.ctrlKey || event.metaKey) && !event.altKey && event.key in COMMANDS ? event.key : null;
    if (caught && !event.repeat) emitEvent(COMMANDS[caught]);
  }
  // A checkbox acts when Enter comes up again.
  if (event.key === caught) {
    event.preventDefault();
    event.stopPropagation();
  }
}

addEventListener("keydown", onKey, true);
addEventListener("keyup", onKey, true);
addEventListener("focus", () => emitEvent("returned"));
