R"js(
// The totals, the hot methods, the profiles and the times.
const kReasons = {
  "no-growth": "no larger than the call",
  "aggressive": "asks for it",
  "profitable": "worth its size",
  "unprofitable": "not worth its size",
  "over-budget": "the caller has grown enough",
  "too-much-il": "too much IL",
  "never-returns": "never returns",
  "needs-own-frame": "needs its own frame",
  "try-in-filter": "a try within a filter",
  "other-signature": "another signature",
};

function showTotals() {
  document.title = `${data.name}: aotc build report`;
  byId("name").append(data.name);
  byId("target").append(`aotc build report · ${data.target}`);
  const totals = [
    ["File", bytes(data.bytes)],
    ["Managed code", bytes(sum(data.methods, ([, , size]) => size))],
    ["Methods", count(data.methods.length)],
    ["Constructed types", count(data.types_constructed)],
    ["Build time", seconds(sum(data.stages, ([, time]) => time))],
    ["Profile matched", data.profiles.length ? percent(sum(data.profiles, ([, share]) => share) / data.profiles.length) : "no profile"],
  ];
  byId("totals").append(...totals.map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value))));
}

function describeRounds(method) {
  const sentences = [`Effort ${method.effort}: ${counted(method.rounds, "round")} of the repeatable phases.`];
  if (method.taken_back) sentences.push(`Taken back for making the code worse: ${counted(method.taken_back, "run")} of a phase.`);
  if (method.cycled) sentences.push("The rounds ended because phases undid each other.");
  for (const {effort, phase, reason} of method.bailouts ?? [])
    sentences.push(`An attempt with effort ${effort} bailed out in ${phase}: ${reason}.`);
  return sentences.join(" ");
}

// The calls in a method or, if it has no code, the calls of it.
function callTable(method) {
  const cell = (className, ...content) => element("td", {className}, ...content);
  const number = (value, digits) => cell("number", value?.toFixed(digits) ?? "");
  const row = call => element("tr", {},
    cell("", method.code_bytes ? call.callee : call.method, ...call.within ? [element("div", {className: "quiet"}, "within " + call.within)] : []),
    cell(call.inlined ? "yes" : "no", `${call.inlined ? "inlined" : "not inlined"}: ${kReasons[call.reason] ?? call.reason}`),
    number(call.frequency, 2), number(call.growth, 0), number(call.benefit, 1), number(call.merit, 2));
  const headings = [method.code_bytes ? "Callee" : "Caller", "Decision", "Frequency", "Growth", "Benefit", "Merit"]
    .map((text, index) => element("th", {className: index > 1 ? "number" : ""}, text));
  return element("table", {}, element("tr", {}, ...headings), ...method.calls.map(row));
}

function decisionsOf(method) {
  const summary = method.code_bytes ? describeRounds(method) : "It has no code of its own: every call was inlined or removed.";
  const block = element("div", {}, element("p", {}, summary));
  if (method.calls.length) block.append(callTable(method));
  if (method.calls.length < method.call_count)
    block.append(note(`These are the most frequent of ${count(method.call_count)} calls. A JSON report has them all.`));
  return block;
}

function showHotMethods() {
  const hasHeat = data.hot[0].heat > 0;
  byId("hot-title").append(hasHeat ? "Hot methods" : "Largest methods");
  byId("hot-note").append(hasHeat ? "Heat is a method's share of all that training executed." : "No profile says which methods are hot.",
    " Open one for its inlining and repeat decisions.");
  byId("hot").append(element("div", {className: "heading"}, label("Method"), ...["Heat", "Size", "Inlined", "Effort", "Rounds"].map(figure)));
  showList(byId("hot"), data.hot, 15, method => {
    const inlined = `${method.inlined_count} of ${method.call_count}`;
    const own = method.code_bytes ? [bytes(method.code_bytes), inlined, method.effort, method.rounds] : ["none", `${count(method.inlined_count)}×`, "", ""];
    const summary = element("summary", {}, label(method.name), ...[hasHeat ? percent(method.heat) : "", ...own].map(figure));
    const details = element("details", {}, filled(summary, method.heat));
    details.addEventListener("toggle", () => details.append(decisionsOf(method)), {once: true});
    return details;
  });
}

function showProfiles() {
  byId("profiles").append(
    note(data.profiles.length ? "How much of the work that each one counted lies in code that the program still has."
                              : "This build had none. Give it one with --train or --profile."),
    ...data.profiles.map(([name, share]) => bar(name, percent(share), share)));
}

function showTimes(place, times) {
  const total = sum(times, ([, time]) => time);
  place.append(...times.map(([name, time]) => bar(name, seconds(time), time / total)));
}

showTotals();
showHotMethods();
showProfiles();
showTimes(byId("stages"), data.stages);
showTimes(byId("phases"), data.phases.sort(([, a], [, b]) => b - a));
)js"
