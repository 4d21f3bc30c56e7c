// Keeps the page up to date, follows its links and sends its forms.
// The address holds all that the reader has chosen: its query says what is shown, and its fragment is the token.

const part = (id) => document.getElementById(id);
const query = () => new URLSearchParams(location.search);

// Changing the page in place

/** Returns what tells a node from its siblings. Those that have the same identity are told apart by their order. */
function identity(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    return node.nodeName;
  }
  const own = node.dataset.key ?? node.getAttribute("id") ?? node.getAttribute("name") ?? "";
  const named = {
    TR: () => node.cells[0]?.textContent,
    OPTION: () => node.value,
    BUTTON: () => node.value,
    // A summary may count what it holds.
    DETAILS: () => node.firstElementChild.textContent.replace(/[\d,.]+/g, ""),
  }[node.nodeName];
  return [node.nodeName, own, named?.()].join(" ");
}

/** Makes a node like another, and touches only what differs, so that scroll, selection, focus and typed text stay. */
function patch(node, wanted) {
  if (node.isEqualNode(wanted) || node.dataset?.own !== undefined) {
    return;
  }
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.data = wanted.data;
    return;
  }
  if (node.nodeName === "BROOD-PLAYER") {
    node.replaceWith(wanted);
    return;
  }
  for (const name of node.getAttributeNames()) {
    if (name !== "open" && !wanted.hasAttribute(name)) {
      node.removeAttribute(name);
    }
  }
  for (const attribute of wanted.attributes) {
    if (node.getAttribute(attribute.name) !== attribute.value) {
      node.setAttributeNode(attribute.cloneNode());
    }
  }
  patchChildren(node, wanted);
}

function patchChildren(node, wanted) {
  const unmatched = Map.groupBy(node.childNodes, identity);
  const pairs = [...wanted.childNodes].map((child) => [unmatched.get(identity(child))?.shift(), child]);
  for (const gone of [...unmatched.values()].flat()) {
    gone.remove();
  }
  let next = node.firstChild;
  for (const [kept, child] of pairs) {
    if (kept === next) {
      next = next.nextSibling;
    } else {
      node.insertBefore(kept ?? child, next);
    }
    if (kept) {
      patch(kept, child);
    }
  }
}

// Asking the server

/** Returns the server's answer to a query, or throws an error whose message is for the reader. */
async function ask(parameters, { fields = [], ...options } = {}) {
  const body = new URLSearchParams([...fields, ["brood-token", location.hash.slice(1)]]);
  const answer = await fetch(`?${parameters}`, { ...options, method: "POST", body, redirect: "error" }).catch(() => null);
  if (!answer?.headers.has("Brood-Answer")) {
    throw new Error("brood ui does not answer. This page goes on when it does; if it was started again, open its new address.");
  }
  if (!answer.ok) {
    throw new Error((await answer.text()).trim());
  }
  return answer;
}

let timer;
let underWay;
let wait = 1500;
/** Whether the reader has gone to another view, which has not arrived yet. */
let arriving = true;

/** Fetches the page's parts now, in place of any update that is under way, and then again and again. */
async function update() {
  clearTimeout(timer);
  underWay?.abort();
  underWay = new AbortController();
  const { signal } = underWay;
  try {
    const answer = await ask(query(), { signal, headers: { "Brood-Version": part("view").dataset.version || "none" } });
    show(new DOMParser().parseFromString(await answer.text(), "text/html").body);
  } catch (error) {
    if (signal.aborted) {
      return;
    }
    part("alarm").textContent = error.message;
    part("alarm").className = "stale";
  }
  document.title = [part("alarm").textContent && "Stopped", part("name").textContent, "brood"].filter(Boolean).join(" · ");
  if (situation() !== refusedIn) {
    part("refusal").replaceChildren();
  }
  timer = setTimeout(updateIfSeen, wait);
}

function updateIfSeen() {
  if (document.hidden) {
    timer = setTimeout(updateIfSeen, wait);
  } else {
    update();
  }
}

function show(sent) {
  wait = Number(sent.dataset.wait);
  for (const link of sent.querySelectorAll('a[href^="?"]')) {
    link.href = address(link.getAttribute("href"));
  }
  if (arriving && sent.querySelector("#view")) {
    // What was typed belongs to the view that the reader has left.
    part("view").replaceChildren();
    part("chooser").replaceChildren();
    arriving = false;
  }
  const focused = document.activeElement;
  for (const wanted of [...sent.children]) {
    patch(part(wanted.id), wanted);
  }
  if (focused !== document.activeElement) {
    focused.focus({ preventScroll: true }); // It has moved with its row.
  }
}

function redraw() {
  delete part("view").dataset.version;
  return update();
}

// Refusals

/** A refusal lasts until the reader does something else, or until what may have caused it changes. */
const situation = () =>
  [document.querySelector(".steering")?.dataset.situation, part("alarm").textContent, part("trouble")?.textContent].join();
let refusedIn;

const busy = new Set();

/** Does what a button stands for, and shows the result or the refusal. The button does nothing meanwhile. */
async function attempt(button, work) {
  if (busy.has(button)) {
    return;
  }
  busy.add(button);
  document.body.classList.add("busy");
  part("refusal").replaceChildren();
  const refusal = await work().catch((error) => error);
  await update();
  if (refusal) {
    part("refusal").textContent = refusal.message;
    refusedIn = situation();
  }
  busy.delete(button);
  document.body.classList.toggle("busy", busy.size > 0);
}

// Going from view to view

/** These parameters say where the reader is. On the Figure tab all others are the form's. */
const place = ["experiment", "view", "condition", "from"];
const figureChoices = (parameters) => [...parameters].filter(([name]) => !place.includes(name));
const figureKey = (parameters) => `brood figure ${location.pathname} ${parameters.get("experiment")}`;

/** Completes a link's query: with the experiment, with the Figure form as it was left, and with the token. */
function address(search) {
  const parameters = new URLSearchParams(search);
  if (parameters.has("view") && !parameters.has("experiment")) {
    parameters.set("experiment", query().get("experiment"));
  }
  if (parameters.get("view") === "figure" && figureChoices(parameters).length === 0) {
    for (const [name, value] of new URLSearchParams(sessionStorage.getItem(figureKey(parameters)) ?? "")) {
      parameters.set(name, value);
    }
  }
  return `?${parameters}${location.hash}`;
}

function rememberFigure() {
  if (query().get("view") === "figure") {
    sessionStorage.setItem(figureKey(query()), new URLSearchParams(figureChoices(query())));
  }
}

function arrive() {
  arriving = true;
  rememberFigure();
  document.querySelector(".home a").href = address("");
  part("refusal").replaceChildren();
  part("view").ariaBusy = "true";
  redraw();
}

function go(search) {
  history.pushState(null, "", address(search));
  scrollTo(0, 0);
  arrive();
}

addEventListener("popstate", arrive);

document.addEventListener("click", (event) => {
  const href = event.target.closest("a[href]")?.getAttribute("href");
  if (href?.startsWith("#")) {
    event.preventDefault(); // It would take the token's place.
    part(href.slice(1))?.scrollIntoView();
  } else if (href?.startsWith("?") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    const parameters = new URL(href, location.href).searchParams;
    // A link to the Figure tab may be older than the last change to its form.
    go(parameters.get("view") === "figure" ? [...parameters].filter(([name]) => place.includes(name)) : parameters);
  }
});

// Forms

/** Writes some controls of the Figure form into the address. */
function choose(...controls) {
  const parameters = query();
  for (const { name, type, checked, value } of controls) {
    if (type === "checkbox") {
      parameters.set(name, checked ? "yes" : "no");
    } else if (value) {
      parameters.set(name, value);
    } else {
      parameters.delete(name);
    }
  }
  history.replaceState(null, "", `?${parameters}${location.hash}`);
  rememberFigure();
}

document.addEventListener("input", ({ target }) => {
  part("refusal").replaceChildren();
  if (target.closest("#figure-form")) {
    choose(target);
  } else if (target.closest("#extend .fields")) {
    part("proposal").replaceChildren();
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.closest("#figure-form")) {
    redraw();
  }
});

async function steer(form, button) {
  const answer = await ask(query(), { fields: new FormData(form, button) });
  if (button.value === "review") {
    part("proposal").innerHTML = await answer.text();
  } else if (button.value === "extend") {
    part("proposal").replaceChildren();
    part("extend").querySelector("form").reset();
    part("extend").open = false;
  }
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  event.preventDefault();
  if (form.method === "post") {
    attempt(submitter, () => steer(form, submitter));
  } else if (form === part("figure-form")) {
    redraw();
  } else {
    // A blank field means its default.
    go([["view", query().get("view") ?? "progress"], ...[...new FormData(form)].filter(([, value]) => value)]);
  }
});

// The second half of a double click must not land on whatever has taken the place of a button that steers.
let steered = false;
document.addEventListener(
  "click",
  (event) => {
    if (steered && event.detail > 1) {
      event.preventDefault();
      event.stopPropagation();
    } else {
      steered = event.target.matches("form[method=post] button");
    }
  },
  { capture: true },
);

/** Fetches a file and hands it to the browser, since a link could not carry the token. */
async function save(file) {
  const parameters = query();
  parameters.set("file", file);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await ask(parameters)).blob());
  link.download = `${parameters.get("experiment")}-${file}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

document.addEventListener("click", ({ target }) => {
  const { file, ticks } = target.dataset;
  if (file) {
    attempt(target, () => save(file));
  } else if (ticks) {
    const boxes = target.closest("fieldset").querySelectorAll("[type=checkbox]");
    for (const box of boxes) {
      box.checked = ticks === "all";
    }
    choose(...boxes);
    redraw();
  }
});

if (query().get("view") === "figure") {
  history.replaceState(null, "", address(location.search));
}
arrive();
