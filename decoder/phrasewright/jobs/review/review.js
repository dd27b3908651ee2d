const table = document.querySelector("table");
const [search, show, order, status] = ["#search", "#show", "#order", "#status"].map(each => document.querySelector(each));
const items = [...table.tBodies].map(body => {
  const decision = JSON.parse(body.dataset.decision);
  const words = [...body.rows[0].cells].map(cell => cell.textContent).join("\n").toLowerCase();
  body.rows[0].querySelector(".verdict").append(document.querySelector("#actions").content.cloneNode(true));
  const name = JSON.stringify(["phrasewright", decision.file, decision.language, decision.key, decision.source, decision.offered]);
  return { body, row: body.rows[0], decision, words, name, isApproved: false, approval: body.querySelector("input") };
});
const FILTERS = {
  all: () => true,
  open: item => !item.isApproved,
  reasons: item => item.body.dataset.kind !== "plain",
  failed: item => item.body.dataset.kind === "failed",
  approved: item => item.isApproved,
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

function arrange() {
  const query = search.value.toLowerCase();
  items.sort((a, b) => ORDERS[order.value](a, b) || ORDERS.file(a, b));
  for (const item of items) {
    const isFound = item.words.includes(query) || item.decision.target.toLowerCase().includes(query);
    item.body.hidden = !isFound || !FILTERS[show.value](item);
  }
  visible = items.filter(item => !item.body.hidden);
  setCurrent(visible[0]);
  count();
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
}

function recall(item) {
  const known = JSON.parse(stored(storage => storage.getItem(item.name)));
  if (known) {
    item.isApproved = known.isApproved;
    Object.assign(item.decision, { target: known.target, decided_at: known.at });
    if (known.target !== item.decision.offered) boxOf(item).value = known.target;
  }
  display(item);
}

function decide(item, isApproved) {
  item.isApproved = isApproved && item.decision.target.trim() !== "";
  item.decision.decided_at = Date.now() / 1000;
  const known = { isApproved: item.isApproved, target: item.decision.target, at: item.decision.decided_at };
  stored(storage => storage.setItem(item.name, JSON.stringify(known)));
  display(item);
  isSaved = false;
  count();
}

function boxOf(item) {
  let box = item.row.querySelector("textarea");
  if (!box) {
    box = item.row.querySelector(".target").appendChild(document.createElement("textarea"));
    box.setAttribute("aria-label", "Your correction");
    box.autocomplete = "off";
    box.tabIndex = item.row.tabIndex;
    box.value = item.decision.target;
    box.addEventListener("input", () => {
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

function edit(item) {
  boxOf(item).focus();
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
  arrange();
  table.append(...items.map(item => item.body));
}

function onKey(item, event) {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const endsCorrection = event.key === "Enter" && !event.isComposing && event.target.matches("textarea") && !(event.shiftKey && hasLines(item));
  if (event.key === "Escape" || endsCorrection) item.row.focus();
  else if (event.target.matches("textarea") || event.ctrlKey || event.metaKey || event.altKey) return;
  else if (step) visible[visible.indexOf(item) + step]?.row.focus();
  else if (event.key === "a") decide(item, !item.isApproved);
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
  item.approval.addEventListener("change", () => decide(item, item.approval.checked));
}
search.addEventListener("input", arrange);
show.addEventListener("change", arrange);
order.addEventListener("change", sort);
document.querySelector("#save").addEventListener("click", save);
addEventListener("beforeunload", event => isSaved || event.preventDefault());
// Also after Back, once the browser has put its own values into the controls.
addEventListener("pageshow", () => {
  items.forEach(recall);
  sort();
});
arrange();
