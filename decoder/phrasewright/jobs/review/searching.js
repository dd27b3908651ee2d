// Search ignores case, accents and the kind of space. It reads the strings, and not the page's own words.
function folded(text) {
  const plain = text.normalize("NFKD").replace(/[\p{Mn}\p{Cf}]/gu, "").toLowerCase();
  return plain.replaceAll("ß", "ss").replaceAll("ı", "i").replaceAll("ς", "σ").replace(/[’‘]/g, "'").replace(/\s+/g, " ");
}

function isFound(item, query) {
  const texts = [...item.facts.keys, item.facts.note, item.decision.source, item.decision.offered, ...item.shown];
  item.words ??= folded(texts.join("\0"));
  if (item.words.includes(query) || folded(item.decision.target).includes(query)) return true;
  // Every row has a file, so only what looks like a path is looked for there.
  const isPath = /\w[./]\w|\w\/$/.test(query);
  return isPath && item.facts.files.some(file => folded(file).includes(query));
}
