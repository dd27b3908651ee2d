const [form, line, results] = ["form", "#status", "section"].map(selector => document.querySelector(selector));
let running = new AbortController();

function say(text, isProblem) {
  line.textContent = text;
  line.className = isProblem ? "doubt" : "";
}

form.addEventListener("submit", async event => {
  event.preventDefault();
  running.abort();
  running = new AbortController();
  results.hidden = true;
  say("Translating…");
  try {
    const body = JSON.stringify(Object.fromEntries(new FormData(form)));
    const headers = { "Content-Type": "application/json" };
    const answer = await (await fetch(".", { method: "POST", headers, body, signal: running.signal })).json();
    if (answer.error) return say(answer.error, true);
    results.querySelector("tbody").innerHTML = answer.rows; // the server has escaped all text in them
    results.hidden = false;
    say(answer.note);
  } catch (error) {
    if (error.name !== "AbortError") say("The server did not answer.", true);
  }
});
form.addEventListener("keydown", event => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
