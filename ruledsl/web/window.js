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

// Only the browser can say that the server has stopped. It also takes over the line that says whether the text is saved.
let lastStatus = null;
const banner = Object.assign(document.createElement("div"), {
  className: "notice warning stopped",
  role: "alert",
  textContent: "Stale: the workbench has stopped, so the results no longer follow your changes. Run ruledsl serve again.",
});
const status = () => mounted_app.elements[parseHtmlId(document.querySelector(".top .status").id)];
window.socket.on("disconnect", () => {
  document.body.classList.add("offline");
  document.querySelector(".top").after(banner);
  lastStatus ??= status().text;
  status().text = "Stopped: edits are kept in this browser only";
});
window.socket.on("connect", () => {
  document.body.classList.remove("offline");
  banner.remove();
  if (lastStatus !== null) status().text = lastStatus;
  lastStatus = null;
  dispatchEvent(new Event("reconnected"));
});
