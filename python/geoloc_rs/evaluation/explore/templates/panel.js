// The filters, the list of texts and the bars over time. Text enters the page only as text nodes.
const TEXTS_AT_ONCE = 30, MOST_CHILDREN = 200;
let language = data.language ?? (navigator.language.startsWith("ja") ? "ja" : "en");
let chosen = nodes[data.opening.node], result;
const reposts = data.copies?.reduce((sum, copies) => sum + copies, 0);

const number = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;

function label(key, ...values) {
  const spelled = values.map((value) => (typeof value === "number" ? number(value) : value));
  return data.labels[key][+(language === "ja")].replace(/\{(\d)\}/g, (_, at) => spelled[at]);
}

function element(tag, content, properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...[content].flat());
  return made;
}

function nameOf(node) {
  if (node.kind === "coarse") return label("coarse", node.parent.name);
  if (node.kind === "country" && node.name) return new Intl.DisplayNames(language, { type: "region" }).of(node.name);
  if (node === unlocated && $("role").value !== "answer") return label("unmentioned");
  return node.name ?? label(node.kind);
}

const link = (node, content, properties) =>
  element("button", content, { ...properties, onclick: () => (choose(node), zoomTo(node)) });

function choose(node) {
  chosen = node;
  refresh();
}

function refresh() {
  result = count(chosen);
  $("least").value = `${$("probability").value}%`;
  $("matching").textContent = label("matching", result.matching, texts.length);
  drawMap(chosen, result.expected);
  drawPlace();
  if (time) drawBars();
  writeLink();
}

function drawPlace() {
  // The rows about one area are nearly all located, so a share of them alone would flatter.
  const read = texts.length + data.leftOut, whole = data.leftOut ? read : result.matching;
  $("shares").replaceChildren(...[located, abroad, unlocated].map((root) => {
    const share = `${((100 * root.count) / (whole || 1)).toFixed(1)}%`;
    const content = [element("span", nameOf(root)), element("b", number(root.count)), element("span", share)];
    return link(root, content, { id: root.kind, className: chosen.path[0] === root ? "chosen" : "" });
  }));
  const notes = [
    data.showsAddresses && label("addresses"),
    data.leftOut && label("left_out", data.leftOut, read),
    quoted < texts.length && label("sampled", quoted, texts.length),
    reposts && label("reposts", reposts),
    result.expected && label("expected"),
  ];
  $("notes").textContent = notes.filter(Boolean).join(" ");
  $("path").replaceChildren(...chosen.path.slice(0, -1).map((node) => link(node, nameOf(node))));
  $("place").textContent = nameOf(chosen);
  const wording = chosen.value !== chosen.count ? "texts_expected" : chosen.count === 1 ? "texts_one" : "texts";
  $("count").textContent = label(wording, chosen.count, chosen.value);
  $("radius").textContent = radiusOfChosen() ? label("radius", `${radiusOfChosen()}`) : "";

  const children = chosen.children.filter((node) => node.value >= 0.5).sort(byValue);
  $("children").replaceChildren(...children.slice(0, MOST_CHILDREN).map((node) => {
    const style = `--width: ${(100 * node.value) / children[0].value}%`;
    const content = [element("span", nameOf(node)), element("b", number(node.value))];
    return link(node, content, { className: node.kind, style });
  }));

  const rows = result.rows.filter(([row]) => texts[row] !== null);
  const unquoted = result.rows.length - rows.length;
  if (time) rows.sort(([one], [other]) => (time.minutes[other] ?? -1e10) - (time.minutes[one] ?? -1e10));
  $("rest").textContent = unquoted ? label("unquoted", unquoted) : rows.length ? "" : label("empty");
  $("texts").replaceChildren();
  $("save").hidden = !result.rows.length;
  $("more").onclick = () => {
    $("texts").append(...rows.splice(0, TEXTS_AT_ONCE).map(quote));
    $("more").hidden = !rows.length;
  };
  $("more").onclick();
  $("children").scrollTop = $("reading").scrollTop = 0;
}

/** A text with its mentions marked, over its place, probability, time and row. */
function quote([row, placement]) {
  const characters = [...texts[row]], pieces = [];
  let done = 0;
  for (const [start, end, name, role] of data.marks[row] ?? []) {
    const mention = characters.slice(Math.max(start, done), end).join("");
    const className = ["answer", "mentions", role].includes($("role").value) ? "" : "other-role";
    const mark = element("mark", mention, { className, title: `${name} · ${label(role)}` });
    pieces.push(characters.slice(done, start).join(""), mark);
    done = Math.max(done, end);
  }
  pieces.push(characters.slice(done).join(""));

  const facts = [];
  if (placement !== null) {
    const leaf = nodes[placements.node[placement]];
    const named = leaf.path.slice(1).filter((node) => node.kind !== "coarse");
    facts.push(link(named.at(-1), [...new Set(named.map(nameOf))].join(" ")), " · ");
    const probability = placements.probability[placement];
    if (geotagged.has(row) && placements.role[placement] === "answer") facts.push(`${label("geotag")} · `);
    else if (probability !== null) facts.push(`${Math.floor(100 * probability + 1e-6)}% · `);
    if (leaf.point) facts.push(`±${placements.radius[placement]} km · `);
  }
  if (timeOf(row)) facts.push(`${timeOf(row)} · `);
  facts.push(label("row", rowNumber(row)));
  if (data.copies?.[row]) facts.push(` · ${label("copies", data.copies[row])}`);
  return element("li", [element("p", pieces, { className: "text" }), element("p", facts, { className: "muted" })]);
}

const rowNumber = (row) => data.rowNumbers?.[row] ?? row + 1;

function timeOf(row) {
  const minute = time?.minutes[row] ?? null;
  return minute === null ? null : stamp(minute, 16).replace("T00:00", "").replace("T", " ");
}

/** The first `length` characters of a minute's ISO form, 2024-05-03T14:00. */
const stamp = (minute, length) => new Date(minute * 60000).toISOString().slice(0, length);
const STAMP_LENGTH = { minute: 16, hour: 16, day: 10, week: 10, month: 7, year: 4 }[time?.unit];

function drawBars() {
  const [[start, end], peak] = [period(), Math.max(...result.bars)];
  const barName = (bar) => stamp(time.edges[bar], STAMP_LENGTH).replace("T", " ");
  result.bars.forEach((texts, bar) => Object.assign($("bars").children[bar], {
    title: `${barName(bar)}: ${number(texts)}`,
    style: `--height: ${texts && Math.max(3, (100 * texts) / peak)}%`,
    className: time.edges[bar + 1] <= start || time.edges[bar] > end ? "outside" : "",
  }));
  const ticks = new Set([0, 0.5, 1].map((share) => barName(Math.round(share * (result.bars.length - 1)))));
  $("ticks").replaceChildren(...[...ticks].map((tick) => element("span", tick)));
  $("bar-title").textContent = `${label(time.unit)}: ${nameOf(chosen)}`;
  const notes = [label("peak", peak), result.untimed && label("untimed", result.untimed)];
  $("bar-note").textContent = notes.filter(Boolean).join(" · ");
}

/** Let a drag across the bars fill in the period. */
function setUpTime() {
  const length = Math.max(STAMP_LENGTH, 10), bars = time.edges.length - 1;
  $("start").type = $("end").type = length > 10 ? "datetime-local" : "date";
  $("bars").append(...Array.from({ length: bars }, () => element("div", [])));
  const barAt = (event) => {
    const { left, width } = $("bars").getBoundingClientRect();
    return Math.min(Math.max(Math.floor((bars * (event.clientX - left)) / width), 0), bars - 1);
  };
  $("bars").onpointerdown = (down) => {
    $("bars").setPointerCapture(down.pointerId);
    $("bars").onpointermove = (move) => {
      $("start").value = stamp(time.edges[Math.min(barAt(down), barAt(move))], length);
      $("end").value = stamp(time.edges[Math.max(barAt(down), barAt(move)) + 1] - 1, length);
      refresh();
    };
    $("bars").onpointermove(down);
  };
  $("bars").onlostpointercapture = () => ($("bars").onpointermove = null);
}

function translate() {
  document.documentElement.lang = language;
  for (const each of document.querySelectorAll("[data-label]")) each.textContent = label(each.dataset.label);
  map.attributionControl.setPrefix(`Leaflet | ${label("credit")}`);
  $("word").placeholder = label("example");
}

$("language").onclick = () => ((language = language === "ja" ? "en" : "ja"), translate(), refresh());
// Half-typed Japanese would match nothing, so the word counts once it is converted.
$("filters").oninput = (event) => event.isComposing || refresh();
$("word").addEventListener("compositionend", refresh);
$("filters").onreset = () => setTimeout(refresh);
$("filters").onsubmit = (event) => event.preventDefault();
$("tiles").checked = false;
$("tiles").onchange = () => ($("tiles").checked ? tiles.addTo(map) : tiles.remove(), drawMap(chosen, result.expected));
map.on("moveend", () => drawMap(chosen, result.expected));
$("save").onclick = saveCsv;
window.onhashchange = readLink;
$("credits").textContent = data.credits.join("; ");
if (time) setUpTime();
translate();
readLink();
