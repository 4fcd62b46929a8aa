// Hovering, zooming and singling out.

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
    const [count, failed, busy, ...shares] = item.rest;
    const kinds = shares.flatMap((share, colour) =>
      share ? `${share}% ${colour < COLOURS ? data.kinds[colour] : "others"}` : []);
    return [`${count.toLocaleString("en")} ${data.noun}, merged`, "", {
      Kinds: kinds.join("\n"), Failed: failed, "Mean time": showTime(busy / count), ...place,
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
  const hasColour = item => view.colour === "failed" ? item.flags & FAILED
    : item.flags & MERGED || item.colour === +view.colour;
  view.singled = view.colour !== null || critical || find !== "";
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
    if (Math.abs(to - from) > 4)
      show(timeOf(Math.min(from, to)), Math.abs(timeOf(to) - timeOf(from)));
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
