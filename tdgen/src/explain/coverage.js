"use strict";
const lines = id => document.getElementById(id).textContent.split("\n").map(line => line.split("\t"));
const [steps, rules] = [lines("steps"), lines("rules")];
const marks = document.querySelectorAll("header b");
const table = document.querySelector("table");
const columns = [...table.tHead.rows[0].cells].map(cell => cell.textContent);
const rows = [...table.tBodies[0].rows];

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// Steps are shared, so the whole tree can be huge: a step's children are made when it opens.
function showStep(index, count, openLevels) {
  const [outcome, query, rule, next] = steps[index];
  const [place, action] = rules[rule];
  const line = element(next ? "summary" : "div", "line", marks[outcome].cloneNode(true),
    count > 1 ? `${count} × ${query}` : query, element("span", "place", place), element("span", "action", action));
  const step = element(next ? "details" : "div", "step", line);
  if (next) {
    const unfold = () => step.append(...next.split(",").map(pair => showStep(...pair.split("*"), openLevels - 1)));
    step.open = openLevels > 0;
    if (step.open) unfold(); else step.addEventListener("toggle", unfold, { once: true });
  }
  return step;
}

// The address names the cell, as in `#add/i128`, so that it can be shared.
function showCell() {
  const [operation, type] = decodeURIComponent(location.hash.slice(1)).split("/");
  const row = rows.find(row => row.cells[0].textContent === operation);
  const button = row?.cells[columns.indexOf(type)]?.firstElementChild;
  if (!button) return;
  table.querySelector("[aria-pressed]")?.removeAttribute("aria-pressed");
  button.setAttribute("aria-pressed", "true");
  button.focus();
  const roots = button.value.split(",");
  document.querySelector("aside").replaceChildren(element("h2", "", `${operation} on ${type}`),
    ...roots.map(root => showStep(root, 1, roots.length > 1 ? 0 : 3)));
}

table.addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  const names = [target.closest("tr").cells[0].textContent, columns[target.parentElement.cellIndex]];
  location.hash = names.map(encodeURIComponent).join("/");
});
document.querySelector("input").addEventListener("input", ({ target }) => {
  for (const row of rows) row.hidden = !row.cells[0].textContent.includes(target.value.trim());
});
addEventListener("hashchange", showCell);
showCell();
