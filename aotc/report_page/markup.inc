R"html(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>aotc build report</title>
<header>
  <p id="target" class="quiet"></p>
  <h1 id="name"></h1>
  <dl id="totals"></dl>
</header>
<noscript><p>This page draws the report with JavaScript.</p></noscript>
<main>
  <section>
    <h2>Size of managed code</h2>
    <div class="toolbar">
      <nav id="path" aria-label="Place in the treemap"></nav>
      <input id="find" type="search" placeholder="Only methods whose name has…" aria-label="Filter the methods">
    </div>
    <div class="sizes"><div id="treemap"></div><div id="parts"></div></div>
  </section>
  <section>
    <h2 id="hot-title"></h2>
    <p id="hot-note" class="quiet"></p>
    <div id="hot"></div>
  </section>
  <div class="columns">
    <div>
      <section><h2>Profile</h2><div id="profiles"></div></section>
      <section><h2>Time by stage</h2><p class="quiet">By the clock, in order.</p><div id="stages"></div></section>
    </div>
    <section><h2>Time by phase</h2><p class="quiet">Summed over methods and threads.</p><div id="phases"></div></section>
  </div>
</main>
)html"
