R"js(
// What the rest of the script is built from. Strings enter the page only as text nodes and plain attributes.
"use strict";
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const sum = (items, measure) => items.reduce((total, item) => total + measure(item), 0);
const count = new Intl.NumberFormat("en").format;
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = share => (share > 0 && share < 0.0005 ? "<0.1" : (share * 100).toFixed(1)) + "%";
const seconds = time => time < 1 ? (time * 1000).toFixed(time < 0.01 ? 1 : 0) + " ms" : time.toFixed(2) + " s";
const bytes = size =>
  size < 1024 ? size + " B" : size < 2 ** 20 ? (size / 1024).toFixed(1) + " KiB" : (size / 2 ** 20).toFixed(2) + " MiB";

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const note = text => element("p", {className: "quiet"}, text);
const label = text => element("span", {className: "label", title: text}, text);
const figure = text => element("span", {className: "number"}, text);

function filled(row, share) {
  row.style.setProperty("--share", (share * 100 || 0) + "%");
  return row;
}

function bar(name, value, share, href) {
  const row = element(href ? "a" : "div", {className: "bar", ...href && {href}}, label(name), figure(value));
  return filled(row, share);
}

// Draws `step` items at a time, so that a list may be of any length.
function showList(place, items, step, draw, from = 0) {
  place.append(...items.slice(from, from + step).map(draw));
  const left = items.length - from - step;
  if (left <= 0) return;
  const more = element("button", {}, `Show more (${count(left)} left)`);
  more.onclick = () => {
    more.remove();
    showList(place, items, step, draw, from + step);
  };
  place.append(more);
}
)js"
