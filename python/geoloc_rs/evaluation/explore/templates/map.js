// The map: areas are coloured by their counts, and finer places are discs that grow with theirs.
const COLOURS = ["#f6fbdc", "#d5eecc", "#b4e0bd", "#83cac0", "#52b3c2", "#3a93b9", "#2273b0"];
const WARM = "#e8590c";
const ZOOM = { prefecture: 6, municipalities: 8.5, discs: 8, streets: 10, station: 11, town: 13 };
const WITH_DISC = ["point", "neighborhood", "ward", "region"];
const REGION_METRES = 10000; // One of the user's own regions must not look like a pin.
const MOST_DISCS = 1500, MOST_LABELS = 40;

const map = L.map("map", { preferCanvas: true, minZoom: 4, maxZoom: 16, zoomSnap: 0.25 });
const fit = (box) => map.fitBounds(box, { padding: [24, 24], maxZoom: 13 });
fit(data.opening.box);
L.control.scale({ imperial: false, position: "bottomright" }).addTo(map);
const tiles = L.tileLayer(`${data.tiles}{z}/{x}/{y}.png`, {
  attribution: '<a href="https://maps.gsi.go.jp/development/ichiran.html">地理院タイル</a>',
});
// 地理院 asks for this credit too, wherever its tiles of zoom 8 or less are shown.
const SHORELINE = 'Shoreline data is derived from: United States. National Imagery and Mapping Agency. '
  + '"Vector Map Level 0 (VMAP0)." Bethesda, MD: Denver, CO: The Agency; USGS Information Services, 1997.';
const [discs, labels, highlight] = [L.layerGroup(), L.layerGroup(), L.polygon([], { interactive: false })];
const areas = nodes.filter((node) => node.rings);
const places = nodes.filter((node) => WITH_DISC.includes(node.kind));

// Leaflet takes a string for HTML, so names reach it only inside elements.
function clickable(layer, node) {
  const tooltip = () => element("span", `${nameOf(node)}: ${number(node.value)}`);
  return layer.on("click", () => choose(node)).bindTooltip(tooltip, { sticky: true });
}
for (const layer of [highlight.setStyle({ color: "#1f2933", weight: 1.8, fill: false }), discs, labels]) layer.addTo(map);

const byValue = (one, other) => other.value - one.value;

function drawMap(chosen, expected) {
  const [zoom, view] = [map.getZoom(), map.getBounds()];
  map.attributionControl.removeAttribution(SHORELINE);
  if (map.hasLayer(tiles) && Math.round(zoom) <= 8) map.attributionControl.addAttribution(SHORELINE);
  // A chosen prefecture shows its municipalities from further out, since some are large.
  const isInside = chosen.path.some((node) => node.rings);
  const kind = zoom >= (isInside ? ZOOM.prefecture : ZOOM.municipalities) ? "municipality" : "prefecture";
  const coloured = areas.filter((node) => node.kind === kind && node.value >= 0.5).sort(byValue);
  const top = coloured[0]?.value ?? 0;
  const isDrawn = (node) => (kind === "municipality" && zoom >= ZOOM.discs) || node.parent === located;
  const inView = places.filter((node) => node.count && isDrawn(node) && view.contains(node.point)).sort(byValue);
  // The colours give way to the discs and the tiles.
  const opacity = zoom >= ZOOM.streets || map.hasLayer(tiles) ? 0.25 : inView.length > 100 ? 0.5 : 0.85;
  $("scale").style.opacity = opacity;
  for (const node of areas) {
    const isPrefecture = node.kind === "prefecture", hasColour = node.kind === kind && node.value >= 0.5;
    if (!isPrefecture && !(node.kind === kind && view.intersects(node.parent.layer.getBounds()))) {
      node.layer?.remove();
      continue;
    }
    node.layer ??= clickable(L.polygon(node.rings), node);
    // A square-root scale keeps the capital from washing out everywhere else.
    const step = Math.round((COLOURS.length - 1) * Math.sqrt(node.value / top));
    const land = isPrefecture && !map.hasLayer(tiles) ? 1 : 0;
    node.layer.setStyle({
      color: hasColour && opacity > 0.5 && step > 3 ? "#fff" : "#7b8794", weight: isPrefecture && kind !== "prefecture" ? 1.5 : 0.5,
      fillColor: hasColour ? COLOURS[step] : "#fafbfc",
      fillOpacity: hasColour ? opacity : land,
    }).addTo(map);
  }
  highlight.setLatLngs(chosen.path.findLast((node) => node.rings)?.rings ?? []).bringToFront();

  discs.clearLayers();
  // Circles for every place would cover the map, so only the chosen one shows its radius.
  if (radiusOfChosen()) {
    const look = { color: "#1f2933", weight: 1, dashArray: "5 4", fill: false, interactive: false };
    discs.addLayer(L.circle(chosen.point, { radius: 1000 * radiusOfChosen(), ...look }));
  }
  for (const node of inView.slice(0, MOST_DISCS)) discs.addLayer(disc(node, node === chosen));
  const taken = drawLabels([...coloured.filter((node) => view.contains(node.point)), ...(zoom >= ZOOM.streets ? inView : [])]);
  if (zoom >= ZOOM.station && !map.hasLayer(tiles)) drawAround(taken, new Set(inView.map((node) => node.name)));

  $("scale-title").textContent = label(kind === "prefecture" && expected ? "by_expected" : `by_${kind}`);
  $("scale").style.background = `linear-gradient(90deg, ${COLOURS})`;
  $("scale-middle").textContent = top >= 8 ? number(top / 4) : "";
  $("scale-top").textContent = number(top);
  // Texts known only to a prefecture colour no municipality, so the legend owns up to them.
  const seen = prefectures.filter((node) => kind === "municipality" && view.intersects(node.box));
  const coarse = seen.flatMap((node) => node.children).filter((node) => node.kind === "coarse" && node.count);
  $("coarse").replaceChildren(...coarse.sort(byValue).slice(0, 2).map((node) =>
    link(node, [element("i", []), `${nameOf(node)}: ${number(node.count)}`])));
  $("discs").hidden = !inView.length;
  $("crowded").textContent = inView.length > MOST_DISCS ? label("crowded", inView.length - MOST_DISCS) : "";
}

function radiusOf(node) {
  const metresInPixel = (156543 * Math.cos((node.point[0] * Math.PI) / 180)) / 2 ** map.getZoom();
  const byCount = Math.min((node.kind === "point" ? 2.5 : 5) + Math.sqrt(node.count), 20);
  return node.kind === "region" ? Math.max(byCount, REGION_METRES / metresInPixel) : byCount;
}

/** The median `radius_km` of the chosen place's texts, if it has a disc. */
function radiusOfChosen() {
  if (!WITH_DISC.includes(chosen.kind)) return undefined;
  const radii = Float64Array.from(result.rows, ([, placement]) => placements.radius[placement]).sort();
  return radii[radii.length >> 1];
}

function disc(node, isChosen) {
  const look = node.kind === "point"
    ? { color: "#fff", fillOpacity: 0.9 }
    : { color: WARM, dashArray: "3 3", fillOpacity: Math.min(0.08 + 0.11 * Math.sqrt(node.count), 0.65) };
  const ring = isChosen ? { color: "#1f2933", weight: 2.5 } : { weight: 1 };
  return clickable(L.circleMarker(node.point, { radius: radiusOf(node), fillColor: WARM, ...look, ...ring }), node);
}

/** Write a label, unless it would cover a box in `taken`. `half` is half its width and height. */
function addLabel(taken, point, text, half, { below = 0, className = "" }) {
  const middle = map.latLngToContainerPoint(point).add([0, below]);
  const box = L.bounds(middle.subtract(half), middle.add(half));
  if (taken.some((other) => other.overlaps(box))) return;
  taken.push(box);
  const html = element("span", text, { className, style: `top: ${below}px` });
  const icon = L.divIcon({ html, className: "label", iconSize: [0, 0] });
  labels.addLayer(L.marker(point, { icon, interactive: false, keyboard: false }));
}

/** Name the first places that have room for their names. Returns the boxes that they take. */
function drawLabels(candidates) {
  labels.clearLayers();
  const taken = [];
  for (const node of candidates) {
    const text = `${node.name}${node.rings ? "\n" : " "}${number(node.value)}`;
    const half = node.rings ? [5.5 * node.name.length + 2, 14] : [5.5 * text.length, 9];
    addLabel(taken, node.point, text, half, { below: node.rings ? 0 : radiusOf(node) + 8 });
    if (taken.length === MOST_LABELS) break;
  }
  return taken;
}

/** Name the stations and then the towns in view, in the room that the texts' places leave. */
function drawAround(taken, named) {
  const view = map.getBounds();
  const around = data.around.filter(([name, lat, lon]) => view.contains([lat, lon]) && !named.has(name));
  for (const className of ["station", "town"].filter((kind) => map.getZoom() >= ZOOM[kind])) {
    for (const [name, lat, lon] of around) {
      if (name.endsWith("駅") !== (className === "station")) continue;
      addLabel(taken, [lat, lon], name, [5 * name.length + 14, 18], { className });
    }
  }
}

/** Move the map to a node, or to the nearest one above it that can be seen. */
function zoomTo(node) {
  const { box, point, kind } = node.path.findLast((each) => each.point) ?? {};
  const withTexts = prefectures.filter((each) => each.value >= 0.5);
  if (node === located) fit((withTexts.length ? withTexts : prefectures).flatMap((each) => each.box));
  else if (box) fit(box);
  else if (point) map.setView(point, kind === "region" ? ZOOM.discs : 13);
}
