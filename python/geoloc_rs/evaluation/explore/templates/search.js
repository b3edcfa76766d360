// The search box: words, with OR, NOT and brackets.
const fold = (text) => text.normalize("NFKC").toLowerCase();

/** A test of a folded text, or null if no word is typed. An operator with no word is passed over. */
function parseSearch(typed) {
  // A minus sign before a word is NOT too, but -5度 is a word.
  const spelledOut = typed.normalize("NFKC").replace(/(^|[\s(])-(?=[^\s\d])/g, "$1 NOT ");
  const tokens = spelledOut.match(/[()]|[^\s()]+/g) ?? [];

  /** Reads groups that must all hold. One term of a group is enough: a OR b. */
  function readGroups(inBrackets) {
    const groups = [];
    let joins = false, wanted = true;
    while (tokens.length) {
      const token = tokens.shift();
      if (token === ")" && inBrackets) break;
      if (token === "OR") joins = groups.length > 0;
      if (token === "NOT") wanted = false;
      if (["OR", "NOT", "AND", ")"].includes(token)) continue;
      const word = fold(token);
      const test = token === "(" ? readGroups(true) : (text) => text.includes(word);
      if (!test) continue;
      if (!joins) groups.push([]);
      groups.at(-1).push({ test, wanted });
      [joins, wanted] = [false, true];
    }
    if (!groups.length) return null;
    return (text) => groups.every((terms) => terms.some(({ test, wanted }) => test(text) === wanted));
  }
  return readGroups(false);
}
