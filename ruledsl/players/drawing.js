// Draws what session.py answers. All text goes into the page as text, never as markup.

const part = (id) => document.querySelector(`.app #${id}, #${id}.app`);

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

// Children are made anew only if what they show has changed, so that a tap or the cursor is not lost.
function fill(place, shown, children) {
  const key = JSON.stringify(shown);
  if (place.shown !== key) place.replaceChildren(...children());
  place.shown = key;
}

function say(place, text) {
  place.textContent = text;
  place.hidden = !text;
}

function setOptions(list, options, value) {
  fill(list, options, () => options.map(([name, text]) => new Option(text, name)));
  list.value = value;
}

// ---- The form. Each kind of control gives its elements, and a function that brings them up to date. ----

function flag(field, enter) {
  const box = make("input", { type: "checkbox", onchange: () => enter(box.checked ? "yes" : "no") });
  return [[box], (now) => (box.checked = (now.value || now.default) === "yes")];
}

function list(field, enter) {
  const box = make("select", { onchange: () => enter(box.value) });
  const update = (now) => {
    const options = now.choices.map(([name]) => [name, name]);
    const chosen = now.value || (now.default_formula ? "" : now.default);
    if (chosen && !options.some(([name]) => name === chosen)) options.push([chosen, chosen]);
    if (now.default_formula || !now.default) options.unshift(["", now.default ? `${now.default} (default)` : "—"]);
    setOptions(box, options, chosen);
  };
  return [[box], update];
}

function text(field, enter) {
  const units = field.units.length ? make("select", { ariaLabel: `Unit of ${field.label}` }) : null;
  const isPlain = units || (field.type === "number" && parseFloat(field.least) >= 0);
  const box = make("input", { autocomplete: "off", autocapitalize: "off", inputMode: isPlain ? "decimal" : "text" });
  const typed = () => (units && /\d$/.test(box.value.trim()) ? `${box.value.trim()} ${units.value}` : box.value);
  box.oninput = () => enter(typed());
  if (units) {
    setOptions(units, field.units.map((unit) => [unit, unit]), field.unit);
    units.onchange = box.oninput;
  }
  const update = (now) => {
    box.placeholder = now.default;
    if (typed().trim() === now.value.trim()) return;
    box.value = units ? now.amount[0] : now.value;
    if (units) units.value = now.amount[1];
  };
  return [[box, units], update];
}

function control(field, send) {
  const kind = field.is_flag ? flag : field.choices.length ? list : text;
  const [boxes, updateBoxes] = kind(field, (value) => send("enter", field.name, value));
  const [name, note] = [make("span", {}, field.label), make("small")];
  const parts = field.is_flag ? [...boxes, name] : [name, make("div", {}, ...boxes)];
  const element = make("label", { className: field.is_flag ? "flag" : "field", title: field.description }, ...parts, note);
  element.classList.toggle("wide", field.choices.some(([choice]) => choice.length > 18));
  boxes[0].ariaLabel = field.label;
  element.update = (now) => {
    updateBoxes(now);
    const helps = !now.is_up_front && now.description.toLowerCase() !== now.label.toLowerCase();
    say(note, now.problem || (helps ? now.description : ""));
    element.classList.toggle("wrong", Boolean(now.problem));
    element.classList.toggle("needed", now.needed);
    boxes[0].ariaInvalid = String(now.needed || Boolean(now.problem));
  };
  return element;
}

const controls = new Map();

// A control that stays is not moved, since it may hold the cursor.
function drawFields(place, action, fields, send) {
  const wanted = fields.map((field) => {
    const key = `${action} ${field.name}`;
    if (!controls.has(key)) controls.set(key, control(field, send));
    controls.get(key).update(field);
    return controls.get(key);
  });
  for (const child of [...place.children]) if (!wanted.includes(child)) child.remove();
  wanted.forEach((each, at) => place.children[at] === each || place.insertBefore(each, place.children[at] ?? null));
}

function drawForm(view, send) {
  const rank = (field) => ["input", "state", "option"].indexOf(field.kind) * 2 + field.is_flag;
  const fields = [...view.fields].sort((one, other) => rank(one) - rank(other));
  const back = fields.filter((field) => !field.is_up_front);
  drawFields(part("front"), view.action, fields.filter((field) => field.is_up_front), send);
  drawFields(part("back"), view.action, back, send);
  const changed = back.filter((field) => field.value && field.value !== field.default);
  const words = changed.map(({ is_flag, label, value }) => (is_flag && value === "yes" ? label : `${label} ${value}`));
  say(part("changed"), words.join(", "));
  setOptions(part("action"), view.actions.map(({ name, label }) => [name, label]), view.action);
  part("misfits").hidden = !view.misfits.length;
  fill(part("misfits").querySelector("ul"), view.misfits, () => view.misfits.map((each) => make("li", {}, each)));
}

// ---- Shooters, actions and results ----

function drawShooters({ shooters, shooter }, send) {
  const chip = (name) => make("button", { onclick: () => send("choose", name) }, name);
  fill(part("shooters"), shooters, () => shooters.map(chip));
  shooters.forEach((name, at) => (part("shooters").children[at].ariaPressed = String(name === shooter)));
  // A row goes by its place, so that it outlasts a change of name.
  const row = (_, at) => {
    const box = make("input", { ariaLabel: "Name", onchange: () => send("rename", box.name, box.value) });
    const remove = make("button", { disabled: shooters.length < 2, onclick: () => send("remove", box.name) }, "Remove");
    return make("div", {}, box, remove);
  };
  fill(part("names"), shooters.length, () => shooters.map(row));
  part("names").querySelectorAll("input").forEach((box, at) => {
    if (box.name !== shooters[at] || box !== document.activeElement) box.name = box.value = shooters[at];
  });
}

function drawActions(view, roll) {
  const others = view.actions.filter(({ name }) => name !== view.action);
  const chores = others.filter(({ name }) => view.chores.includes(name));
  const rest = others.filter((each) => !chores.includes(each));
  const button = (name, words, className) => make("button", { className, onclick: () => roll(name) }, words);
  fill(part("chores"), chores, () => chores.map(({ name, label }) => button(name, label, "")));
  fill(part("actions"), rest, () => rest.map(({ name, label }) => button(name, `${label}…`, "quiet")));
  part("roll").textContent = view.is_usual ? "Roll" : `Roll: ${part("action").selectedOptions[0].text}`;
  part("asking").hidden = !view.asking;
  part("buttons").hidden = Boolean(view.asking);
  part("question").textContent = view.asking?.question ?? "";
  part("dice").placeholder = view.asking?.hint ?? "";
}

function drawFigures(figures) {
  const figure = ([title, value]) => make("div", {}, make("b", {}, value), title);
  fill(part("figures"), figures, () => figures.map(figure));
}

function explanation({ rows, given }) {
  const cell = (className, words) => make("div", { className }, words);
  const cells = rows.flatMap(([name, reasons, result]) => {
    const whole = name ? "" : " whole";
    const rest = reasons ? [cell(`reasons${whole}`, reasons.join(", ")), cell("outcome", result)] : [cell(`sentence${whole}`, result)];
    return name ? [cell("label", name.trim()), ...rest] : rest;
  });
  return [make("div", { className: "explanation" }, ...cells), make("small", {}, given)];
}

function drawLog([latest, ...earlier]) {
  part("results").hidden = !latest;
  if (!latest) return;
  const heading = () => [make("small", { className: "who" }, latest.who), make("h2", {}, latest.headline)];
  fill(part("latest"), latest, () => [...heading(), ...explanation(latest)]);
  const summary = (entry) => make("summary", {}, make("span", {}, `${entry.who}: `), entry.headline);
  fill(part("log"), earlier, () => earlier.map((entry) => make("details", {}, summary(entry), ...explanation(entry))));
}

