const [form, line, results, cancel, progress, file, download] = ["form", "#status", "section", "#cancel", "progress", "#file", "#download"].map(
  selector => document.querySelector(selector),
);
let running = new AbortController();

function say(text, isProblem) {
  line.textContent = text;
  line.className = isProblem ? "problem" : "";
}

async function send(path, options, show) {
  running.abort();
  const own = (running = new AbortController());
  results.hidden = download.hidden = true;
  cancel.hidden = progress.hidden = false;
  say("Translating…");
  try {
    const response = await fetch(path, { method: "POST", signal: own.signal, ...options });
    if (response.ok) await show(response);
    else say((await response.json()).error, true);
  } catch (error) {
    if (error.name !== "AbortError") say("The server did not answer.", true);
  }
  if (running !== own) return;
  if (document.activeElement === cancel) form.elements.text.focus();
  cancel.hidden = progress.hidden = true;
  // On a phone the answer lies below the form.
  for (const part of [results, download, line]) if (!part.hidden) part.scrollIntoView({ block: "nearest" });
}

form.addEventListener("submit", event => {
  event.preventDefault();
  if (file.files.length) return sendFile();
  const body = JSON.stringify(Object.fromEntries(new FormData(form)));
  send(".", { headers: { "Content-Type": "application/json" }, body }, async response => {
    const answer = await response.json();
    results.querySelector("tbody").innerHTML = answer.rows; // the server has escaped all text in them
    results.hidden = false;
    say(answer.note || "Translated.");
  });
});
form.addEventListener("keydown", event => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
file.addEventListener("change", () => file.files.length && sendFile());
// Whoever types again means the text, and no longer the file.
form.elements.text.addEventListener("input", () => (file.value = ""));

function sendFile() {
  const body = new FormData(form);
  body.append("file", file.files[0]);
  send("file", { body }, async response => {
    URL.revokeObjectURL(download.href);
    download.href = URL.createObjectURL(await response.blob());
    download.download = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
    download.textContent = `Save ${download.download}`;
    download.hidden = false;
    say(decodeURIComponent(response.headers.get("Phrasewright-Summary")));
  });
}

cancel.addEventListener("click", () => {
  running.abort();
  say("Cancelled.");
});
results.addEventListener("click", event => {
  const { copy } = event.target.dataset;
  if (copy === undefined) return;
  // The clipboard is there only for a secure origin.
  Promise.resolve()
    .then(() => navigator.clipboard.writeText(copy))
    .then(() => say("Copied."), () => say("The browser does not allow copying here. Select the text instead.", true));
});
