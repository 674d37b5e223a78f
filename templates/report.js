// Every figure is already in the page. This chooses which to show, and fills the list of commits.
// What the reader has chosen is kept in the address, so that Back, reloading and links all keep it.

/**
 * These mirror `src/report/page/list.rs`.
 *
 * @typedef {object} Commit
 * @property {string} id
 * @property {number} repository
 * @property {string} day
 * @property {number} label
 * @property {string} source
 * @property {string} subject
 * @property {string} [author]
 * @property {number} [added]
 * @property {number} [deleted]
 * @property {number} [files]
 *
 * @typedef {object} ListData
 * @property {Commit[]} commits
 * @property {string[]} labels
 * @property {{name: string, link: string | null}[]} repositories
 * @property {{name: string, choices: {name: string, commits: number[]}[]}[]} filters
 */

/** Rows are made this many at a time, so that a click stays quick however long the history is. */
const ROWS_AT_A_TIME = 50;
/** Unless the reader has asked to see more, printing stops here, and the list says so. */
const MOST_ROWS_PRINTED = 2000;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/**
 * Makes an element. Strings among the children stay text.
 *
 * @param {string} tag
 * @param {(Node | string)[]} children
 */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/**
 * The nearest element around an event's target that matches `selector`.
 *
 * @param {Event} event
 * @param {string} selector
 */
function around(event, selector) {
  const found = event.target instanceof Element ? event.target.closest(selector) : null;
  return found instanceof HTMLElement ? found : null;
}

/** @param {number} count */
const number = (count) => count.toLocaleString("en");

/**
 * @param {number} count
 * @param {string} noun
 */
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * The table row that has the figures of a point, a bar or a row.
 *
 * @param {HTMLElement} figure
 */
const rowOf = (figure) => (figure.dataset.row ? byId(figure.dataset.row) : figure);

/**
 * The point, bar, row or label that an event is about. A chart with no buttons of its own borrows
 * those of the first chart of its trend, which has the same periods.
 *
 * @param {Event} event
 */
function figureAt(event) {
  const figure = around(event, "[data-row], [data-choice]");
  const plot = around(event, ".plot");
  if (figure !== null || plot === null || !(event instanceof MouseEvent)) {
    return figure;
  }
  const { left, width } = plot.getBoundingClientRect();
  const x = (100 * (event.clientX - left)) / width;
  const columns = plot.closest(".trend")?.querySelector(".plot")?.querySelectorAll("button") ?? [];
  const covers = (/** @type {HTMLElement} */ { style }) => {
    const start = Number.parseFloat(style.left);
    return start <= x && x <= start + Number.parseFloat(style.width);
  };
  return [...columns].find(covers) ?? null;
}

// The controls

const form = /** @type {HTMLFormElement} */ (byId("view"));
const controls = /** @type {(HTMLInputElement | HTMLSelectElement)[]} */ ([...form.elements]);
const switchable = all("[data-weigh], [data-by]");

/** What the controls say, without those that are empty. */
function readControls() {
  const state = new URLSearchParams();
  for (const [name, value] of new FormData(form)) {
    if (value !== "") {
      state.set(name, String(value));
    }
  }
  return state;
}

/**
 * Sets the controls. Those that `state` does not name are emptied, except the switches.
 *
 * @param {URLSearchParams} state
 */
function setControls(state) {
  for (const control of controls) {
    const value = state.get(control.name) ?? "";
    if (control instanceof HTMLInputElement && control.type === "radio") {
      control.checked ||= control.value === value;
      continue;
    }
    control.value = value;
    if (control.value !== value) {
      // The address names something that this report does not have.
      control.value = "";
    }
  }
}

function show() {
  const state = readControls();
  for (const part of switchable) {
    const { weigh, by } = part.dataset;
    part.hidden = weigh ? weigh !== state.get("weigh") : by !== state.get("by");
  }
  for (const card of all("#overall label")) {
    card.classList.toggle("current", card.getAttribute("for") === `weigh-${state.get("weigh")}`);
  }
  list?.narrow(state);
}

function showAndRemember() {
  show();
  history.replaceState(null, "", `#${readControls()}`);
}

function showAddress() {
  setControls(new URLSearchParams(location.hash.slice(1)));
  show();
}

/**
 * Narrows the list to exactly the commits behind one figure.
 *
 * @param {string} choice
 */
function choose(choice) {
  const state = new URLSearchParams(choice);
  state.set("order", readControls().get("order") ?? "");
  setControls(state);
  showAndRemember();
}

// The tooltip

const tooltip = byId("tooltip");

/** @param {Event} event */
function showTooltip(event) {
  const figure = figureAt(event);
  const row = figure && rowOf(figure);
  if (figure === null || !(row instanceof HTMLTableRowElement)) {
    tooltip.hidden = true;
    return;
  }
  tooltip.hidden = false;
  const headings = /** @type {HTMLTableElement} */ (row.closest("table")).rows[0].cells;
  tooltip.replaceChildren(element("b", row.cells[0].textContent ?? ""));
  // After the name and the bar come a cell for each label and one for the total.
  for (const cell of [...row.cells].slice(2)) {
    const heading = cell.nextElementSibling
      ? headings[cell.cellIndex].cloneNode(true).childNodes
      : ["total"];
    tooltip.append(
      element("span", ...heading),
      element("span", ...cell.cloneNode(true).childNodes),
    );
  }
  around(event, "button")?.setAttribute("aria-describedby", tooltip.id);
  const box = (around(event, "button, .plot") ?? figure).getBoundingClientRect();
  const isPointed = event instanceof MouseEvent && event.clientX > 0;
  placeTooltip(isPointed ? event.clientX : box.left + box.width / 2, box);
}

/**
 * Puts the tooltip under a figure, or over it if there is no room, and within the window.
 *
 * @param {number} x
 * @param {DOMRect} figure
 */
function placeTooltip(x, figure) {
  const margin = 6;
  const { width, height } = tooltip.getBoundingClientRect();
  const rightmost = document.documentElement.clientWidth - width - margin;
  const left = Math.min(x - width / 2, rightmost);
  const fitsUnder = figure.bottom + margin + height <= innerHeight;
  const top = fitsUnder ? figure.bottom + margin : figure.top - margin - height;
  tooltip.style.left = `${scrollX + Math.max(left, margin)}px`;
  tooltip.style.top = `${scrollY + Math.max(top, margin)}px`;
}

// The list of commits

class CommitList {
  /** @type {Commit[]} */
  found = [];
  /** @type {string | null} The filters that found them. */
  filters = null;
  rows = /** @type {HTMLTableSectionElement} */ (byId("rows"));

  /** @param {ListData} data */
  constructor(data) {
    this.data = data;
    this.searchable = data.commits.map(({ day, subject, author }) =>
      `${day} ${subject} ${author ?? ""}`.toLowerCase(),
    );
    // Sorting once keeps it out of every later click.
    const places = [...data.commits.keys()];
    const days = data.commits.map((commit) => Date.parse(commit.day));
    const sizes = data.commits.map(
      ({ added, deleted, files }) => files ?? (added ?? 0) + (deleted ?? 0),
    );
    this.newestFirst = places.sort((a, b) => days[b] - days[a]);
    this.largestFirst = [...places].sort((a, b) => sizes[b] - sizes[a]);

    byId("show-more").addEventListener("click", () =>
      this.showRows(this.rows.rows.length + 4 * ROWS_AT_A_TIME),
    );
    byId("show-all").addEventListener("click", () => this.showRows(Infinity));
    byId("see").addEventListener("click", () => byId("commits").scrollIntoView());
    byId("clear").addEventListener("click", () => choose(""));
    addEventListener("beforeprint", () => this.showRows(MOST_ROWS_PRINTED));
  }

  /** @param {URLSearchParams} state */
  narrow(state) {
    // Switching the weighing or the length of period leaves the list as it is.
    const filters = [...state].filter(([name]) => name !== "weigh" && name !== "by").join();
    if (filters === this.filters) {
      return;
    }
    this.filters = filters;
    const chosen = this.data.filters.flatMap(({ name, choices }) =>
      choices.filter((choice) => choice.name === state.get(name)),
    );
    const choicesMet = new Uint8Array(this.data.commits.length);
    for (const choice of chosen) {
      for (const place of choice.commits) {
        choicesMet[place] += 1;
      }
    }
    const words = (state.get("search") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
    const order = state.get("order") === "largest" ? this.largestFirst : this.newestFirst;
    const places = order.filter(
      (place) => choicesMet[place] === chosen.length && this.matches(place, words),
    );
    this.found = places.map((place) => this.data.commits[place]);
    this.rows.replaceChildren();
    this.showRows(ROWS_AT_A_TIME);
    this.describe([...chosen.map((choice) => choice.name), ...words], state);
  }

  /**
   * @param {number} place
   * @param {string[]} words
   */
  matches(place, words) {
    const { id } = this.data.commits[place];
    // Like git, take four digits or more for the start of a hash.
    return words.every(
      (word) => this.searchable[place].includes(word) || (word.length >= 4 && id.startsWith(word)),
    );
  }

  /**
   * @param {string[]} terms
   * @param {URLSearchParams} state
   */
  describe(terms, state) {
    const bar = byId("chosen");
    bar.hidden = terms.length === 0;
    bar.firstElementChild?.replaceChildren(
      `${terms.join(", ")}: ${counted(this.found.length, "commit")}`,
    );
    for (const note of all("[data-label]")) {
      note.hidden = note.dataset.label !== state.get("label");
    }
    byId("split").hidden = !state.has("folder") && !state.has("owner");
  }

  /** @param {number} count */
  showRows(count) {
    const added = document.createDocumentFragment();
    for (const commit of this.found.slice(this.rows.rows.length, count)) {
      added.append(this.row(commit));
    }
    this.rows.append(added);
    const shown = this.rows.rows.length;
    const isCut = shown < this.found.length;
    byId("more").hidden = !isCut;
    byId("show-all").textContent = `Show all ${number(this.found.length)}`;
    byId("found").textContent =
      `${counted(this.found.length, "commit")} found${isCut ? `; the first ${number(shown)} are shown` : ""}`;
  }

  /** @param {Commit} commit */
  row(commit) {
    const repository = this.data.repositories[commit.repository];
    const id = element(repository.link === null ? "span" : "a", commit.id.slice(0, 10));
    if (repository.link !== null) {
      id.setAttribute("href", repository.link + commit.id);
      id.setAttribute("rel", "noreferrer");
    }
    const place = this.data.repositories.length > 1 ? [element("small", repository.name)] : [];
    const cells = {
      id: element("td", id, " ", ...place),
      day: element("td", commit.day),
      label: element("td", this.data.labels[commit.label], " ", element("small", commit.source)),
      subject: element("td", commit.subject),
      author: commit.author === undefined ? null : element("td", commit.author),
      size: element("td", sizeOf(commit)),
    };
    const row = element("tr");
    for (const [name, cell] of Object.entries(cells)) {
      if (cell !== null) {
        cell.className = name;
        row.append(cell);
      }
    }
    return row;
  }
}

/** @param {Commit} commit */
function sizeOf({ added, deleted, files }) {
  if (added !== undefined && deleted !== undefined) {
    return `+${number(added)} −${number(deleted)}`;
  }
  return files === undefined ? "" : counted(files, "file");
}

// Starting up

const listData = document.getElementById("data")?.textContent;
const list = listData ? new CommitList(JSON.parse(listData)) : null;

for (const control of controls) {
  control.addEventListener("input", showAndRemember);
}
form.addEventListener("submit", (event) => event.preventDefault());
for (const type of ["pointermove", "focusin", "click"]) {
  addEventListener(type, showTooltip);
}
addEventListener("keydown", (event) => {
  tooltip.hidden ||= event.key === "Escape";
});
addEventListener("click", (event) => {
  const figure = figureAt(event);
  const choice = figure && rowOf(figure).dataset.choice;
  if (choice && list) {
    choose(choice);
  }
});
addEventListener("hashchange", showAddress);

document.body.classList.toggle("has-list", list !== null);
for (const part of all("[data-needs-script]")) {
  part.hidden = false;
}
showAddress();
