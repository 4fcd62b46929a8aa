// Drawing the timeline. The canvas covers only the rows that are scrolled into view.

const plotWidth = () => frame.width - frame.gutter;
const xOf = time => frame.gutter + (time - view.from) / (view.to - view.from) * plotWidth();
const timeOf = x => view.from + (x - frame.gutter) / plotWidth() * (view.to - view.from);

function readTheme() {
  const style = getComputedStyle(document.body);
  const get = name => style.getPropertyValue(`--${name}`).trim();
  const theme = { font: `11px ${style.fontFamily}`, kinds: [], onKinds: [], rgb: [] };
  for (const name of ["card", "track", "line", "ink", "faint", "failure", "neutral"])
    theme[name] = get(name);
  for (let colour = 0; colour <= COLOURS; colour++) {
    const [red, green, blue] = get(`c${colour}`).match(/\w\w/g).map(hex => parseInt(hex, 16));
    theme.kinds.push(get(`c${colour}`));
    theme.rgb.push([red, green, blue]);
    theme.onKinds.push(0.3 * red + 0.59 * green + 0.11 * blue > 105 ? "#000" : "#fff");
  }
  const tile = Object.assign(document.createElement("canvas"), { width: 6, height: 6 });
  const pen = tile.getContext("2d");
  pen.fillStyle = theme.failure;
  pen.fillRect(0, 0, 6, 6);
  pen.fillStyle = "#1a1f27";
  for (let i = 0; i < 6; i++) pen.fillRect(i, 5 - i, 1.5, 1);
  theme.hatch = pen.createPattern(tile, "repeat");
  return theme;
}

function prepare(target, height) {
  const ratio = devicePixelRatio;
  target.width = Math.round(frame.width * ratio);
  target.height = Math.round(height * ratio);
  target.style.width = `${frame.width}px`;
  target.style.height = `${height}px`;
  const pen = target.getContext("2d");
  pen.scale(ratio, ratio);
  pen.font = frame.theme.font;
  pen.textBaseline = "middle";
  return pen;
}

// Nothing, if fewer than `least` characters would be left.
function shorten(pen, text, width, least) {
  if (pen.measureText(text).width <= width) return text;
  let length = Math.min(text.length, Math.floor(width / 4));
  while (length && pen.measureText(`${text.slice(0, length)}…`).width > width) length--;
  return length >= least ? `${text.slice(0, length)}…` : "";
}

function drawAxis() {
  const pen = prepare(byId("axis"), AXIS_HEIGHT);
  const least = (view.to - view.from) / clamp(plotWidth() / 100, 2, 8);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = (least > 1 && STEPS.find(each => each >= least)) ||
    power * [2, 5, 10].find(each => each * power >= least);
  for (let i = Math.ceil(view.from / step); i * step < view.to; i++) {
    const x = Math.round(xOf(i * step)), text = showTime(i * step, step);
    pen.fillStyle = frame.theme.line;
    pen.fillRect(x, 4, 1, AXIS_HEIGHT);
    pen.fillStyle = frame.theme.faint;
    if (x + 5 + pen.measureText(text).width <= frame.width) pen.fillText(text, x + 5, 12);
  }
}

function drawBar(pen, item, left, right, top, height) {
  const { theme } = frame, failed = item.flags & FAILED;
  const x = Math.round(left), width = Math.round(right) - x - (right - left > 4 ? 1 : 0);
  pen.globalAlpha = item.dimmed ? DIMMED : 1;
  pen.fillStyle = failed ? theme.hatch : theme.kinds[item.colour];
  pen.fillRect(x, top, width, height);
  pen.globalAlpha = 1;
  if (item.flags & UNFINISHED) {
    pen.fillStyle = theme.card;
    for (let i = 1; i <= 3 && 4 * i < width; i++) pen.fillRect(x + width - 4 * i, top, 2, height);
  }
  if (height >= 13 && width > 30 && !failed && !item.dimmed) {
    pen.fillStyle = theme.onKinds[item.colour];
    const room = width - (item.flags & UNFINISHED ? 20 : 8);
    const label = item.cores > 1 ? `${item.name} · ${item.cores} cores` : item.name;
    pen.fillText(shorten(pen, label, room, 10), x + 4, top + height / 2 + 0.5);
  }
}

// What is too small for a bar goes into columns one pixel wide, each a stack of the kinds' shares
// of its time. A column has a layer for each colour, and then another for each when it is dimmed.
const LAYERS = 2 * (COLOURS + 1);

function addToColumns(columns, item, left, right) {
  const add = (colour, share) => {
    const dimmed = item.dimmed || (view.colour !== null && view.colour !== "failed" &&
      +view.colour !== colour);
    for (let x = Math.floor(left); x < right || x <= left; x++)
      columns[x * LAYERS + colour + (dimmed ? COLOURS + 1 : 0)] +=
        share * Math.max(1e-6, Math.min(right, x + 1) - Math.max(left, x));
  };
  if (!(item.flags & MERGED)) return add(item.colour, 1);
  const busy = item.rest[2] / Math.max(item.end - item.begin, item.rest[2], 1e-9);
  for (let i = 4; i < item.rest.length; i++)
    if (item.rest[i]) add(i - 4, busy * item.rest[i] / 100);
}

function paintColumns(image, columns, top, height) {
  const rows = new Float32Array(4 * height), pixels = image.data;
  for (let x = 0; x < image.width; x++) {
    let lit = 0, level = 0;
    for (let layer = 0; layer <= COLOURS; layer++) lit += columns[x * LAYERS + layer];
    // However little there is, it gets a pixel; and half the row if it was singled out.
    const boost = lit ? Math.max(1, (view.singled ? 0.5 : 1 / height) / lit) : 1;
    for (let layer = 0; layer < LAYERS; layer++) {
      const share = columns[x * LAYERS + layer], dimmed = layer > COLOURS;
      if (!share) continue;
      const end = Math.min(height, level + height * share * (dimmed ? 1 : boost));
      const rgb = frame.theme.rgb[layer % (COLOURS + 1)];
      for (let row = Math.floor(level); row < end; row++) {
        const cover = (Math.min(end, row + 1) - Math.max(level, row)) * (dimmed ? DIMMED : 1);
        for (let part = 0; part < 3; part++) rows[4 * row + part] += cover * rgb[part];
        rows[4 * row + 3] += cover;
      }
      level = end;
    }
    for (let row = 0; row < level; row++) {
      // Rows above or below the image fall outside its array, which drops them.
      const at = 4 * ((top + height - 1 - row) * image.width + x), cover = rows[4 * row + 3];
      for (let part = 0; part < 3; part++) pixels[at + part] = rows[4 * row + part] / cover;
      pixels[at + 3] = 255 * cover;
    }
    if (level) rows.fill(0);
  }
}

// Returns the places of the failures.
function drawLanes(pen, visible, height) {
  const image = new ImageData(frame.width, frame.height), failures = [];
  const columns = new Float32Array((frame.width + 1) * LAYERS);
  for (const { items, top: laneTop } of visible) {
    const top = laneTop - Math.round(scroller.scrollTop);
    pen.fillStyle = frame.theme.track;
    pen.fillRect(frame.gutter, top, plotWidth(), height);
    for (let i = search(items, item => item.end >= view.from); items[i]?.begin <= view.to; i++) {
      const item = items[i];
      const left = Math.max(frame.gutter, xOf(item.begin));
      const right = Math.min(frame.width, xOf(item.end));
      if (item.flags & FAILED && !item.dimmed)
        failures.push([(left + right) / 2, top + height / 2]);
      if (item.flags & MERGED || right - left < 3) addToColumns(columns, item, left, right);
      else drawBar(pen, item, left, right, top, height);
    }
    paintColumns(image, columns, top, height);
    columns.fill(0);
  }
  const sheet = new OffscreenCanvas(frame.width, frame.height);
  sheet.getContext("2d").putImageData(image, 0, 0);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(sheet, 0, 0);
  return failures;
}

// Calls `take` with each item of a lane that is in view, and the columns of pixels that it covers.
function eachInView({ items }, take) {
  const column = time => clamp(Math.round(xOf(time)), frame.gutter, frame.width);
  for (let i = search(items, item => item.end >= view.from); items[i]?.begin <= view.to; i++)
    take(items[i], column(items[i].begin), column(items[i].end));
}

// A wide task has a bar in one lane. In each column, its other cores go to its host's empty lanes.
function shadeHost(pen, own, height) {
  const wanted = new Int32Array(frame.width + 1), taken = new Uint8Array(frame.width);
  for (const lane of own)
    eachInView(lane, (item, left, right) => {
      for (let x = left; item.cores > 1 && x < right; x++) wanted[x] += item.cores - 1;
    });
  for (const lane of own) {
    const top = lane.top - Math.round(scroller.scrollTop);
    if (top >= frame.height) return;
    taken.fill(0);
    eachInView(lane, (item, left, right) => taken.fill(1, left, right));
    for (let x = 0, from = 0; x <= frame.width; x++) {
      if (wanted[x] > 0 && !taken[x]) {
        wanted[x]--;
        continue;
      }
      if (x > from) pen.fillRect(from, top, x - from, height);
      from = x + 1;
    }
  }
}

function shadeFilledSlots(pen, visible, height) {
  pen.fillStyle = frame.theme.neutral;
  pen.globalAlpha = view.singled ? DIMMED : 0.6;
  for (const host of new Set(visible.map(lane => lane.host)))
    shadeHost(pen, lanes.filter(lane => lane.host === host), height);
  pen.globalAlpha = 1;
}

function drawCrosses(pen, places, radius) {
  const taken = new Set();
  pen.beginPath();
  for (const [middle, y] of places) {
    const x = clamp(middle, frame.gutter + radius, frame.width - radius - 1);
    const cell = `${Math.round(x / 10)} ${Math.round(y / 10)}`;
    if (taken.has(cell)) continue;
    taken.add(cell);
    for (const side of [-radius, radius]) {
      pen.moveTo(x - side, y - radius);
      pen.lineTo(x + side, y + radius);
    }
  }
  pen.lineCap = "round";
  for (const [style, width] of [["#fff", 5], ["#1a1f27", 2]]) {
    pen.strokeStyle = style;
    pen.lineWidth = width;
    pen.stroke();
  }
}

function drawLabels(pen, visible) {
  const { gutter, namesSlots, theme } = frame, roomy = lanes[0].pitch >= 12;
  let free = -Infinity; // names that would collide are left out
  visible.forEach((lane, index) => {
    const y = lane.top - scroller.scrollTop + Math.max(6, lane.pitch / 2);
    if (!roomy && y > frame.height - 5 && fullHeight > frame.height) return;
    pen.textAlign = "right";
    pen.fillStyle = theme.faint;
    if (namesSlots && (roomy || y >= free)) pen.fillText(lane.slot, gutter - 8, y);
    if (!lane.host && y >= free) free = y + 24;
    pen.textAlign = "left";
    pen.fillStyle = theme.ink;
    if (lane.host && (lane.first || !index) && y >= free) {
      const room = gutter - (namesSlots ? pen.measureText(lane.slot).width + 14 : 8);
      pen.fillText(shorten(pen, lane.host, room, 1), 0, y);
      free = y + 12;
    }
  });
}

function drawPauses(pen) {
  pen.setLineDash([4, 3]);
  pen.strokeStyle = frame.theme.ink;
  pen.lineWidth = 1;
  const axis = byId("axis").getContext("2d");
  for (const [at, length] of data.pauses) {
    if (at < view.from || at > view.to) continue;
    const x = Math.round(xOf(at)) + 0.5, text = `paused ${showTime(length)}`;
    pen.strokeRect(x, -1, 0, frame.height + 2);
    const width = axis.measureText(text).width + 10, left = Math.min(x, frame.width - width);
    axis.fillStyle = frame.theme.ink;
    axis.fillRect(left, 3, width, AXIS_HEIGHT - 5);
    axis.fillStyle = frame.theme.card;
    axis.fillText(text, left + 5, 12);
  }
  pen.setLineDash([]);
}

function draw() {
  drawAxis();
  const pen = prepare(canvas, frame.height), scroll = scroller.scrollTop;
  const visible = lanes.slice(search(lanes, lane => lane.top + lane.pitch > scroll),
    search(lanes, lane => lane.top >= scroll + frame.height));
  const height = lanes[0].pitch - (lanes[0].pitch >= 12 ? 2 : 1);
  const failures = drawLanes(pen, visible, height);
  if (data.wide) shadeFilledSlots(pen, visible, height);
  drawCrosses(pen, failures, height >= 13 ? 4 : 3);
  drawLabels(pen, visible);
  drawPauses(pen);
  view.picture = pen.getImageData(0, 0, canvas.width, canvas.height);
  drawPointer();
  const box = byId("window");
  box.hidden = view.to - view.from >= data.length;
  box.style.left = `${100 * view.from / data.length}%`;
  box.style.width = `${100 * (view.to - view.from) / data.length}%`;
}

// What follows the pointer goes over a copy of the picture, so that moving it costs no redrawing.
function drawPointer() {
  const pen = canvas.getContext("2d");
  pen.putImageData(view.picture, 0, 0);
  pen.strokeStyle = frame.theme.ink;
  pen.lineWidth = 1.5;
  if (view.drag) {
    const { from, to } = view.drag;
    pen.fillStyle = "#8885";
    pen.fillRect(from, 0, to - from, frame.height);
    pen.strokeRect(from, -2, to - from, frame.height + 4);
  }
  for (const { lane, item } of [view.hover, view.pinned].filter(each => each?.lane)) {
    if (item.end < view.from || item.begin > view.to) continue;
    const left = Math.max(frame.gutter, xOf(item.begin));
    const width = Math.max(1, Math.min(frame.width, xOf(item.end)) - left);
    pen.strokeRect(left, lane.top - scroller.scrollTop, width, lane.pitch - 1.5);
  }
}

let requested = false;
function redraw() {
  if (requested) return;
  requested = true;
  requestAnimationFrame(() => {
    requested = false;
    draw();
  });
}

// Room for the longest host and slot, within a quarter of the width.
function fitGutter() {
  const pen = canvas.getContext("2d");
  pen.font = frame.theme.font;
  const widest = key => pen.measureText(lanes.reduce(
    (longest, lane) => lane[key].length > longest.length ? lane[key] : longest, "")).width;
  const host = widest("host"), most = Math.floor(scroller.clientWidth / 4);
  const both = Math.ceil(host + widest("slot")) + 20;
  frame.namesSlots = !host || (lanes[0].pitch >= 12 && both <= most);
  frame.gutter = clamp(frame.namesSlots ? both : Math.ceil(host) + 10, 40, most);
  byId("timeline").style.setProperty("--gutter", `${frame.gutter}px`);
}

function layOut() {
  frame.theme = readTheme();
  fitGutter();
  frame.height = Math.min(fullHeight, MOST_HEIGHT);
  byId("extent").style.height = `${fullHeight}px`;
  frame.width = Math.max(scroller.clientWidth, frame.gutter + 1);
  byId("usage").style.width = `${frame.width}px`;
  draw();
}
