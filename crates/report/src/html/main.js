// Shows the view that the address names: `#N` is the Nth shader.

const home = overview();
/** @type {HTMLElement | undefined} */
let opened;
/** A hidden list forgets how far it was scrolled. */
let scrolled = 0;

async function route() {
  const address = location.hash;
  const shader = address.length > 1 ? report.shaders[Number(address.slice(1))] : undefined;
  const failed = (/** @type {Error} */ error) => ({ node: element("main", { className: "worse" }, error.message), start() {} });
  const view = shader && (await shaderView(shader).catch(failed));
  const list = document.getElementById("shaders");
  if (address !== location.hash || !list) return;
  scrolled = home.hidden ? scrolled : list.scrollTop;
  opened?.remove();
  opened = view?.node;
  home.hidden = Boolean(view);
  list.scrollTop = scrolled;
  document.title = shader?.name.file ?? "Shader costs";
  if (view) {
    document.body.append(view.node);
    view.start();
  }
}

document.body.append(home);
addEventListener("hashchange", route);
void route();
