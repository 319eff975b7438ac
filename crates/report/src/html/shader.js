// The second view: one shader's figures, its register pressure, and its source beside its machine code.

/**
 * @typedef {[file: number, line: number]} Place
 * @typedef {[offset: number, label: string | null, text: string, unit: string | null, vgprs: number, sgprs: number,
 *   place: Place | null]} Instruction
 * @typedef {{files: [name: string, part: string | null][], code: Instruction[], peak: number,
 *   warnings: [kind: string, message: string, place: Place | null][],
 *   edits: [file: number, line: number, lines: number][], paths: [unit: string, shortest: number, longest: number][],
 *   hasLoops: boolean, advice: string | null, goal: [vgprs: number, waves: number] | null,
 *   positionOnly: number[] | null}} Detail
 */

/** @param {string} tag @param {Record<string, string | number>} attributes */
function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

/** The live registers at each instruction. @param {Detail} detail @param {(index: number) => void} choose */
function pressurePlot({ code, peak, goal }, choose) {
  const top = 1.08 * code.reduce((most, inst) => Math.max(most, inst[4], inst[5]), goal?.[0] ?? 1);
  const node = shape("svg", { id: "pressure", viewBox: `0 ${-top} ${code.length} ${top}`, preserveAspectRatio: "none" });
  /** @param {4 | 5} bank */
  const steps = (bank) => `M0 0${code.map((inst) => `V${-inst[bank]}h1`).join("")}V0`;
  /** @param {number} index */
  const upright = (index) => `M${index + 0.5} 0V${-top}`;
  const cursor = shape("path", { class: "cursor" });
  node.append(
    shape("path", { class: "vgprs", d: steps(4) }),
    shape("path", { class: "sgprs", d: steps(5) }),
    shape("path", { class: "goal", d: goal ? `M0 ${-goal[0]}H${code.length}` : "" }),
    shape("path", { class: "peak", d: upright(peak) }),
    cursor,
  );
  node.addEventListener("click", (event) => {
    const box = node.getBoundingClientRect();
    choose(Math.min(code.length - 1, Math.floor(((event.clientX - box.left) / box.width) * code.length)));
  });
  return { node, mark: (/** @type {number} */ index) => cursor.setAttribute("d", index < 0 ? "" : upright(index)) };
}

/** Source and code in two lists. Choosing a row in either marks its partners in the other. */
class Panes {
  /** @param {Detail} detail @param {string[][]} texts The lines of each file. */
  constructor(detail, texts) {
    this.detail = detail;
    this.texts = texts;
    /** The instructions of each `file,line`. */
    this.byLine = Map.groupBy(detail.code.keys(), (index) => String(detail.code[index][6]));
    /** @type {Place | null} */
    this.place = null;
    this.instruction = -1;
    this.plot = pressurePlot(detail, (index) => this.chooseInstruction(index));
    /** @param {string[]} numbers @param {string} last */
    const heading = (numbers, last) =>
      element("div", { className: "row heading" }, ...numbers.map((text) => span("number", text)), span("", last));
    this.source = new LongList("source", heading(["line", "instr", "VGPR"], ""), (index) => this.sourceRow(index + 1));
    this.code = new LongList("code", heading(["offset", "VGPR", "SGPR", "line"], ""), (index) => this.codeRow(index));
    const names = detail.files.map(([name]) => element("option", {}, name));
    this.file = element("select", { ariaLabel: "Source file", hidden: names.length === 0, oninput: () => this.draw() }, ...names);
    this.missing = span("notice");
    /** @param {LongList} list @param {Child[]} bar */
    const pane = (list, ...bar) =>
      element("div", { className: "pane" }, element("div", { className: "bar" }, ...bar), list.node);
    const hint = span("faint", "Machine code, with live registers. Click a row on either side.");
    this.node = element("div", { className: "panes" }, pane(this.source, this.file, this.missing), pane(this.code, hint));
  }

  draw() {
    const lines = this.texts[this.file.selectedIndex] ?? [];
    this.missing.textContent = lines.length > 0 ? "" : "No source text. Compile the SPIR-V with debug information (-g).";
    this.source.draw(lines.length);
    this.code.draw(this.detail.code.length);
  }

  /** @param {number} line */
  sourceRow(line) {
    const file = this.file.selectedIndex;
    const own = this.byLine.get(String([file, line])) ?? [];
    const live = own.reduce((most, index) => Math.max(most, this.detail.code[index][4]), 0);
    const row = element(
      "div",
      { className: "row", onclick: () => this.chooseLine([file, line]) },
      span("number faint", String(line)),
      ...[own.length, live].map((count) => span("number", own.length > 0 && String(count))),
      span("", this.texts[file][line - 1]),
    );
    const isEdited = this.detail.edits.some(([at, first, count]) => at === file && line >= first && line < first + count);
    row.classList.toggle("edited", isEdited);
    row.classList.toggle("chosen", String(this.place) === String([file, line]));
    return row;
  }

  /** @param {number} index */
  codeRow(index) {
    const [offset, label, text, unit, vgprs, sgprs, place] = this.detail.code[index];
    const row = element(
      "div",
      { className: "row", title: place ? this.name(place) : "", onclick: () => this.chooseInstruction(index) },
      span("number faint", offset.toString(16).padStart(4, "0")),
      ...[vgprs, sgprs].map((count) => span("number", String(count))),
      span("number faint", place && String(place[1])),
      span(unit ?? "faint", label && element("b", {}, `${label}: `), text),
    );
    row.classList.toggle("chosen", index === this.instruction || (place !== null && String(place) === String(this.place)));
    return row;
  }

  /** @param {Place} place */
  name([file, line]) {
    return `${this.detail.files[file][0]}:${line}`;
  }

  /** A button that goes to a line. @param {Place} place */
  link(place, onclick = () => this.chooseLine(place)) {
    return element("button", { className: "link", onclick }, this.name(place));
  }

  /** Choosing a line again goes on to its next run of instructions. @param {Place} place */
  chooseLine(place) {
    const own = this.byLine.get(String(place)) ?? [];
    const isAgain = String(place) === String(this.place);
    const next = own.find((index, at) => isAgain && index > this.instruction && own[at - 1] !== index - 1);
    this.show(place, next ?? own[0] ?? -1);
  }

  /** @param {number} index */
  chooseInstruction(index) {
    this.show(this.detail.code[index][6], index);
  }

  /** @param {Place | null} place @param {number} instruction */
  show(place, instruction) {
    [this.place, this.instruction] = [place, instruction];
    if (place) this.file.selectedIndex = place[0];
    this.draw();
    if (place) this.source.reveal(place[1] - 1);
    if (instruction >= 0) this.code.reveal(instruction);
    this.plot.mark(instruction);
  }
}

/** Two tables, so that they stay low. @param {Shader} shader @param {Detail} detail */
function figureCards({ figures, before, over }, { positionOnly }) {
  const headings = ["", "", ...(before ? ["change"] : []), ...(positionOnly ? ["position only"] : [])];
  /** @param {string} metric */
  const row = (metric) => {
    const at = report.metrics.indexOf(metric);
    const change = before ? [difference(metric, before[at], figures[at], over.includes(metric))] : [];
    return [metric, figures[at].toLocaleString("en"), ...change, ...(positionOnly ? [String(positionOnly[at])] : [])];
  };
  const work = ["instructions", "cycles", "code_bytes", "valu", "salu", "vmem", "smem"];
  const resources = ["waves_per_simd", "vgprs", "sgprs", "lds_bytes", "scratch_bytes", "vgpr_spills", "sgpr_spills"];
  return [work, resources].map((metrics) => element("section", {}, table(headings, metrics.map(row))));
}

/** @param {Shader} shader @param {Detail} detail @param {Panes} panes */
function findings(shader, detail, panes) {
  const items = [
    ...detail.edits.map(([file, line, lines]) => [lines > 0 ? "Edited: " : "Lines were removed before ", panes.link([file, line])]),
    ...detail.warnings.map(([, message, place]) => [span("notice", "Warning: "), place && panes.link(place), ` ${message}`]),
  ];
  const limit = shader.limit === "hardware" ? "Every wave slot is full." : `Occupancy is limited by ${shader.limit}`;
  const advice = shader.limit === "hardware" ? limit : `${limit}${detail.advice ? `: ${detail.advice}` : ""}.`;
  const list = element("ul", {}, ...[[advice], ...items].map((item) => element("li", {}, ...item)));
  return Object.assign(card("Findings", list), { className: "wide", id: "findings" });
}

/** Gives the view, and what to call once it is in the page. @param {Shader} shader */
async function shaderView(shader) {
  const detail = /** @type {Detail} */ (await loadPart(shader.part));
  const texts = await Promise.all(detail.files.map(async ([, part]) => (part ? String(await loadPart(part)).split("\n") : [])));
  const panes = new Panes(detail, texts);
  const { file, entry, stage, gpu } = shader.name;
  const [, , , , peakVgprs, , peakPlace] = detail.code[detail.peak];
  const showPeak = () => panes.chooseInstruction(detail.peak);
  const paths = detail.paths.filter(([, , longest]) => longest > 0).map((path) => path.map(String));
  const legend = element(
    "div",
    { className: "bar" },
    element("h2", {}, "Live registers"),
    span("vmem", "■ VGPRs"),
    span("faint", "— SGPRs"),
    detail.goal && span("better", `- - ${detail.goal[0]} VGPRs for ${detail.goal[1]} waves`),
    element("span", { id: "peak" }, span("worse", `| peak of ${peakVgprs} VGPRs `), peakPlace && panes.link(peakPlace, showPeak)),
  );
  const node = element(
    "main",
    {},
    element(
      "div",
      { className: "bar" },
      element("a", { href: "#" }, "← All shaders"),
      element("h1", {}, file),
      span("faint", `${entry}, ${stage}, ${gpu}, wave${shader.wave}, ${report.abi} ABI`),
      shader.over.length > 0 && span("worse over", `Over the threshold for ${shader.over.join(", ")}`),
    ),
    element(
      "div",
      { className: "cards" },
      ...figureCards(shader, detail),
      element("section", {}, table([detail.hasLoops ? "cycles, one trip a loop" : "cycles by path", "shortest", "longest"], paths)),
      findings(shader, detail, panes),
    ),
    element("div", { className: "cards" }, element("section", { className: "wide" }, legend, panes.plot.node)),
    panes.node,
  );
  const [edit] = detail.edits;
  return { node, start: edit ? () => panes.chooseLine([edit[0], edit[1]]) : showPeak };
}
