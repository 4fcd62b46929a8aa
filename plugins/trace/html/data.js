// The timeline's data. This file and the other scripts of this folder are joined into one.
// Users' text reaches the page through textContent and the canvas alone.
//
// A lane is [host, slot, item...], and an item is one of:
//   [begin, length, kind, flags, name, result, command, context, CPU time, peak memory, cores]
//   [begin, length, 0, flags with MERGED, count, failed, busy time, mean cores,
//    per cent of the busy time by colour...]
"use strict";
const FAILED = 1, CRITICAL = 2, UNFINISHED = 4, MERGED = 8;
const COLOURS = 6, AXIS_HEIGHT = 22, MOST_HEIGHT = 560, LEAST_WINDOW = 1e-5, DIMMED = 0.16;
const STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200,
  86400];

const byId = id => document.getElementById(id);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
const data = JSON.parse(byId("data").textContent);
const canvas = byId("lanes"), scroller = byId("scroller"), tip = byId("tip");

const view = {
  from: 0, to: data.length, colour: null, singled: false, hover: null, pinned: null,
  drag: null, tapped: null, picture: null,
};
const frame = { gutter: 0, namesSlots: true, width: 0, height: 0, theme: null };

function readItem([begin, length, kind, flags, ...rest]) {
  return {
    begin, end: begin + length, kind, flags, rest, colour: Math.min(kind, COLOURS),
    name: flags & MERGED ? "" : rest[0], context: flags & MERGED ? 0 : rest[3],
    cores: flags & MERGED ? rest[3] : rest[6] ?? 1, dimmed: false,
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

const showCount = count => count.toLocaleString("en");

function showSize(bytes) {
  const unit = clamp(Math.floor(Math.log2(bytes) / 10), 0, 4);
  return `${+(bytes / 1024 ** unit).toPrecision(3)} ${["B", "KiB", "MiB", "GiB", "TiB"][unit]}`;
}
