// The data's types, and the pieces that both views are built from. Users' text only ever goes into text nodes.
// The page joins the scripts of this folder into one, so they share a scope.

/**
 * @typedef {{file: string, entry: string, stage: string, gpu: string}} Name
 * @typedef {{name: Name, part: string, wave: number, limit: string, warnings: number, figures: number[],
 *   before: number[] | null, verdict: "same" | "better" | "worse" | null, over: string[]}} Shader
 * @typedef {{counts: string, failure: string | null, removed: Name[],
 *   totals: Record<string, {before: number, after: number, better: number, worse: number}>}} Comparison
 * @typedef {{abi: string, folder: string, metrics: string[], shaders: Shader[],
 *   errors: {file: string, message: string}[], comparison: Comparison | null}} Costs
 * @typedef {Node | string | null | false} Child
 */

/** @type {Costs} */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "");
const ROW_HEIGHT = 22;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElement> & Record<string, unknown>} properties
 * @param {Child[]} children
 */
function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children.filter((child) => child !== null && child !== false));
  return made;
}

/** @param {string} className @param {Child[]} children */
function span(className, ...children) {
  return element("span", { className }, ...children);
}

/** @param {string} title @param {Child[]} children */
function card(title, ...children) {
  return element("section", {}, element("h2", {}, title), ...children);
}

/** @param {string[]} headings @param {Child[][]} rows */
function table(headings, rows) {
  const body = rows.map((row) => element("tr", {}, ...row.map((cell) => element("td", {}, cell))));
  return element("table", {}, element("tr", {}, ...headings.map((text) => element("th", {}, text))), ...body);
}

/** A signed difference, coloured by whether it is a loss.
 * @param {string} metric @param {number} before @param {number} after @param {boolean} isOver */
function difference(metric, before, after, isOver = false) {
  const isWorse = metric === "waves_per_simd" ? after < before : after > before;
  const className = `${isWorse ? "worse" : "better"}${isOver ? " over" : ""}`;
  const text = (after - before).toLocaleString("en", { signDisplay: "always" });
  return before !== after && element("small", { className, title: `was ${before}` }, text);
}

/** A scrolling list that holds only the rows in sight, so its length does not matter. */
class LongList {
  /** @param {string} id @param {HTMLElement} heading @param {(index: number) => HTMLElement} makeRow */
  constructor(id, heading, makeRow) {
    this.makeRow = makeRow;
    this.length = 0;
    this.body = element("div", {});
    this.node = element("div", { id, className: "list", tabIndex: 0, onscroll: () => this.draw() }, heading, this.body);
    new ResizeObserver(() => this.draw()).observe(this.node);
  }

  draw(length = this.length) {
    const margin = 8;
    this.length = length;
    this.body.style.height = `${length * ROW_HEIGHT}px`;
    const first = Math.max(0, Math.min(length, Math.floor(this.node.scrollTop / ROW_HEIGHT)) - margin);
    const count = Math.min(length - first, Math.ceil(this.node.clientHeight / ROW_HEIGHT) + 2 * margin);
    this.body.style.paddingTop = `${first * ROW_HEIGHT}px`;
    this.body.replaceChildren(...Array.from({ length: count }, (_, offset) => this.makeRow(first + offset)));
  }

  /** Scrolls to a row unless it is in sight. @param {number} index */
  reveal(index) {
    const top = index * ROW_HEIGHT - this.node.scrollTop;
    if (top < 0 || top > this.node.clientHeight - 2 * ROW_HEIGHT) this.node.scrollTop += top - this.node.clientHeight / 3;
    this.draw();
  }
}

/** @type {Map<string, PromiseWithResolvers<unknown>>} */
const parts = new Map();

/** @param {string} name */
function loadPart(name) {
  if (!parts.has(name)) {
    const loading = Promise.withResolvers();
    const onerror = () => loading.reject(new Error(`The file ${report.folder}/${name} is missing.`));
    parts.set(name, loading);
    document.head.append(element("script", { src: `${report.folder}/${name}`, onerror }));
  }
  return parts.get(name)?.promise;
}

Object.assign(window, {
  /** Each part's script calls this. @param {string} name @param {unknown} content */
  receivePart: (name, content) => parts.get(name)?.resolve(content),
});
