// The first view: the verdict, and a table of every shader.

/** @typedef {{title: string, width: string, key: (shader: Shader) => string | number,
 *   cell: (shader: Shader) => HTMLElement}} Column */

/** @param {Shader} shader */
function standing(shader) {
  if (shader.over.length > 0) return "failed";
  return shader.verdict ?? "added";
}

/** @param {string} title @param {string} width @param {(shader: Shader) => string | number} key @returns {Column} */
function plainColumn(title, width, key, className = "") {
  return { title, width, key, cell: (shader) => span(className, String(key(shader) || "")) };
}

/** @param {string} title @param {string} metric @param {string} width @param {() => boolean} byChange @returns {Column} */
function metricColumn(title, metric, width, byChange) {
  const at = report.metrics.indexOf(metric);
  /** @param {Shader} shader */
  const values = (shader) => [(shader.before ?? shader.figures)[at], shader.figures[at]];
  return {
    title,
    width,
    key(shader) {
      const [before, after] = values(shader);
      return byChange() ? (after - before) / Math.max(before, 1) : after;
    },
    cell(shader) {
      const [before, after] = values(shader);
      return span("number", difference(metric, before, after, shader.over.includes(metric)), after.toLocaleString("en"));
    },
  };
}

/** @param {() => boolean} byChange @returns {Column[]} */
function columns(byChange) {
  const numbers = new Map(report.shaders.map((shader, index) => [shader, index]));
  const standings = ["same", "better", "added", "worse", "failed"];
  /** @type {Record<string, string>} */
  const colours = { same: "faint", better: "better", added: "notice", worse: "worse", failed: "worse over" };
  /** @type {Column} */
  const file = {
    title: "file",
    width: "minmax(180px, 1fr)",
    key: (shader) => shader.name.file,
    // A long path is cut at its start.
    cell: (shader) =>
      element("a", { href: `#${numbers.get(shader)}`, title: shader.name.file }, element("bdi", {}, shader.name.file)),
  };
  /** @type {Column} */
  const change = {
    title: "change",
    width: "80px",
    key: (shader) => standings.indexOf(standing(shader)),
    cell: (shader) => span(colours[standing(shader)], standing(shader)),
  };
  /** Leaves the room of a column of zeros to the file names. @param {string} title @param {string} metric */
  const ifUsed = (title, metric) => {
    const at = report.metrics.indexOf(metric);
    const isUsed = report.shaders.some((shader) => shader.figures[at] || shader.before?.[at]);
    return isUsed ? [metricColumn(title, metric, "76px", byChange)] : [];
  };
  return [
    file,
    plainColumn("entry", "80px", (shader) => shader.name.entry),
    plainColumn("stage", "80px", (shader) => shader.name.stage),
    plainColumn("gpu", "76px", (shader) => shader.name.gpu),
    ...(report.comparison ? [change] : []),
    metricColumn("instructions", "instructions", "108px", byChange),
    metricColumn("cycles", "cycles", "108px", byChange),
    metricColumn("VGPRs", "vgprs", "76px", byChange),
    metricColumn("SGPRs", "sgprs", "68px", byChange),
    ...ifUsed("spills", "vgpr_spills"),
    ...ifUsed("scratch", "scratch_bytes"),
    ...ifUsed("LDS", "lds_bytes"),
    metricColumn("waves", "waves_per_simd", "70px", byChange),
    plainColumn("limited by", "92px", (shader) => shader.limit),
    plainColumn("warnings", "92px", (shader) => shader.warnings, "number notice"),
  ];
}

function overviewCards() {
  const { comparison, errors } = report;
  /** @param {string} title @param {string[]} lines */
  const listing = (title, lines) => {
    const items = element("ul", {});
    for (const line of lines) items.append(element("li", {}, line));
    return lines.length > 0 && Object.assign(card(`${title}: ${lines.length}`, items), { className: "wide" });
  };
  const totals = ["instructions", "cycles", "vgprs", "waves_per_simd"].flatMap((metric) => {
    const total = comparison?.totals[metric];
    if (!total) return [];
    const [before, after, better, worse] = [total.before, total.after, total.better, total.worse];
    const counts = [better, worse].map(String);
    return [[metric, before.toLocaleString("en"), after.toLocaleString("en"), difference(metric, before, after), ...counts]];
  });
  return element(
    "div",
    { className: "cards" },
    comparison && card("Totals", table(["", "before", "after", "", "better", "worse"], totals)),
    listing("Not compiled", errors.map((error) => `${error.file}: ${error.message}`)),
    listing("Removed", (comparison?.removed ?? []).map((name) => `${name.file} (${name.entry}, ${name.gpu})`)),
  );
}

function overview() {
  const { comparison, shaders } = report;
  /** @type {Record<string, (shader: Shader) => boolean>} */
  const choices = {
    "all shaders": () => true,
    "with warnings": (shader) => shader.warnings > 0,
    "below full occupancy": (shader) => shader.limit !== "hardware",
    ...(comparison && {
      "over a threshold": (shader) => shader.over.length > 0,
      worse: (shader) => shader.verdict === "worse",
      better: (shader) => shader.verdict === "better",
      added: (shader) => shader.verdict === null,
    }),
  };
  /** @param {string[]} texts */
  const options = (texts) => texts.map((text) => element("option", {}, text));
  const words = element("input", { type: "search", ariaLabel: "Filter", placeholder: "Filter by file, entry, stage or GPU" });
  const choice = element("select", { ariaLabel: "Show" }, ...options(Object.keys(choices)));
  const order = element("select", { ariaLabel: "Sort", hidden: !comparison }, ...options(["sort by value", "sort by change"]));
  const count = element("span", { id: "count", className: "faint" });
  const all = columns(() => order.selectedIndex === 1);
  const texts = shaders.map((shader) => Object.values(shader.name).join(" ").toLowerCase());
  let sorted = all.find((column) => column.title === "change") ?? all[0];
  let descending = Boolean(comparison);
  let shown = shaders;

  const heading = element("div", { className: "row heading", role: "row" });
  const list = new LongList("shaders", heading, (index) =>
    element("div", { className: "row", role: "row" }, ...all.map((column) => column.cell(shown[index]))),
  );
  list.node.role = "table";
  list.node.style.setProperty("--columns", all.map((column) => column.width).join(" "));

  /** @param {Column} column */
  const headingCell = (column) => {
    const onclick = () => {
      descending = column === sorted ? !descending : shaders.some((shader) => typeof column.key(shader) === "number");
      sorted = column;
      update();
    };
    const isNumber = shaders.length > 0 && column.cell(shaders[0]).classList.contains("number");
    const ariaSort = column === sorted ? (descending ? "descending" : "ascending") : null;
    const arrow = column === sorted && (descending ? " ↓" : " ↑");
    const button = element("button", { onclick }, column.title, arrow);
    return element("span", { className: isNumber ? "number" : "", role: "columnheader", ariaSort }, button);
  };
  const update = () => {
    const wanted = words.value.toLowerCase().split(/\s+/);
    const kept = shaders.filter((shader, at) => choices[choice.value](shader) && wanted.every((word) => texts[at].includes(word)));
    const keyed = kept.map((shader) => ({ shader, key: sorted.key(shader) }));
    keyed.sort((a, b) => (Number(a.key > b.key) - Number(a.key < b.key)) * (descending ? -1 : 1));
    shown = keyed.map(({ shader }) => shader);
    count.textContent = `${shown.length.toLocaleString("en")} of ${shaders.length.toLocaleString("en")}`;
    heading.replaceChildren(...all.map(headingCell));
    list.node.scrollTop = 0;
    list.draw(shown.length);
  };
  words.oninput = choice.oninput = order.oninput = update;
  update();

  const hasFailed = Boolean(comparison?.failure) || report.errors.length > 0;
  const verdict = comparison && span(hasFailed ? "worse over" : "better over", hasFailed ? "Failed." : "Passed.");
  const note = `ABI: ${report.abi}. Waves are per SIMD; cycles are an estimate.`;
  return element(
    "main",
    {},
    element("div", { className: "bar" }, element("h1", {}, "Shader costs"), verdict, comparison && span("", comparison.counts)),
    overviewCards(),
    element("div", { className: "bar" }, words, choice, order, count, span("faint", note)),
    list.node,
  );
}
