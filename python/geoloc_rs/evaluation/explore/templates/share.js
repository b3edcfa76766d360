// Passing on what the reader has found: the filters as a link, and the rows as CSV.
const FILTERS = ["word", "role", "probability", "start", "end"];
const defaultOf = (input) => input.defaultValue ?? input.options[0].value;
let linkTimer;

/** Put the filters after the URL's #, which no server is told. */
function writeLink() {
  const changed = FILTERS.filter((id) => $(id).value !== defaultOf($(id)));
  const state = new URLSearchParams(changed.map((id) => [id, $(id).value]));
  if (chosen !== nodes[data.opening.node]) state.set("place", nodes.indexOf(chosen));
  // Browsers limit how often the URL may change, and a drag would pass that.
  clearTimeout(linkTimer);
  linkTimer = setTimeout(() => history.replaceState(null, "", state.size ? `#${state}` : location.href.split("#")[0]), 200);
}

function readLink() {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const id of FILTERS) $(id).value = state.get(id) ?? defaultOf($(id));
  $("role").value ||= defaultOf($("role"));
  const linked = nodes[parseInt(state.get("place"))];
  chosen = linked ?? nodes[data.opening.node];
  refresh();
  if (linked) zoomTo(linked);
}

const FORMULA = new RegExp(data.formula);

/** A cell of CSV. An apostrophe keeps a spreadsheet from running a text as a formula. */
function cell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${FORMULA.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

function csvRecord([row, placement]) {
  const leaf = nodes[placements.node[placement]] ?? unlocated;
  const area = (kind) => leaf.path.find((node) => node.kind === kind)?.name;
  return {
    row: rowNumber(row), time: timeOf(row), text: texts[row], copies: data.copies?.[row],
    prefecture: area("prefecture"), municipality: area("municipality"), place: leaf.name,
    lat: leaf.point?.[0], lon: leaf.point?.[1], radius_km: leaf.point && placements.radius[placement],
    probability: placements.probability[placement], geotagged: geotagged.has(row),
  };
}

function saveCsv() {
  const records = result.rows.map(csvRecord);
  const lines = [Object.keys(records[0]), ...records.map(Object.values)].map((cells) => `${cells.map(cell)}\r\n`);
  // Without the byte-order mark, Japanese Excel reads the file as CP932.
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  element("a", [], { href, download: "texts.csv" }).click();
  URL.revokeObjectURL(href);
}
