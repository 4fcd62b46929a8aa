// The timeline. Users' text reaches the page through textContent and the canvas alone.
//
// A lane is [host, slot, item...], and an item is one of:
//   [begin, length, kind, flags, name, result, command, CPU time, peak memory]
//   [begin, length, kind, flags with MERGED, count, failed, busy time]
"use strict";
const FAILED = 1, CRITICAL = 2, UNFINISHED = 4, MERGED = 8;
const COLOURS = 6, AXIS_HEIGHT = 22, MOST_HEIGHT = 560, LEAST_WINDOW = 1e-5;
const STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200,
  86400];

const byId = id => document.getElementById(id);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const data = JSON.parse(byId("data").textContent);
const canvas = byId("lanes"), scroller = byId("scroller"), tip = byId("tip");

const view = { from: 0, to: data.length, colour: null, hover: null, drag: null, picture: null };
const frame = { gutter: 0, width: 0, height: 0, theme: null };

// Reading the data.

function readItem([begin, length, kind, flags, ...rest]) {
  const merged = flags & MERGED;
  return {
    begin, end: begin + length, kind, flags, rest, colour: Math.min(kind, COLOURS),
    density: merged && length ? Math.min(1, rest[2] / length) : 1,
    name: merged ? "" : rest[0], dimmed: false,
  };
}

function readLanes() {
  const pitch = clamp(Math.floor(360 / data.lanes.length), 4, 28);
  let top = 0;
  return data.lanes.map(([host, slot, ...items], index) => {
    const first = !index || host !== data.lanes[index - 1][0];
    const last = host !== data.lanes[index + 1]?.[0];
    const lane = { host, slot, first, top, pitch, items: items.map(readItem) };
    top += pitch + (last && index + 1 < data.lanes.length ? Math.min(6, pitch) : 0);
    return lane;
  });
}

const lanes = readLanes();
const fullHeight = lanes.at(-1).top + lanes.at(-1).pitch;

// The index of the first element for which `reached` holds.
function search(array, reached) {
  let low = 0, high = array.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (reached(array[middle])) high = middle; else low = middle + 1;
  }
  return low;
}

// Numbers for people. With `step`, a time has the digits that tell it from its neighbours.
function showTime(seconds, step = Infinity) {
  const digits = unit => clamp(Math.ceil(-Math.log10(step / unit) - 1e-9), 0, 6);
  const short = (value, unit) =>
    step < Infinity ? value.toFixed(digits(unit)) : String(+value.toPrecision(3));
  if (seconds <= 0) return "0 s";
  if (seconds < 0.9995) return `${short(seconds * 1000, 0.001)} ms`;
  if (seconds < 59.95) return `${short(seconds, 1)} s`;
  const decimals = digits(1), whole = +seconds.toFixed(decimals);
  const rest = (whole % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  const minutes = Math.floor(whole / 60);
  if (minutes < 60) return `${minutes}m ${rest}s`;
  const hours = `${Math.floor(minutes / 60)}h ${String(minutes % 60).padStart(2, "0")}m`;
  return step < 60 ? `${hours} ${rest}s` : hours;
}

function showSize(bytes) {
  const unit = clamp(Math.floor(Math.log2(bytes) / 10), 0, 4);
  return `${+(bytes / 1024 ** unit).toPrecision(3)} ${["B", "KiB", "MiB", "GiB", "TiB"][unit]}`;
}

// Drawing.

const plotWidth = () => frame.width - frame.gutter;
const xOf = time => frame.gutter + (time - view.from) / (view.to - view.from) * plotWidth();
const timeOf = x => view.from + (x - frame.gutter) / plotWidth() * (view.to - view.from);

function readTheme() {
  const style = getComputedStyle(document.body);
  const get = name => style.getPropertyValue(`--${name}`).trim();
  const theme = { font: `11px ${style.fontFamily}`, kinds: [], onKinds: [] };
  for (const name of ["card", "track", "line", "ink", "faint", "failure"]) theme[name] = get(name);
  for (let colour = 0; colour <= COLOURS; colour++) {
    const [red, green, blue] = get(`c${colour}`).match(/\w\w/g).map(hex => parseInt(hex, 16));
    theme.kinds.push(get(`c${colour}`));
    theme.onKinds.push(0.3 * red + 0.59 * green + 0.11 * blue > 105 ? "#000" : "#fff");
  }
  const tile = Object.assign(document.createElement("canvas"), { width: 6, height: 6 });
  const pen = tile.getContext("2d");
  pen.fillStyle = theme.failure;
  pen.fillRect(0, 0, 6, 6);
  pen.fillStyle = "#1a1f27";
  for (let i = 0; i < 6; i++) pen.fillRect(i, 5 - i, 1.5, 1);
  theme.hatch = pen.createPattern(tile, "repeat");
  frame.gutter = parseFloat(get("gutter"));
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

function shorten(pen, text, width) {
  if (pen.measureText(text).width <= width) return text;
  let length = Math.min(text.length, Math.floor(width / 4));
  while (length && pen.measureText(`${text.slice(0, length)}…`).width > width) length--;
  return length > 2 ? `${text.slice(0, length)}…` : "";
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

// A bar's height is the share of its time that was busy.
function fillBar(pen, style, dimmed, left, width, top, height, share) {
  const filled = Math.max(1, height * Math.min(1, share));
  pen.globalAlpha = dimmed ? 0.16 : 1;
  pen.fillStyle = style;
  pen.fillRect(left, top + height - filled, width, filled);
}

function drawWide(pen, item, left, right, top, height) {
  const { theme } = frame, single = !(item.flags & MERGED), failed = single && item.flags & FAILED;
  const x = Math.round(left), width = Math.round(right) - x - (single && right - left > 4 ? 1 : 0);
  fillBar(pen, failed ? theme.hatch : theme.kinds[item.colour], item.dimmed, x, width, top, height,
    item.density);
  if (item.flags & UNFINISHED) {
    pen.fillStyle = theme.card;
    for (let i = 1; i <= 3 && 4 * i < width; i++) pen.fillRect(x + width - 4 * i, top, 2, height);
  }
  if (height >= 13 && width > 30 && !failed && !item.dimmed) {
    pen.fillStyle = theme.onKinds[item.colour];
    const room = width - (item.flags & UNFINISHED ? 20 : 8);
    pen.fillText(shorten(pen, item.name, room), x + 4, top + height / 2 + 0.5);
  }
}

// Items narrower than two pixels are gathered into columns of one.
function drawLane(pen, lane, top, height, failures) {
  const weights = new Float64Array(2 * (COLOURS + 1)); // by colour: lit, then dimmed
  let column = -1;
  const flush = () => {
    let most = 0, sum = 0;
    const lit = weights.some((weight, i) => weight && i <= COLOURS);
    weights.forEach((weight, i) => {
      sum += weight;
      if (weight > weights[most] && !(lit && i > COLOURS)) most = i;
    });
    const style = frame.theme.kinds[most % (COLOURS + 1)];
    if (sum) fillBar(pen, style, !lit, column, 1, top, height, sum);
    weights.fill(0);
  };
  const { items } = lane;
  for (let i = search(items, item => item.end >= view.from); items[i]?.begin <= view.to; i++) {
    const item = items[i];
    const left = Math.max(frame.gutter, xOf(item.begin));
    const right = Math.min(frame.width, xOf(item.end));
    if (item.flags & FAILED && !item.dimmed) failures.push([(left + right) / 2, top + height / 2]);
    if (right - left >= 2) {
      flush();
      drawWide(pen, item, left, right, top, height);
      continue;
    }
    for (let x = Math.floor(left); x <= right; x++) {
      if (x !== column) flush();
      column = x;
      const covered = Math.max(1e-6, Math.min(right, x + 1) - Math.max(left, x));
      weights[item.colour + (item.dimmed ? COLOURS + 1 : 0)] += covered * item.density;
    }
  }
  flush();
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
  const { gutter, theme } = frame, roomy = lanes[0].pitch >= 12;
  let free = -Infinity; // names that would collide are left out
  visible.forEach((lane, index) => {
    const y = lane.top - scroller.scrollTop + Math.max(6, lane.pitch / 2);
    const withSlot = !lane.host || (roomy && gutter > 100);
    pen.textAlign = "right";
    pen.fillStyle = theme.faint;
    if (withSlot && (roomy || y >= free)) pen.fillText(lane.slot, gutter - 8, y);
    if (!lane.host && y >= free) free = y + 24;
    pen.textAlign = "left";
    pen.fillStyle = theme.ink;
    if (lane.host && (lane.first || !index) && y >= free) {
      const room = gutter - (withSlot ? pen.measureText(lane.slot).width + 14 : 8);
      pen.fillText(shorten(pen, lane.host, room), 0, y);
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
  const pen = prepare(canvas, frame.height), scroll = scroller.scrollTop, failures = [];
  const visible = lanes.slice(search(lanes, lane => lane.top + lane.pitch > scroll),
    search(lanes, lane => lane.top >= scroll + frame.height));
  const height = lanes[0].pitch - (lanes[0].pitch >= 12 ? 2 : 1);
  for (const lane of visible) {
    pen.fillStyle = frame.theme.track;
    pen.fillRect(frame.gutter, lane.top - scroll, plotWidth(), height);
    drawLane(pen, lane, lane.top - scroll, height, failures);
  }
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
  } else if (view.hover) {
    const { lane, item } = view.hover, left = Math.max(frame.gutter, xOf(item.begin));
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

function layOut() {
  frame.theme = readTheme();
  frame.height = Math.min(fullHeight, MOST_HEIGHT);
  byId("extent").style.height = `${fullHeight}px`;
  frame.width = Math.max(scroller.clientWidth, frame.gutter + 1);
  byId("usage").style.width = `${frame.width}px`;
  draw();
}

// Hovering.

function itemAt(x, y) {
  const lane = lanes[search(lanes, each => each.top + each.pitch > y + scroller.scrollTop)];
  if (!lane || lane.top > y + scroller.scrollTop || x < frame.gutter) return null;
  const time = timeOf(x), reach = timeOf(x + 4) - time;
  const distance = item => Math.max(item.begin - time, time - item.end, 0);
  let best = null;
  for (let i = search(lane.items, item => item.end >= time - reach);
    lane.items[i]?.begin <= time + reach; i++) {
    // A failure too narrow to point at wins over its neighbours, since its cross covers them.
    const item = lane.items[i], tiny = item.flags & FAILED && item.end - item.begin < reach;
    const score = tiny ? distance(item) - reach : distance(item);
    if (!best || score < best.score) best = { lane, item, score };
  }
  return best;
}

function describe({ lane, item }) {
  const length = item.end - item.begin, kind = data.kinds[item.kind];
  const place = { Where: `${lane.host} ${lane.slot}`.trim(), "Began at": showTime(item.begin) };
  if (item.flags & MERGED) {
    const [count, failed, busy] = item.rest;
    return [`${count.toLocaleString("en")} ${data.noun}, merged`, "", {
      Mostly: kind, Failed: failed, "Mean time": showTime(busy / count), ...place,
      Spanning: showTime(length),
    }];
  }
  const [name, result, command, cpu, memory] = item.rest;
  return [name, command, {
    Result: result, Took: showTime(length), Kind: kind !== name && kind, ...place,
    "CPU time": cpu >= 0 && showTime(cpu), "Peak memory": memory > 0 && showSize(memory),
  }];
}

function hover(found, event) {
  view.hover = found;
  tip.hidden = !found;
  drawPointer();
  if (!found) return;
  const [title, command, facts] = describe(found);
  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  tip.querySelector("b").textContent = title;
  tip.querySelector("code").textContent = command;
  tip.querySelector("dl").replaceChildren(...Object.entries(facts).filter(([, value]) => value)
    .flatMap(([key, value]) => [element("dt", key), element("dd", value)]));
  tip.style.left = tip.style.top = 0;
  const { offsetWidth, offsetHeight } = tip, below = event.clientY + 16;
  const rightmost = document.documentElement.clientWidth - offsetWidth - 8;
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, rightmost))}px`;
  tip.style.top =
    `${below + offsetHeight < innerHeight ? below : Math.max(0, below - offsetHeight - 28)}px`;
}

// Zooming and singling out.

function show(from, width) {
  width = clamp(width, Math.min(LEAST_WINDOW, data.length), data.length);
  view.from = clamp(from, 0, data.length - width);
  view.to = view.from + width;
  hover(null);
  redraw();
}

const showAll = () => show(0, data.length);
const pan = share => show(view.from + share * (view.to - view.from), view.to - view.from);
function zoom(factor, centre = (view.from + view.to) / 2) {
  show(centre - (centre - view.from) * factor, (view.to - view.from) * factor);
}

function singleOut() {
  const find = byId("find").value.toLowerCase(), critical = byId("critical-only").checked;
  const hasColour = item => view.colour === "failed" ? item.flags & FAILED : item.colour === +view.colour;
  const hasText = item =>
    !(item.flags & MERGED) && `${item.name}\n${item.rest[2]}`.toLowerCase().includes(find);
  for (const lane of lanes)
    for (const item of lane.items)
      item.dimmed = (view.colour !== null && !hasColour(item)) ||
        (critical && !(item.flags & CRITICAL)) || (find !== "" && !hasText(item));
  for (const key of byId("keys").children)
    key.setAttribute("aria-pressed", key.dataset.colour === view.colour);
  redraw();
}

function listenToCanvas() {
  const within = event => clamp(event.offsetX, frame.gutter, frame.width);
  canvas.onpointerdown = event => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    view.drag = { from: within(event), to: within(event) };
  };
  canvas.onpointermove = event => {
    if (view.drag) view.drag.to = within(event);
    hover(view.drag ? null : itemAt(event.offsetX, event.offsetY), event);
  };
  canvas.onpointerup = event => {
    const { from, to } = view.drag ?? { from: 0, to: 0 };
    view.drag = null;
    if (Math.abs(to - from) > 4) show(timeOf(Math.min(from, to)), Math.abs(timeOf(to) - timeOf(from)));
    else hover(itemAt(event.offsetX, event.offsetY), event);
  };
  canvas.onpointercancel = () => { view.drag = null; };
  canvas.onpointerleave = event => event.pointerType === "mouse" && hover(null);
  canvas.ondblclick = showAll;
  canvas.addEventListener("wheel", event => {
    if (event.ctrlKey || event.metaKey)
      zoom(Math.exp(clamp(event.deltaY, -40, 40) / 100), timeOf(within(event)));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan(event.deltaX / plotWidth());
    else return;
    event.preventDefault();
  }, { passive: false });
  canvas.onkeydown = event => {
    const action = {
      "+": () => zoom(0.5), "=": () => zoom(0.5), "-": () => zoom(2), 0: showAll,
      ArrowLeft: () => pan(-0.2), ArrowRight: () => pan(0.2),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
}

function listenToControls() {
  byId("zoom-in").onclick = () => zoom(0.5);
  byId("zoom-out").onclick = () => zoom(2);
  byId("zoom-all").onclick = showAll;
  byId("find").oninput = byId("critical-only").onchange = singleOut;
  for (const key of byId("keys").children)
    key.onclick = () => {
      view.colour = view.colour === key.dataset.colour ? null : key.dataset.colour;
      singleOut();
    };
  const overview = byId("overview");
  overview.onpointerdown = overview.onpointermove = event => {
    const box = overview.getBoundingClientRect(), width = view.to - view.from;
    if (event.buttons === 1)
      show((event.clientX - box.left) / box.width * data.length - width / 2, width);
  };
  scroller.onscroll = () => {
    hover(null);
    redraw();
  };
  addEventListener("resize", layOut);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", layOut);
}

byId("chart").hidden = byId("controls").hidden = false;
byId("critical-only").parentElement.hidden = !byId("critical");
byId("merging").hidden = !data.resolution;
byId("merging").firstElementChild.textContent = showTime(data.resolution);
canvas.getContext("2d", { willReadFrequently: true });
layOut();
listenToCanvas();
listenToControls();
