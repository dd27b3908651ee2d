// Lights a phrase and its counterpart: under the pointer, or in turn with the left and right arrow keys.
let lit = [];
function light(element) {
  lit.forEach(each => each.classList.remove("lit"));
  const row = element?.closest?.("tr");
  const { link, reason } = element?.dataset ?? {};
  const selector = link ? `[data-link="${link}"]` : reason && `[data-reasons~="${reason}"]`;
  lit = row && selector ? [...row.querySelectorAll(selector)] : [];
  lit.forEach(each => each.classList.add("lit"));
}
function stepThroughPhrases(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || !event.target.matches("tr")) return;
  const phrases = [...event.target.querySelectorAll(".source [data-link]")];
  const next = phrases.indexOf(lit[0]) + step;
  light(phrases.at(next < 0 ? -1 : next % phrases.length));
  event.preventDefault();
}
document.addEventListener("mouseover", event => light(event.target));
// A tap also moves the focus, which puts the light out. Its click comes after that.
document.addEventListener("click", event => light(event.target));
document.addEventListener("keydown", stepThroughPhrases);
document.addEventListener("focusout", () => light(null));
