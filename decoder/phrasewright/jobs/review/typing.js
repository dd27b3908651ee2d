// What is wrong with a correction, as it is typed. `sync` checks it again, in the file's own syntax.
const VARIABLE = /\{\{\s*[\w.]+\s*\}\}|[%$]?\{[\w.]+\}|%(?:\d+\$|\(\w+\))?l*[sdf@]/g;

// Spaces within braces do not count, and printf's variables may be numbered to reorder them.
const meaning = text => text.replace(/(?<=\{)\s+|\s+(?=\})/g, "").replace(/%\d+\$/g, "%");

function problemsOf(item) {
  const { source, target, plural_form } = item.decision;
  const problems = [];
  const lacking = item.facts.variables.filter(name => !meaning(target).includes(meaning(name)));
  if (lacking.length) problems.push(`It lacks ${lacking.join(", ")}.`);

  // In a plural, a branch's one word looks like a variable, and a form may add its count.
  const hasBranches = /,\s*(plural|select)/.test(source);
  const isCount = name => plural_form !== null && /count|%l*d/.test(name);
  const known = meaning(source + item.decision.offered);
  const added = (target.match(VARIABLE) ?? []).filter(name => !known.includes(meaning(name)) && !isCount(name));
  if (added.length && !hasBranches) problems.push(`The source has no ${added.join(", ")}.`);

  const unclosed = text => text.split("{").length - text.split("}").length;
  if (unclosed(target) !== unclosed(source)) problems.push("It has a stray brace.");
  const length = [...target].length;
  if (item.facts.limit && length > item.facts.limit) problems.push(`It has ${length} characters, and the limit is ${item.facts.limit}.`);
  return problems;
}
