// Opens real reports from `file:` in headless Chromium.
//
//   WAVESMITH    the command [default: the workspace's debug build]
//   CHROMIUM     the browser [default: `chromium` on PATH]
//   SCREENSHOTS  a folder for pictures of each view

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium, type Page } from "playwright-core";

const root = resolve(import.meta.dirname, "../../..");
const wavesmith = resolve(process.env.WAVESMITH ?? join(root, "target/debug/wavesmith"));
const onPath = (process.env.PATH ?? "").split(delimiter).map((place) => join(place, "chromium"));
const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
assert.ok(executablePath, "install chromium, or set CHROMIUM");

const MARKUP = `</script><img src=x onerror="document.title='broken'">`;
const ODD_NAME = `<img src=x onerror=alert(1)>"'.comp`;
const blur = (taps: number) => `#version 450
// ${MARKUP}
const uint TAPS = ${taps};
layout(local_size_x = 64) in;
layout(binding = 0) buffer B { vec4 data[]; };
layout(push_constant) uniform P { uint count; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    vec4 sums[TAPS];
    for (uint t = 0; t < TAPS; t++) sums[t] = vec4(t);
    for (uint i = 0; i < count; i++) {
        vec4 weight = sqrt(data[id + i]);
        for (uint t = 0; t < TAPS; t++) sums[t] = sums[t].yzwx * weight;
    }
    for (uint t = 0; t < TAPS; t++) data[id * TAPS + t] = sums[t];
}
`;

const folder = mkdtempSync(join(tmpdir(), "wavesmith-report-"));
const stats = (...options: string[]) => spawnSync(wavesmith, ["stats", "shaders", ...options], { cwd: folder }).status;
const shader = (name: string, text: string | Buffer) => writeFileSync(join(folder, "shaders", name), text);
mkdirSync(join(folder, "shaders"));
for (const name of ["lit.wgsl", "saxpy.comp", "spheres.frag"]) shader(name, readFileSync(join(root, "examples", name)));
shader("blur.comp", blur(4));
assert.equal(stats("-o", "base.json"), 0);
shader("blur.comp", blur(14));
shader(ODD_NAME, blur(1));
rmSync(join(folder, "shaders/saxpy.comp"));
assert.equal(stats("--baseline", "base.json", "--html", "report"), 1);

const flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
const browser = await chromium.launch({ executablePath, args: flags });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Fails on any error in the page, and on any request that leaves the disk. */
async function visit(file: string, look: (page: Page) => Promise<void>, colorScheme: "light" | "dark" = "light") {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, offline: true, colorScheme });
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => /^(file|data):/.test(request.url()) || faults.push(request.url()));
  await page.goto(pathToFileURL(join(folder, "report", file)).href);
  await look(page);
  assert.deepEqual(faults, []);
  assert.equal(await page.locator("img").count(), 0);
  await page.close();
}

async function photograph(page: Page, name: string) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}

const files = (page: Page) => page.locator("#shaders a").allTextContents();

test("the table starts with the failure, and sorts and filters", () =>
  visit("index.html", async (page) => {
    await page.getByText("4 compared: 1 worse (1 over a threshold)").waitFor();
    await page.getByText("shaders/saxpy.comp (main, gfx1100)").waitFor();
    assert.deepEqual((await files(page)).slice(0, 2), ["shaders/blur.comp", `shaders/${ODD_NAME}`]);
    await photograph(page, "overview");
    await page.getByRole("button", { name: "instructions" }).click();
    assert.equal((await files(page))[0], "shaders/spheres.frag");
    await page.getByRole("button", { name: "instructions" }).click();
    assert.equal((await files(page)).at(-1), "shaders/spheres.frag");
    await page.getByLabel("Filter").fill("LIT vertex");
    assert.deepEqual(await files(page), ["shaders/lit.wgsl"]);
    await page.getByLabel("Filter").fill("");
    await page.getByLabel("Show").selectOption("over a threshold");
    assert.deepEqual(await files(page), ["shaders/blur.comp"]);
  }));

test("a shader opens at its edit, and source and code lead to each other", () =>
  visit("index.html", async (page) => {
    const chosenLine = () => page.locator("#source .chosen > :last-child").textContent();
    await page.getByRole("link", { name: "shaders/blur.comp" }).click();
    assert.equal(await chosenLine(), "const uint TAPS = 14;");
    assert.equal(await page.locator("#source .edited").count(), 1);
    await page.locator("#source").getByText(MARKUP).waitFor();

    await page.locator("#source").getByText("vec4 weight").click();
    assert.match((await page.locator("#code .chosen").allTextContents()).join(), /v_sqrt_f32/);
    await page.locator("#code").getByText("v_mul_f32").first().click();
    assert.match((await chosenLine()) ?? "", /yzwx \* weight/);
    await page.locator("#peak button").click();
    assert.match((await page.locator("#peak").textContent()) ?? "", /peak of \d\d VGPRs shaders\/blur.comp:1[34]/);
    await photograph(page, "shader");
    const plot = await page.locator("#pressure").boundingBox();
    await page.locator("#pressure").click({ position: { x: (plot?.width ?? 0) - 30, y: 50 } });
    assert.match((await chosenLine()) ?? "", /data\[id \* TAPS/);

    await page.goBack();
    await page.getByLabel("Filter").waitFor();
  }));

test("a vertex shader shows its position-only cost", () =>
  visit(
    "index.html",
    async (page) => {
      await page.getByLabel("Filter").fill("vertex");
      await page.getByRole("link", { name: "lit.wgsl" }).click();
      await page.getByText("position only").first().waitFor();
      await photograph(page, "vertex-dark");
    },
    "dark",
  ));

test("10,000 shaders put only the rows in sight in the page", () => {
  const html = readFileSync(join(folder, "report/index.html"), "utf8");
  const multiplied = html.replace(/(?<=type="application\/json">).*?(?=<\/script>)/s, (json) => {
    const data = JSON.parse(json);
    const [model] = data.shaders;
    data.shaders = Array.from({ length: 10_000 }, (_, n) => ({ ...model, name: { ...model.name, file: `v${n}.spv` } }));
    return JSON.stringify(data);
  });
  writeFileSync(join(folder, "report/large.html"), multiplied);
  return visit("large.html", async (page) => {
    await page.locator("#shaders").evaluate((list) => list.scrollTo(0, list.scrollHeight));
    await page.getByRole("link", { name: "v9999.spv" }).click();
    await page.getByRole("link", { name: "All shaders" }).click();
    await page.getByRole("link", { name: "v9999.spv" }).waitFor();
    assert.ok((await files(page)).length < 100);
    await page.getByLabel("Filter").fill("v123");
    assert.equal(await page.locator("#count").textContent(), "11 of 10,000");
  });
});
