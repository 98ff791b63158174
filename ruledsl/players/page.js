// Starts the worker, sends it each tap, and keeps the scene in the browser.

const settings = JSON.parse(document.querySelector("script#settings").textContent);
const rules = document.querySelector("article#rules");
const STARTING = "Getting the dice ready. The first time takes longest, and you can read the rules meanwhile.";
const NOT_KEPT = "This browser does not let the page keep anything, so the scene ends when you close it.";
const SET_ASIDE = "The scene that was kept here could not be read, so this is a new one.";
const PAUSE_BEFORE_ODDS_MS = 60;

let worker;
let view;
let waiting = 0;
let oddsTimer;
let hasPickedTab = false;

function showTab(isPlay) {
  part("play").hidden = !(isPlay && view);
  rules.hidden = Boolean(isPlay && view);
  part("to-play").ariaPressed = String(isPlay);
  part("to-rules").ariaPressed = String(!isPlay);
}

function stored(use) {
  try {
    return use(localStorage);
  } catch {
    say(part("status"), NOT_KEPT);
    return null;
  }
}

function send(...message) {
  waiting += 1;
  clearTimeout(oddsTimer);
  part("play").ariaBusy = "true";
  worker.postMessage(message);
}

// The first failure is the cause of any others.
function fail(reason) {
  if (part("status").className) return;
  const { script, address } = settings.runtime;
  const needs = script ? `the file ${script} in its folder` : `an internet connection, to get Python from ${new URL(address).host}`;
  const advice = `It needs ${needs}, and a recent browser. Reload to try again.`;
  say(part("status"), view ? `The page failed here (${reason}). Reload to go on.` : `The page cannot start its dice (${reason}). ${advice}`);
  part("status").className = "notice";
}

// Only the answer to the last tap is drawn, since an earlier one would undo what has been typed since.
function receive(answer) {
  if (answer.failure) return fail(answer.failure);
  if (answer.started) return performance.mark("python started");
  waiting -= 1;
  if (answer.step) keep(answer);
  if (waiting) return;
  if (answer.step) return draw(answer);
  drawFigures(answer.figures);
  part("play").ariaBusy = "false";
}

function keep({ step, saved, error, rolled }) {
  if (step === "open") say(part("status"), error ? SET_ASIDE : "");
  stored((storage) => {
    if (step !== "open") storage.setItem(settings.key, saved);
    else if (error) storage.setItem(`${settings.key} (unreadable)`, storage.getItem(settings.key));
  });
  if (rolled) part("seed").value = "";
  if (step === "dice" && !error) part("dice").value = "";
}

function draw(answer) {
  const isFirst = !view;
  view = answer;
  drawShooters(view, send);
  drawForm(view, send);
  drawActions(view, roll);
  drawLog(view.log);
  const error = view.step === "open" ? "" : view.error;
  say(part("roster-problem"), error);
  say(part("problem"), error || view.problem);
  part("problem").classList.toggle("mild", !error && view.is_unfinished);
  if (isFirst) {
    const isReading = hasPickedTab ? part("to-rules").ariaPressed === "true" : scrollY > 100;
    if (isReading) say(part("status"), "The dice are ready: tap Play.");
    showTab(!isReading);
  }
  if (view.asking) part("dice").focus();
  if (view.rolled) showResult();
  oddsTimer = setTimeout(send, PAUSE_BEFORE_ODDS_MS, "odds");
}

function showResult() {
  part("latest").animate({ opacity: [0.2, 1] }, 250);
  part("latest").querySelector("h2").scrollIntoView({ block: "nearest" });
}

function roll(action) {
  send("roll", action, part("real").checked, part("seed").value);
}

function addShooter() {
  if (part("new-name").value.trim()) send("choose", part("new-name").value);
  part("new-name").value = "";
}

function listen() {
  const submitted = (then) => (event) => (event.preventDefault(), then());
  for (const [id, isPlay] of [["to-play", true], ["to-rules", false]]) {
    part(id).onclick = () => {
      hasPickedTab = true;
      if (view && !part("status").className) say(part("status"), "");
      showTab(isPlay);
      scrollTo(0, 0);
    };
  }
  for (const step of ["undo", "reset", "forget", "cancel"]) part(step).onclick = () => send(step);
  // The second half of a double tap is not another shot.
  part("buttons").addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);
  part("roll").onclick = () => roll(part("action").value);
  part("action").onchange = () => send("choose", null, part("action").value);
  part("asking").onsubmit = submitted(() => send("dice", part("dice").value));
  part("edit-shooters").onclick = () => part("roster").showModal();
  part("add").onsubmit = submitted(addShooter);
  part("close-roster").onclick = () => (addShooter(), part("roster").close());
  addEventListener("storage", (event) => event.key === settings.key && worker && send("open", event.newValue));
}

function loadScript(src) {
  return new Promise((onload, reject) => {
    document.head.append(make("script", { src, onload, onerror: () => reject(new Error("a file is missing")) }));
  });
}

// A page that is opened from a disk can start a module worker only from a data: address.
async function start() {
  const { script, address } = settings.runtime;
  if (script) await loadScript(script);
  worker = new Worker(`data:text/javascript,${encodeURIComponent(settings.worker)}`, { type: "module" });
  worker.onmessage = ({ data }) => receive(data);
  worker.onerror = (event) => fail(event.message ?? "the browser would not start it");
  worker.postMessage({ archive: settings.archive, packed: self.packedRuntime, address });
  delete self.packedRuntime;
  send("open", stored((storage) => storage.getItem(settings.key)));
}

document.querySelector(".app nav").hidden = false;
say(part("status"), STARTING);
listen();
start().catch((error) => fail(error.message));
