"use strict";
const table = document.getElementById("games"), body = table.tBodies[0];
const finder = document.getElementById("finder"), search = finder.querySelector("input");
const headings = [...table.querySelectorAll("th[data-first]")];
const plain = text => text.normalize("NFKD").replace(/[\p{M}'’]/gu, "").toLowerCase();
const games = [...body.rows].map(row => ({row, name: plain(row.cells[0].textContent)}));
const alphabet = new Intl.Collator("en", {numeric: true});

function find() {
  const typed = plain(search.value).trim(), words = typed.match(/\p{L}+|\p{N}+/gu) ?? [typed];
  for (const {row, name} of games) row.hidden = !words.every(word => name.includes(word));
  const found = games.filter(game => !game.row.hidden).length;
  finder.querySelector("[role=status]").textContent =
    `${found.toLocaleString("en")} of ${games.length.toLocaleString("en")} listed`;
}

function sortBy(heading) {
  const reversed = {ascending: "descending", descending: "ascending"};
  const direction = reversed[heading.getAttribute("aria-sort")] ?? heading.dataset.first;
  for (const other of headings) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction);
  const column = heading.cellIndex, sign = direction === "ascending" ? 1 : -1;
  const compare = column ? (a, b) => a - b : alphabet.compare;
  const keyed = games.map(({row, name}) => [column ? +row.cells[column].dataset.key : name, row]);
  body.replaceChildren();  // Taking rows out one by one is far slower.
  body.append(...keyed.sort(([a], [b]) => sign * compare(a, b)).map(([, row]) => row));
}

for (const heading of headings) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  button.addEventListener("click", () => sortBy(heading));
  heading.append(button);
}
search.addEventListener("input", find);
table.classList.add("sortable");
finder.hidden = false;
find();
