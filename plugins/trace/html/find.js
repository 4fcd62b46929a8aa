// Finding tasks: a count, a list, and the way to each in the timeline.

const LISTED_AT_ONCE = 50, finder = byId("find"), matches = byId("matches");
// `contexts` and `blocks` are what the timeline singles out; null if nothing is being sought.
const sought = { rows: [], contexts: null, blocks: null };

// Brings a task into view, wide enough to see, and pins it.
function jumpTo(row) {
  const found = placeOf(row), { lane, item } = found, length = item.end - item.begin;
  if (!lane) return pin(found, under(byId("found")));
  if (item.begin < view.from || item.end > view.to || length < (view.to - view.from) / 100) {
    const width = length >= data.length / 100 ? data.length
      : Math.max(10 * length, 10 * data.resolution, data.length / 1e5);
    show(item.begin + length / 2 - width / 2, width);
  }
  scroller.scrollTop = lane.top - frame.height / 3;
  const box = canvas.getBoundingClientRect();
  const y = box.top + lane.top - scroller.scrollTop + lane.pitch;
  // The details need room too, but the box that is being typed in must stay in sight.
  const down = clamp(y - innerHeight * 0.4, 0, Math.max(0, finder.getBoundingClientRect().top - 8));
  const from = scrollY;
  scrollBy(0, down);
  pin(found, { clientX: box.left + xOf(item.begin), clientY: y - (scrollY - from) - 10 });
}

function listMore() {
  const listed = matches.childElementCount;
  for (const row of sought.rows.slice(listed, listed + LISTED_AT_ONCE)) {
    const [name, result, command] = textsOf(row), button = element("button", "");
    const earlier = data.tasks && catalog.context[row] > data.tasks ? "earlier: " : "";
    button.append(element("b", name), element("code", command.slice(0, 300)),
      element("span", earlier + result));
    button.tabIndex = matches.childElementCount ? -1 : 0;
    button.onclick = () => {
      jumpTo(row);
      focusDetails();
    };
    matches.append(button);
  }
}

function list(rows, what) {
  sought.rows = rows;
  byId("found").hidden = false;
  const caveat = `. The page has room for only the first ${showCount(catalog.rows)} ${data.noun}.`;
  byId("count").textContent = `${showCount(rows.length)} ${what}${catalog.full ? caveat : ""}`;
  matches.replaceChildren();
  listMore();
}

// With no text, only Enter lists anything, and then every task.
async function find(entered) {
  const text = finder.value.trim();
  await openCatalog();
  if (text !== finder.value.trim()) return;
  const { rows, exact } = rowsWith(text);
  sought.contexts = text ? new Set() : null;
  sought.blocks = new Set();
  for (const row of text ? rows : []) {
    const context = catalog.context[row];
    if (barOf.has(context)) sought.contexts.add(context); else sought.blocks.add(blockOf(row));
  }
  singleOut();
  unpin();
  list(rows, rows.length === 1 ? "match" : "matches");
  byId("found").hidden = !text && !entered;
  if (rows.length && (exact || entered)) jumpTo(rows[0]);
  else if (text) showAll();
  if (rows.length && entered) focusDetails();
}

async function listBlock() {
  const block = view.pinned;
  await openCatalog();
  unpin();
  list(rowsIn(block), "in this block");
  matches.firstChild?.focus();
}

function listenToFinder() {
  byId("unfold").onclick = listBlock;
  finder.onfocus = openCatalog;
  finder.oninput = () => find(false);
  finder.onkeydown = event => {
    if (event.key === "Enter") find(true);
    else if (event.key === "ArrowDown") matches.firstChild?.focus();
    else return;
    event.preventDefault();
  };
  matches.onkeydown = event => {
    const { nextSibling, previousSibling } = event.target;
    if (event.key === "ArrowDown" && !nextSibling) listMore();
    if (event.key === "ArrowDown") event.target.nextSibling?.focus();
    else if (event.key === "ArrowUp") (previousSibling ?? finder).focus();
    else return;
    event.preventDefault();
  };
  matches.onscroll = () => {
    if (matches.scrollTop + 2 * matches.clientHeight > matches.scrollHeight) listMore();
  };
}
