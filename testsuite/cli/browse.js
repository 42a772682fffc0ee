// Uses the page of reports.sh as a reader would, and leaves the outcome in its title.
(async () => {
  const name = `</` + `script><!` + `--<img src=x onerror="y">&amp;'größe日本\uFFFD(System.Int32)`;
  const all = selector => [...document.querySelectorAll(selector)];
  const text = selector => document.querySelector(selector).textContent;
  const expect = (holds, what) => { if (!holds) throw new Error("not so: " + what); };
  const after = (target, event, act) => new Promise(resolve => { target.addEventListener(event, resolve, {once: true}); act(); });
  const open = (selector, label) => after(window, "hashchange", () => all(selector).find(link => link.firstChild?.textContent === label).click());
  const filter = words => after(window, "hashchange", () => {
    Object.assign(document.querySelector("#find"), {value: words}).dispatchEvent(new Event("input"));
  });
  const checkTiles = () => {
    const area = box => box.getBoundingClientRect().width * box.getBoundingClientRect().height;
    const covered = all(".tile:not(.inner)").reduce((total, tile) => total + area(tile), 0) / area(all("#treemap")[0]);
    expect(Math.abs(covered - 1) < 0.02, "the tiles fill the map");
    expect(all("*").length < 10000, "only what is in view is drawn");
  };

  try {
    expect(text("h1") === `<b>"&`, "the heading is the output's name");
    expect(text("#profiles").includes("training run 1100.0%"), "the profile's share is shown");
    expect(text("#stages").includes("link") && text("#phases").includes("inline"), "the times are shown");
    expect(text("summary .label") === "Odd.Names::" + name, "the hottest method is first");
    await after(all("details")[0], "toggle", () => all("summary")[0].click());
    expect(/rounds? of the repeatable.*Odd.Names::Twice\(System.Int32\)inlined: no larger/.test(text("details > div")), "it opens to its decisions");

    for (let depth = 0; depth < 3; depth++) {
      checkTiles();
      await after(window, "hashchange", () => all("a.tile")[0].click());
    }
    checkTiles();
    await open("#path a", "All");
    await filter("GRÖßE日本");
    expect(text("#path").endsWith("in 1 method"), "the filter leaves one method");
    for (const label of ["odd", "Odd", "Names"]) await open("a.tile:not(.inner)", label);
    expect(text(".tile").startsWith(name) && text("#parts .label") === name, "its name is text");
    await after(window, "hashchange", () => history.back());
    expect(text("#path b") === "Odd", "Back goes up");

    await open("#path a", "All");
    await filter("Overload");
    if (data.methods.length > 80000) {
      for (let depth = 0; depth < 3; depth++) await after(window, "hashchange", () => all("#parts a")[0].click());
      checkTiles();
      all("#parts button")[0].click();
      expect(all("#parts .bar").length === 400, "a long list comes in parts");
    }
    expect(all("img").length === 0, "no name became markup");
    document.title = "all is well";
  } catch (error) {
    document.title = error;
  }
})();
