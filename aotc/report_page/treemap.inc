R"js(
// Size by assembly, namespace, type and method. Two levels are drawn at a time, and parts too small to see share one
// tile. The place and the filter are in the address, so links and the Back button work.
const kLeastTileArea = 120;
const kTitleHeight = 22;
const kHues = [215, 150, 35, 275, 5, 185, 80, 320, 55, 245];

const newNode = (name, parent) => ({name, parent, size: 0, methods: 0, children: new Map()});

function childOf(node, name) {
  if (!node.children.has(name)) node.children.set(name, newNode(name, node));
  return node.children.get(name);
}

const within = (scope, separator, name) =>
  scope && name.startsWith(scope) && name.startsWith(separator, scope.length) ? name.slice(scope.length + separator.length) : name;

function buildTree(filter) {
  const root = newNode("All", null);
  const wanted = filter.toLowerCase();
  const typeNodes = new Array(data.types.length);
  data.methods.forEach(([type, name, size], index) => {
    if (wanted && !name.toLowerCase().includes(wanted)) return;
    const [assembly, namespace, typeName] = data.types[type];
    const parent = typeNodes[type] ??= [assembly, namespace || "(no namespace)", within(namespace, ".", typeName)].reduce(childOf, root);
    const short = within(namespace, ".", within(typeName, "::", name));
    parent.children.set(index, {name: short, fullName: name, parent, size, methods: 1});
    for (let node = parent; node; node = node.parent) {
      node.size += size;
      node.methods += 1;
    }
  });
  return root;
}

const partsOf = node => node.parts ??= [...node.children.values()].sort((a, b) => b.size - a.size);
const pathTo = node => node.parent ? [...pathTo(node.parent), node] : [];
const addressOf = (node, filter) =>
  "#" + new URLSearchParams([...pathTo(node).map(part => ["in", part.name]), ...filter ? [["find", filter]] : []]);

const breakable = name => name.split(/(?<=[.,(+])/).flatMap(piece => [piece, element("wbr", {})]);

function visibleParts(node, box) {
  const parts = partsOf(node);
  const seen = parts.filter(part => part.size / node.size * box.width * box.height >= kLeastTileArea);
  const rest = parts.slice(seen.length);
  if (rest.length < 2) return parts;
  const total = key => sum(rest, part => part[key]);
  return [...seen, {name: `${count(rest.length)} more`, parent: node, size: total("size"), methods: total("methods"), isRest: true}];
}

// Fills the box with strips along its shorter side. A strip takes parts while that makes its worst tile more square.
function layOut(parts, {x, y, width, height}) {
  const scale = width * height / sum(parts, part => part.size);
  const placed = [];
  while (placed.length < parts.length) {
    const side = Math.min(width, height);
    const thickness = strip => sum(strip, part => part.size) * scale / side;
    const worst = strip => {
      const square = thickness(strip) ** 2 / scale;
      return Math.max(strip[0].size / square, square / strip.at(-1).size);
    };
    const strip = [parts[placed.length]];
    for (let next; (next = parts[placed.length + strip.length]) && worst([...strip, next]) <= worst(strip);) strip.push(next);

    const across = thickness(strip);
    const isColumn = width >= height;
    let along = 0;
    for (const part of strip) {
      const length = part.size * scale / across;
      placed.push([part, isColumn ? {x, y: y + along, width: across, height: length} : {x: x + along, y, width: length, height: across}]);
      along += length;
    }
    if (isColumn) [x, width] = [x + across, width - across];
    else [y, height] = [y + across, height - across];
  }
  return placed;
}

class Treemap {
  constructor() {
    addEventListener("hashchange", () => this.show());
    addEventListener("resize", () => this.drawTiles());
    byId("find").oninput = event => location.replace(addressOf(this.node, event.target.value));
    this.show();
  }

  show() {
    const address = new URLSearchParams(location.hash.slice(1));
    const filter = address.get("find") ?? "";
    if (filter !== this.filter) this.root = buildTree(this.filter = filter);
    if (document.activeElement !== byId("find")) byId("find").value = filter;
    this.node = address.getAll("in").reduce((node, name) => node.children.get(name) ?? node, this.root);
    this.drawPath();
    this.drawTiles();
    this.drawList();
  }

  // A click on a method opens its type.
  link(part) {
    const target = part.children ? part : part.parent;
    return target === this.node ? undefined : addressOf(target, this.filter);
  }

  drawPath() {
    const steps = [this.root, ...pathTo(this.node)].map(node =>
      node === this.node ? element("b", {}, node.name) : element("a", {href: this.link(node)}, node.name));
    const totals = element("span", {className: "quiet"}, ` — ${bytes(this.node.size)} in ${counted(this.node.methods, "method")}`);
    byId("path").replaceChildren(...steps.flatMap((step, index) => index ? [" › ", step] : [step]), totals);
  }

  drawTiles() {
    const map = byId("treemap");
    const whole = {x: 0, y: 0, width: map.clientWidth, height: map.clientHeight};
    if (!this.node.size) return map.replaceChildren(note("No method has that in its name."));
    map.replaceChildren();
    for (const [index, [part, box]] of layOut(visibleParts(this.node, whole), whole).entries()) {
      const hue = kHues[index % kHues.length];
      map.append(this.tile(part, box, hue, ""));
      const inside = {x: box.x + 3, y: box.y + kTitleHeight, width: box.width - 6, height: box.height - kTitleHeight - 3};
      if (!part.children || Math.min(inside.width, inside.height) < kTitleHeight) continue;
      for (const [inner, innerBox] of layOut(visibleParts(part, inside), inside)) map.append(this.tile(inner, innerBox, hue, "inner"));
    }
  }

  tile(part, box, hue, level) {
    const href = this.link(part);
    const isLeaf = level || !part.children; // nothing is drawn on it
    const size = `${bytes(part.size)}, ${percent(part.size / this.root.size)} of all`;
    const tile = element(href ? "a" : "div", {
      className: `tile ${level} ${isLeaf ? "leaf" : "label"} ${part.isRest ? "rest" : ""}`,
      title: part.fullName ? `${part.fullName}\n${size}` : `${part.name}\n${size}, ${counted(part.methods, "method")}`,
      ...href && {href, tabIndex: -1}, // the list serves the keyboard
    });
    if (box.width > 40 && box.height > 20) tile.append(...isLeaf ? breakable(part.name) : [part.name]);
    if (isLeaf && box.width > 64 && box.height > 60) tile.append(element("div", {className: "quiet"}, bytes(part.size)));
    tile.style.cssText = `left: ${box.x}px; top: ${box.y}px; width: ${box.width}px; height: ${box.height}px; --hue: ${hue}`;
    return tile;
  }

  drawList() {
    byId("parts").replaceChildren();
    showList(byId("parts"), partsOf(this.node), 200, part => {
      const row = bar(part.name, bytes(part.size), part.size / this.node.size, this.link(part));
      row.firstChild.classList.toggle("whole", !part.children);
      return row;
    });
  }
}

new Treemap();
)js"
