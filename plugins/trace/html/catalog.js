// Every task in full, as catalog.c packs it. Rows are numbered from 0, in order of context.

const COLUMNS =
  ["context", "lane", "begin", "took", "cpu", "memory", "cores", "kind", "blocker", "lost"];
const TEXTS = 3, GRAIN = data.length / 2 ** 24;

// Row r's name, result and command are those that begin at start[r] in `text`. Each has a NUL
// before and after it.
const catalog = {
  rows: +byId("catalog").dataset.rows, full: !!byId("catalog").dataset.full, text: "", start: null,
};

async function inflate(base64) {
  const packed = atob(base64), bytes = new Uint8Array(packed.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = packed.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

function readColumns(planes) {
  COLUMNS.forEach((name, index) => {
    const column = catalog[name] = new Uint32Array(catalog.rows);
    const [a, b, c, d] = planes.slice(4 * index);
    for (let row = 0; row < column.length; row++)
      column[row] = a[row] | b[row] << 8 | c[row] << 16 | d[row] << 24;
  });
  const { context, begin, cpu, took } = catalog, signed = zigzag => zigzag >>> 1 ^ -(zigzag & 1);
  for (let row = 0; row < catalog.rows; row++) {
    context[row] += row ? context[row - 1] : 0;
    begin[row] = signed(begin[row]) + (row ? begin[row - 1] : 0);
    cpu[row] = signed(cpu[row]) + took[row];
  }
}

function readTexts(packed) {
  let size = 1 + packed.length;
  for (let at = 0; at < packed.length; at = packed.indexOf(0, at + 1) + 1) size += packed[at] - 1;
  const bytes = new Uint8Array(size), before = new Uint32Array(TEXTS);
  for (let at = 0, to = 1, field = 0; at < packed.length; field = (field + 1) % TEXTS) {
    const from = before[field], shared = packed[at++];
    before[field] = to;
    for (let i = 0; i < shared; i++) bytes[to++] = bytes[from + i];
    while ((bytes[to++] = packed[at++]));
  }
  const text = catalog.text = new TextDecoder().decode(bytes);
  const start = catalog.start = new Uint32Array(catalog.rows + 1);
  for (let row = 0, at = 1; row <= catalog.rows; row++) {
    start[row] = at;
    for (let field = 0; field < TEXTS; field++) at = text.indexOf("\0", at) + 1;
  }
}

let opening = null;
function openCatalog() {
  opening ??= Promise.all(byId("catalog").textContent.trim().split(" ").map(inflate))
    .then(parts => {
      readColumns(parts);
      readTexts(parts.at(-1));
    });
  return opening;
}

// -1 if the catalog was full before it.
function rowOf(context) {
  const row = search(catalog.context, each => each >= context);
  return catalog.context[row] === context ? row : -1;
}

const textsOf = row =>
  catalog.text.slice(catalog.start[row], catalog.start[row + 1] - 1).split("\0");
const decoded = code => code ? (code - 1) % 1000 * 10 ** Math.floor((code - 1) / 1000) : -1;

const barOf = new Map();
for (const lane of lanes)
  for (const item of lane.items)
    if (item.context && !barOf.has(item.context)) barOf.set(item.context, item);

// The merged block that holds a row which has no bar, if its lane is drawn.
function blockOf(row) {
  const items = lanes[catalog.lane[row] - 1]?.items, begin = (catalog.begin[row] + 1) * GRAIN;
  if (!items) return undefined;
  let index = search(items, item => item.begin > begin + 1e-6) - 1;
  while (index > 0 && !(items[index].flags & MERGED)) index--;
  return items[index];
}

// A row as an item and its lane, which is missing if the task never ran or is not drawn.
function placeOf(row) {
  const context = catalog.context[row], lane = lanes[catalog.lane[row] - 1];
  const [name, result, command] = textsOf(row);
  const item = barOf.get(context) ?? readItem([
    catalog.begin[row] * GRAIN, decoded(catalog.took[row]) / 1e6, catalog.kind[row], 0,
    name, result, command, context,
    decoded(catalog.cpu[row]) / 1e6, decoded(catalog.memory[row]), catalog.cores[row],
  ]);
  return { lane, item };
}

// The rows that hold a text, in any letter case. The `exact` ones, whose name it is, come first.
function rowsWith(text) {
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
  const { start, rows } = catalog, exact = [], others = [], name = `${text}\0`;
  for (let row = 0; row < rows && pattern.test(catalog.text); pattern.lastIndex = start[++row]) {
    while (start[row + 1] <= pattern.lastIndex) row++;
    if (row < rows) (catalog.text.startsWith(name, start[row]) ? exact : others).push(row);
  }
  return { rows: exact.concat(others), exact: exact.length };
}

function rowsIn({ lane, item }) {
  const rows = [], number = lanes.indexOf(lane) + 1;
  for (let row = 0; row < catalog.rows; row++)
    if (catalog.lane[row] === number && !barOf.has(catalog.context[row]) && blockOf(row) === item)
      rows.push(row);
  return rows.sort((a, b) => catalog.begin[a] - catalog.begin[b]);
}
