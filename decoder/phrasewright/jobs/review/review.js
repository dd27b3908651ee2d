const table = document.querySelector("table");
const status = document.querySelector("#status");
const controls = Object.fromEntries(["search", "show", "language", "order"].map(id => [id, document.getElementById(id)]));
const nameOf = decision => JSON.stringify([decision.file, decision.language, decision.key, decision.place ?? "", decision.source, decision.offered]);
// Unsaved work is stored under this page's own identity, so that no other project or round can see it.
const STORED = `phrasewright ${table.dataset.identity} `;
const KEPT_SECONDS = 90 * 24 * 3600;
const items = [...table.tBodies].map(body => {
  const row = body.rows[0];
  const decision = JSON.parse(body.dataset.decision);
  const shown = [...row.querySelectorAll(".text")].map(cell => cell.textContent);
  row.querySelector(".verdict").append(document.querySelector("#actions").content.cloneNode(true));
  const facts = JSON.parse(body.dataset.facts);
  return { body, row, decision, facts, shown, name: nameOf(decision), isApproved: false, approval: body.querySelector("input") };
});
const isOfKind = (...kinds) => item => kinds.includes(item.body.dataset.kind);
const FILTERS = {
  ours: item => item.facts.isOpen || item.isApproved,
  open: item => item.facts.isOpen && !item.isApproved,
  reasons: item => item.row.querySelector("[data-reason]") !== null,
  "left-out": isOfKind("left-out"),
  failed: isOfKind("failed"),
  approved: item => item.isApproved,
  outdated: isOfKind("outdated"),
  person: item => item.facts.isAPersons,
  all: () => true,
};
const ORDERS = {
  doubt: (a, b) => b.body.dataset.doubt - a.body.dataset.doubt,
  sure: (a, b) => a.body.dataset.doubt - b.body.dataset.doubt,
  file: (a, b) => a.body.dataset.order - b.body.dataset.order,
};
let visible = [];
let current = null;
let isSaved = true;

// Only the current row is in the tab order, so that Tab leaves the table at once.
function setCurrent(item) {
  for (const [each, index] of [[current, -1], [item, 0]]) {
    if (each) [each.row, ...each.row.querySelectorAll("button, input, textarea")].forEach(part => (part.tabIndex = index));
  }
  current = item;
}

function count() {
  const approved = items.filter(FILTERS.approved).length;
  status.textContent = `${visible.length} of ${items.length} shown, ${approved} approved${isSaved ? "" : ", not saved"}`;
}

// The row that is being corrected stays until the correction ends.
function filter() {
  const query = folded(controls.search.value).trim();
  const language = controls.language.value;
  const place = visible.indexOf(current);
  const hadFocus = current?.row.contains(document.activeElement);
  for (const item of items) {
    const isWanted = FILTERS[controls.show.value](item) && (!language || item.decision.language === language);
    const isInUse = document.activeElement.matches("textarea") && item.row.contains(document.activeElement);
    item.body.hidden = !isInUse && !(isWanted && (!query || isFound(item, query)));
  }
  visible = items.filter(item => !item.body.hidden);
  if (!current || current.body.hidden) {
    setCurrent(visible[hadFocus ? Math.min(place, visible.length - 1) : 0]);
    if (hadFocus) (current?.row ?? controls.show).focus();
  }
  count();
}

// The history entry holds the controls, so they still apply after Back and a reload.
function rememberControls() {
  history.replaceState(Object.fromEntries(Object.entries(controls).map(([id, control]) => [id, control.value])), "");
}

function restoreControls() {
  for (const [id, value] of Object.entries(history.state ?? {})) {
    controls[id].value = value;
    if (controls[id].selectedIndex < 0) controls[id].selectedIndex = 0;
  }
}

// A decision is stored under its string. The browser's own memory of a form goes by position, which sorting changes.
function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // storage is switched off or full; the page then warns before it is left
  }
}

function display(item) {
  item.approval.checked = item.isApproved;
  item.body.classList.toggle("approved", item.isApproved);
  const box = item.row.querySelector("textarea");
  if (!box) return;
  const problems = problemsOf(item);
  box.setAttribute("aria-invalid", problems.length > 0);
  item.row.querySelector(".problems").textContent = problems.join(" ");
}

function take(item, known) {
  item.isApproved = known.isApproved;
  Object.assign(item.decision, { target: known.target, decided_at: known.at });
  if (known.target !== item.decision.offered || item.row.querySelector("textarea")) fill(boxOf(item), known.target);
  display(item);
}

function recall(item) {
  const known = JSON.parse(stored(storage => storage.getItem(STORED + item.name)));
  if (known) take(item, known);
}

function forgetOldPages(storage) {
  for (const name of Object.keys(storage).filter(name => name.startsWith("phrasewright "))) {
    if (JSON.parse(storage.getItem(name)).at < Date.now() / 1000 - KEPT_SECONDS) storage.removeItem(name);
  }
}

function remember(item) {
  const known = { isApproved: item.isApproved, target: item.decision.target, at: item.decision.decided_at };
  stored(storage => storage.setItem(STORED + item.name, JSON.stringify(known)));
}

// A plural or a list is decided whole.
function decide(chosen, isApproved) {
  const group = chosen.facts.group ? items.filter(item => item.facts.group === chosen.facts.group) : [chosen];
  for (const item of group) {
    item.isApproved = isApproved && item.decision.target.trim() !== "";
    item.decision.decided_at = Date.now() / 1000;
    remember(item);
    display(item);
  }
  isSaved = false;
  filter();
}

function approve(item, isApproved) {
  const box = item.row.querySelector("textarea");
  if (box) fill(box, item.decision.target);
  decide(item, isApproved);
}

// A decision fits a row that has the same source, and the text that it was made on or that it chose.
async function resume(file) {
  let decisions;
  try {
    decisions = [...JSON.parse(await file.text()).decisions].filter(each => typeof each.target === "string");
  } catch {
    status.textContent = `${file.name} is not a file that this page saved.`;
    return;
  }
  const byName = new Map(items.map(item => [item.name, item]));
  let taken = 0;
  for (const decision of decisions) {
    const item = byName.get(nameOf(decision)) ?? byName.get(nameOf({ ...decision, offered: decision.target }));
    if (!item || item.decision.decided_at > decision.decided_at) continue;
    take(item, { isApproved: true, target: decision.target, at: decision.decided_at });
    remember(item);
    taken += 1;
  }
  filter();
  const rest = taken < decisions.length ? " The others' strings have changed, or have a later decision." : "";
  status.textContent += `. Resumed ${taken} of ${decisions.length} decisions.${rest}`;
}

function boxOf(item) {
  let box = item.row.querySelector("textarea");
  if (!box) {
    box = item.row.querySelector(".target").appendChild(document.createElement("textarea"));
    box.setAttribute("aria-label", "Your correction");
    box.autocomplete = "off";
    const problems = box.parentNode.appendChild(document.createElement("div"));
    problems.className = "problems";
    problems.setAttribute("aria-live", "polite");
    // Later than the click that took the focus, or the rows would move under the pointer.
    box.addEventListener("blur", () => setTimeout(filter, 200));
    box.tabIndex = item.row.tabIndex;
    fill(box, item.decision.target);
    box.addEventListener("input", () => {
      fit(box);
      // A pasted line break is a space, unless the source has lines too.
      item.decision.target = hasLines(item) ? box.value : box.value.replace(/\s*\n\s*$/, "").replace(/\s*\n\s*/g, " ");
      decide(item, true);
    });
  }
  return box;
}

function hasLines(item) {
  return item.decision.source.includes("\n");
}

function fill(box, text) {
  box.value = text;
  fit(box);
}

// The box is as high as its text.
function fit(box) {
  box.style.height = "";
  if (box.scrollHeight > box.clientHeight) box.style.height = `${box.scrollHeight + 4}px`;
}

// A refused text comes back to be mended. It is the decision again only once the reviewer has typed in it.
function edit(item) {
  const box = boxOf(item);
  if (item.facts.refused && !item.decision.decided_at) fill(box, item.facts.refused);
  fit(box);
  box.focus();
}

function save() {
  const decisions = items.filter(FILTERS.approved).sort(ORDERS.file).map(item => item.decision);
  const text = JSON.stringify({ phrasewright_review: Number(table.dataset.version), decisions }, null, 1);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = "review.json";
  link.click();
  isSaved = true;
  count();
}

function sort() {
  items.sort((a, b) => ORDERS[controls.order.value](a, b) || ORDERS.file(a, b));
  table.append(...items.map(item => item.body));
  setCurrent(null);
  filter();
}

function onKey(item, event) {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const endsCorrection = event.key === "Enter" && !event.isComposing && event.target.matches("textarea") && !(event.shiftKey && hasLines(item));
  if (event.key === "Escape" || endsCorrection) {
    item.row.focus();
    filter();
  } else if (event.target.matches("textarea") || event.ctrlKey || event.metaKey || event.altKey) return;
  else if (step) visible[visible.indexOf(item) + step]?.row.focus();
  else if (event.key === "a") approve(item, !item.isApproved);
  else if (event.key === "Enter" && event.target === item.row) edit(item);
  else return;
  event.preventDefault();
}

for (const item of items) {
  item.row.tabIndex = -1;
  item.approval.autocomplete = "off";
  item.row.addEventListener("focusin", () => setCurrent(item));
  item.row.addEventListener("keydown", event => onKey(item, event));
  item.row.querySelector("button").addEventListener("click", () => edit(item));
  item.approval.addEventListener("change", () => approve(item, item.approval.checked));
}
for (const control of Object.values(controls)) {
  control.addEventListener(control === controls.search ? "input" : "change", () => {
    rememberControls();
    if (control === controls.order) sort();
    else filter();
  });
}
document.querySelector("#resume").addEventListener("change", async event => {
  const [file] = event.target.files;
  if (file) await resume(file);
  event.target.value = "";
});
document.querySelector("#save").addEventListener("click", save);
addEventListener("beforeunload", event => isSaved || event.preventDefault());
// Another tab has the same page open.
addEventListener("storage", event => {
  const item = items.find(each => STORED + each.name === event.key);
  if (!item) return;
  recall(item);
  filter();
});
// Also after Back and a reload.
addEventListener("pageshow", () => {
  stored(forgetOldPages);
  restoreControls();
  items.forEach(recall);
  sort();
});
