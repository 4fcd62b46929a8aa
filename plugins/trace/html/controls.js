// Pointing, zooming and singling out.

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
  const finding = sought.contexts !== null, critical = byId("critical-only").checked;
  const hasColour = item => view.colour === "failed" ? item.flags & FAILED
    : item.flags & MERGED || item.colour === +view.colour;
  view.singled = view.colour !== null || critical || finding;
  const hasText = item => sought.contexts.has(item.context) || sought.blocks.has(item);
  for (const lane of lanes)
    for (const item of lane.items)
      item.dimmed = (view.colour !== null && !hasColour(item)) ||
        (critical && !(item.flags & CRITICAL)) || (finding && !hasText(item));
  for (const key of byId("keys").children)
    key.setAttribute("aria-pressed", key.dataset.colour === view.colour);
  redraw();
}

function listenToCanvas() {
  const within = event => clamp(event.offsetX, frame.gutter, frame.width);
  canvas.onpointerdown = event => {
    view.tapped = null;
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    view.drag = { from: within(event), to: within(event) };
  };
  canvas.onpointermove = event => {
    if (view.drag) view.drag.to = within(event);
    const isPointing = !view.drag && event.pointerType !== "touch";
    hover(isPointing ? itemAt(event.offsetX, event.offsetY) : null, event);
  };
  canvas.onpointerup = event => {
    const { from, to } = view.drag ?? { from: 0, to: 0 };
    view.drag = null;
    if (Math.abs(to - from) > 4)
      show(timeOf(Math.min(from, to)), Math.abs(timeOf(to) - timeOf(from)));
    else view.tapped = itemAt(event.offsetX, event.offsetY);
  };
  // Not before the click, which on a touch screen would land on the details.
  canvas.onclick = event => view.tapped && pin(view.tapped, event);
  canvas.onpointercancel = () => { view.drag = null; };
  canvas.onpointerleave = () => hover(null);
  canvas.ondblclick = () => {
    unpin();
    showAll();
  };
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
  byId("critical-only").onchange = singleOut;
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
listenToDetails();
listenToFinder();
