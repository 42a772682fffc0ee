R"css(
:root {
  color-scheme: light dark;
  --page: #f4f5f7; --card: #fff; --ink: #1c2330; --quiet: #5f6b7c; --line: #e2e6ec;
  --accent: #2f62d0; --bar: #d9e4fb; --yes: #17753f; --no: #a8480f; --group: 80%; --tile: 91%;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #12151b; --card: #1b2029; --ink: #e4e8ef; --quiet: #97a2b3; --line: #2c3442;
    --accent: #86abff; --bar: #283d68; --yes: #6fd39a; --no: #f0a673; --group: 22%; --tile: 31%;
  }
}
* { box-sizing: border-box; }
body { max-width: 1400px; margin: 0 auto; padding: 24px; font: 14px/1.45 system-ui, sans-serif; background: var(--page); color: var(--ink); }
h1 { margin: 0 0 16px; font-size: 28px; overflow-wrap: anywhere; }
h2 { margin: 0 0 6px; font-size: 17px; }
p { margin: 0 0 8px; }
a { color: var(--accent); text-decoration: none; }
a:hover { text-decoration: underline; }
section, #totals > div { padding: 16px 20px; background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
section { min-width: 0; margin-bottom: 16px; }
button, input { padding: 5px 12px; font: inherit; color: inherit; background: var(--page); border: 1px solid var(--line); border-radius: 6px; }
button { margin-top: 8px; cursor: pointer; }
.quiet, dt, th, .heading { color: var(--quiet); }
.yes { color: var(--yes); }
.no { color: var(--no); }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.label { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.columns { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 0 16px; align-items: start; }

#totals { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 16px; margin: 0 0 16px; }
#totals > div { padding: 12px 20px; }
dd { margin: 0; font-size: 22px; font-weight: 600; }

.bar { display: flex; gap: 12px; margin: 2px 0; padding: 2px 8px; color: inherit; border-radius: 4px; }
.bar .label { flex: 1; }
.bar, summary { background: linear-gradient(90deg, var(--bar) var(--share), transparent var(--share)); }

.toolbar { display: flex; flex-wrap: wrap; gap: 8px; justify-content: space-between; align-items: center; margin-bottom: 10px; }
#path { overflow-wrap: anywhere; }
#find { width: 280px; }
.sizes { display: grid; grid-template-columns: minmax(0, 1fr) 360px; gap: 16px; }
#treemap { position: relative; height: 520px; }
#parts { max-height: 520px; overflow-y: auto; }
#parts .whole { white-space: normal; overflow-wrap: anywhere; }
.tile { position: absolute; padding: 2px 5px; font-size: 12px; color: var(--ink); border: 1px solid var(--card); border-radius: 4px; background: hsl(var(--hue) 55% var(--group)); }
.tile.inner { border-color: hsl(var(--hue) 55% var(--group)); background: hsl(var(--hue) 55% var(--tile)); }
.tile.leaf { overflow: hidden; line-height: 1.3; text-overflow: ellipsis; }
.tile .quiet { color: inherit; opacity: .7; }
.tile.rest { filter: saturate(.25); }
.tile:empty { padding: 0; }
.tile.label { font-weight: 600; }
a.tile:hover { text-decoration: none; filter: brightness(1.06); }

summary, .heading { display: grid; grid-template-columns: minmax(0, 1fr) repeat(5, 84px); gap: 8px; padding: 4px 8px; }
summary { cursor: pointer; border-radius: 4px; }
summary .label::before { content: "▸ "; color: var(--quiet); }
details { padding: 2px 0; border-top: 1px solid var(--line); }
details[open] summary .label { white-space: normal; overflow-wrap: anywhere; }
details[open] summary .label::before { content: "▾ "; }
details > div { padding: 8px 8px 8px 22px; overflow-x: auto; }
table { width: 100%; font-size: 13px; border-collapse: collapse; }
th, td { padding: 3px 8px; font-weight: normal; text-align: left; vertical-align: top; border-top: 1px solid var(--line); }
td:first-child { overflow-wrap: anywhere; }
td:nth-child(2) { white-space: nowrap; }

@media (max-width: 900px) {
  .sizes, .columns { grid-template-columns: minmax(0, 1fr); }
  summary, .heading { grid-template-columns: minmax(0, 1fr) repeat(2, 72px); }
  summary > :nth-child(n + 4), .heading > :nth-child(n + 4) { display: none; }
}
)css"
