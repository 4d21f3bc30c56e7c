// A click on the map of an archive, or on a front, names the cell and gives the command that replays it.

/** How far from a mark a click may land, in pixels. A finger needs this much. */
const reach = 20;

async function unpackCells(base64) {
  const packed = new Blob([Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))]);
  const steps = await new Response(packed.stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
  let cell = 0;
  return Array.from(new Int32Array(steps), (step) => {
    cell += step;
    return cell;
  });
}

/** A map's pixels count column by column, each from the bottom up. */
async function onMap({ columns, rows, cells, sources }, svg, x, y) {
  const { left, bottom, width, height } = svg.querySelector("image").getBoundingClientRect();
  const [column, row] = [Math.floor(((x - left) / width) * columns), Math.floor(((bottom - y) / height) * rows)];
  if (column < 0 || column >= columns || row < 0 || row >= rows) {
    return null;
  }
  const cell = (await unpackCells(cells))[column * rows + row];
  return { source: sources[sources.length > 1 ? row : 0], cell, x, y };
}

function onFront({ marks, sources }, svg, x, y) {
  const [toScreen, { height }] = [svg.getScreenCTM(), svg.viewBox.baseVal];
  let [nearest, least] = [null, reach];
  for (const [right, up, source, cell] of marks) {
    const at = new DOMPoint(right, height - up).matrixTransform(toScreen);
    const distance = Math.hypot(at.x - x, at.y - y);
    if (distance <= least) {
      [nearest, least] = [{ source: sources[source], cell, x: at.x, y: at.y }, distance];
    }
  }
  return nearest;
}

function part(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The box lies outside the sections, which a live page keeps renewing. */
function showPick(panel, noun, { source, cell, x, y }) {
  const { name, condition, replication, command, plays } = source;
  const what = cell < 0 ? "An empty cell" : `${noun} ${cell}`;
  const title = part("p", {}, part("b", {}, what), ` of ${name}, replication ${replication}`);
  const box = part("div", { className: "picked", role: "status" }, title);
  if (cell >= 0) {
    // Each word is a box, since a line would otherwise break after the hyphens of a flag.
    const words = command.replace("--cell CELL", `--cell ${cell}`).split(" ");
    box.append(part("pre", {}, ...words.flatMap((word) => [" ", part("span", {}, word)]).slice(1)));
  }
  if (cell >= 0 && plays) {
    const experiment = new URLSearchParams(location.search).get("experiment");
    const query = new URLSearchParams({ experiment, view: "replay", of: condition, replication, cell });
    box.append(part("a", { href: `?${query}${location.hash}` }, "Replay it here"));
  }
  const ring = part("div", { className: "ring" });
  const { left, top, width, height } = panel.getBoundingClientRect();
  Object.assign(ring.style, { left: `${(100 * (x - left)) / width}%`, top: `${(100 * (y - top)) / height}%` });
  box.classList.toggle("above", y > innerHeight / 2); // It must not cover what was picked.
  panel.append(ring);
  document.body.append(box);
}

function closePick() {
  for (const shown of document.querySelectorAll(".picked, .ring")) {
    shown.remove();
  }
}

document.addEventListener("click", async ({ target, clientX, clientY }) => {
  if (target.closest(".picked") && !target.closest("a")) {
    return;
  }
  const svg = target.closest("[data-picker] svg");
  const panel = svg?.closest("[data-picker]");
  const picker = panel && JSON.parse(panel.dataset.picker);
  const found = await (picker && (picker.marks ? onFront : onMap)(picker, svg, clientX, clientY));
  // A link that is being followed must stay until all have heard of the click.
  setTimeout(() => {
    closePick();
    if (found) {
      showPick(panel, picker.noun, found);
    }
  });
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && closePick());
addEventListener("popstate", closePick);
