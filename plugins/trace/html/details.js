// The box of details. It follows the pointer until a task is pinned, and then stays.

function describeBlock({ item }, place) {
  const [count, failed, busy, , ...shares] = item.rest;
  const kinds = shares.flatMap((share, colour) =>
    share ? `${share}% ${colour < COLOURS ? data.kinds[colour] : "others"}` : []);
  return [`${showCount(count)} ${data.noun}, merged`, "", {
    Kinds: kinds.join("\n"), Failed: failed, "Mean time": showTime(busy / count), ...place,
    Spanning: showTime(item.end - item.begin),
  }];
}

// Quotes a task's id for the shell.
const asWord = text => /^[\w.,:+@%/-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

// An item's texts may be cut. Its row, once the catalog is open, has them whole.
function describe(found) {
  const { lane, item } = found, row = catalog.start ? rowOf(item.context) : -1;
  const place = {
    Where: lane && `${lane.host} ${lane.slot}`.trim(), "Began at": showTime(item.begin),
  };
  if (item.flags & MERGED) return describeBlock(found, place);
  const [name, result, command] = row < 0 ? item.rest : textsOf(row);
  const [cpu, memory] = item.rest.slice(4), kind = data.kinds[item.kind];
  const blocker = row < 0 || !catalog.blocker[row] ? -1 : rowOf(catalog.blocker[row]);
  const outcome = { Result: result, "Blocked by": blocker >= 0 && textsOf(blocker)[0] };
  if (row >= 0 && !catalog.lane[row]) return [name, command, outcome];
  return [name, command, {
    ...outcome, [catalog.lost?.[row] ? "Took at least" : "Took"]: showTime(item.end - item.begin),
    Kind: kind !== name && kind, ...place, Cores: item.cores > 1 && item.cores,
    "CPU time": cpu >= 0 && showTime(cpu), "Peak memory": memory > 0 && showSize(memory),
    Output: view.pinned && row >= 0 && item.context <= data.tasks &&
      `sheaf logs -d ${data.directory} --task ${asWord(name)}`,
  }];
}

function showDetails(found, { clientX, clientY }) {
  const [title, command, facts] = describe(found), code = tip.querySelector("code");
  tip.querySelector("b").textContent = title;
  code.textContent = command;
  code.hidden = byId("copy").hidden = !command;
  byId("copy").textContent = "Copy command";
  byId("unfold").hidden = !(found.item.flags & MERGED);
  tip.querySelector("dl").replaceChildren(...Object.entries(facts).filter(([, value]) => value)
    .flatMap(([key, value]) => [element("dt", key), element("dd", value)]));
  tip.classList.toggle("pinned", !!view.pinned);
  tip.hidden = false;
  tip.style.left = tip.style.top = code.scrollTop = 0;
  const { offsetWidth, offsetHeight } = tip, below = clientY + 16;
  const rightmost = document.documentElement.clientWidth - offsetWidth - 8;
  const top = below + offsetHeight < innerHeight ? below : clientY - offsetHeight - 12;
  tip.style.left = `${Math.max(0, Math.min(clientX + 12, rightmost))}px`;
  tip.style.top = `${clamp(top, 0, innerHeight - offsetHeight)}px`;
}

function hover(found, point) {
  view.hover = found;
  drawPointer();
  if (view.pinned) return;
  if (found) showDetails(found, point); else tip.hidden = true;
}

// Where the keyboard goes back to when the details close.
let opener = null;

async function pin(found, point) {
  view.pinned = found;
  drawPointer();
  showDetails(found, point);
  await openCatalog();
  if (view.pinned === found) showDetails(found, point);
}

function unpin() {
  if (tip.contains(document.activeElement)) opener?.focus({ preventScroll: true });
  view.pinned = null;
  hover(null);
}

function focusDetails() {
  opener = document.activeElement;
  tip.focus({ preventScroll: true });
}

function under(target) {
  const { left, bottom } = target.getBoundingClientRect();
  return { clientX: left, clientY: bottom - 12 };
}

// The clipboard's newer interface is closed to a page that is served over plain HTTP.
function copyCommand() {
  getSelection().selectAllChildren(tip.querySelector("code"));
  if (document.execCommand("copy")) byId("copy").textContent = "Copied";
}

function listenToDetails() {
  byId("copy").onclick = copyCommand;
  byId("close").onclick = unpin;
  addEventListener("keydown", event => {
    if (event.key !== "Escape" || tip.hidden) return;
    event.preventDefault();
    unpin();
  });
  addEventListener("pointerdown", event => tip.contains(event.target) || unpin(), true);
  for (const button of document.querySelectorAll("[data-context]"))
    button.onclick = async () => {
      await openCatalog();
      const row = rowOf(+button.dataset.context);
      if (row < 0) return;
      pin(placeOf(row), under(button));
      focusDetails();
    };
}
