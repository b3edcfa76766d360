// The data that page.py packed, and the counts under the filters.
const $ = (id) => document.getElementById(id);

function fromBase64(text) {
  const binary = atob(text), bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

const packed = new Response(fromBase64($("data").textContent));
const unpacked = packed.body.pipeThrough(new DecompressionStream("gzip"));
const data = await new Response(unpacked).json();
const { nodes, placements, texts, time } = data;

for (const node of nodes) {
  node.parent = nodes[node.parent];
  node.path = [...(node.parent?.path ?? []), node];
  node.children = [];
  node.parent?.children.push(node);
}
const [located, abroad, unlocated] = nodes;
const prefectures = nodes.filter((node) => node.kind === "prefecture");
const shares = data.shares && fromBase64(data.shares);
const geotagged = new Set(data.geotagged);
const quoted = texts.filter((text) => text !== null).length;

let folded;

/** Whether a row matches the search. One that is not quoted cannot be known to. */
function wordTest() {
  const matches = parseSearch($("word").value);
  if (!matches) return () => true;
  folded ??= texts.map((text) => fold(text ?? ""));
  return (row) => texts[row] !== null && matches(folded[row]);
}

/** The first and last minute of the chosen period. A date as its end includes that whole day. */
function period() {
  const [start, end] = [$("start"), $("end")].map((input) => input.valueAsNumber / 60000);
  const restOfDay = $("end").type === "date" ? 24 * 60 - 1 : 0;
  return [isNaN(start) ? -Infinity : start, isNaN(end) ? Infinity : end + restOfDay];
}

/**
 * Set each node's `count` of texts and the `value` to colour it by. A text counts once for a node,
 * however many of its mentions lie there. Returns the texts at `chosen`, also by time.
 */
function count(chosen) {
  const [role, least] = [$("role").value, $("probability").valueAsNumber / 100];
  const isShown = (own) => own === role || (role === "mentions" && own !== "answer");
  const [hasWords, [start, end]] = [wordTest(), period()];
  const anyTime = start === -Infinity && end === Infinity;
  const result = { matching: 0, rows: [], untimed: 0, bars: time?.edges.slice(1).fill(0) };
  result.expected = Boolean(shares) && role === "answer";
  for (const node of nodes) [node.count, node.sum, node.lastRow] = [0, 0, -1];

  let next = 0, nextShare = 0;
  for (let row = 0; row < texts.length; row++) {
    const matches = hasWords(row), minute = time?.minutes[row] ?? null;
    const inPeriod = anyTime || (minute !== null && start <= minute && minute <= end);
    const add = (leaf, placement) => {
      for (const node of leaf.path) {
        if (node.lastRow === row) continue;
        node.lastRow = row;
        node.count += inPeriod;
        if (node !== chosen) continue;
        if (inPeriod) result.rows.push([row, placement]);
        if (minute === null) result.untimed++;
        else result.bars[time.bars[row]]++;
      }
    };
    // A text with too little evidence for an answer has no placement, and still has its shares.
    let addsShares = matches && least === 0;
    for (; placements.row[next] === row; next++) {
      const leaf = nodes[placements.node[next]], own = placements.role[next];
      const kept = matches && isShown(own) && (placements.probability[next] ?? 1) >= least;
      if (kept) add(leaf, next);
      if (own === "answer") addsShares = kept;
    }
    if (result.expected && data.withEvidence[nextShare] === row) {
      const first = prefectures.length * nextShare++;
      if (addsShares && inPeriod) prefectures.forEach((node, at) => (node.sum += shares[first + at]));
    }
    if (matches && located.lastRow !== row && abroad.lastRow !== row) add(unlocated, null);
    result.matching += matches && inPeriod;
  }
  for (const node of nodes) {
    node.value = result.expected && node.kind === "prefecture" ? node.sum / 255 : node.count;
  }
  if (result.expected) located.value = prefectures.reduce((sum, node) => sum + node.value, 0);
  return result;
}
