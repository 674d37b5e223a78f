// Only the first matches become rows, so the page stays quick however long the history is.
const MOST_ROWS = 200;

/** @typedef {[id: string, day: string, label: number, source: string, subject: string, author: string]} Commit */

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const query = /** @type {HTMLInputElement} */ (element("query"));
const choice = /** @type {HTMLSelectElement} */ (element("label"));

/** @type {Commit[]} */
const commits = JSON.parse(element("data").textContent ?? "");
const searchable = commits.map(([id, day, , , subject, author]) => `${id} ${day} ${subject} ${author}`.toLowerCase());

/** @param {Commit} commit */
function rowOf([id, day, label, source, subject, author]) {
  const row = document.createElement("tr");
  for (const text of [id, day, choice.options[label + 1].text, source, subject, author]) {
    row.insertCell().textContent = text;
  }
  return row;
}

function show() {
  const words = query.value.toLowerCase().split(/\s+/);
  const found = commits.filter(
    (commit, place) =>
      (choice.value === "" || commit[2] === Number(choice.value)) &&
      words.every((word) => searchable[place].includes(word)),
  );
  const shown = found.length > MOST_ROWS ? `; the first ${MOST_ROWS} are shown` : "";
  element("found").textContent = `${found.length.toLocaleString("en")} found${shown}`;
  element("rows").replaceChildren(...found.slice(0, MOST_ROWS).map(rowOf));
}

query.addEventListener("input", show);
choice.addEventListener("input", show);
show();
