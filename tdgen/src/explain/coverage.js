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

const panel = document.querySelector("aside");

// The address names the cell, as in `#add/i128`, so that it can be shared. An operation's bare name stands for the first
// of its rows that has the type.
function findCell(hash) {
  const [operation, type] = hash.slice(1).split("/").map(part => new URLSearchParams(`_=${part}`).get("_"));
  const isNamed = ({ cells: [{ textContent: label }] }) => label === operation || label.startsWith(`${operation} (`);
  return rows.filter(isNamed).map(row => row.cells[columns.indexOf(type)]?.firstElementChild).find(Boolean);
}

const namesOf = button => [button.closest("tr").cells[0].textContent, columns[button.parentElement.cellIndex]];

function showCell() {
  const button = findCell(location.hash);
  table.querySelector("[aria-pressed]")?.removeAttribute("aria-pressed");
  if (!button) {
    const advice = "Choose a cell to see how it is lowered.";
    return panel.replaceChildren(element("p", "", location.hash ? `This link names no cell. ${advice}` : advice));
  }
  button.setAttribute("aria-pressed", "true");
  button.focus();
  const roots = button.value.split(",");
  panel.replaceChildren(element("h2", "", namesOf(button).join(" on ")),
    ...roots.map(root => showStep(root, 1, roots.length > 1 ? 0 : 3)));
}

const linkTo = button => `#${namesOf(button).map(encodeURIComponent).join("/")}`;

table.addEventListener("click", ({ target }) => {
  if (target.matches("button")) location.hash = linkTo(target);
});

// An arrow goes to the next cell that has a mark, among the rows that are shown.
table.addEventListener("keydown", event => {
  const direction = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (!direction || event.altKey || !event.target.matches("button")) return;
  event.preventDefault();
  let [row, column] = [event.target.closest("tr").sectionRowIndex, event.target.parentElement.cellIndex];
  while (rows[row += direction[0]]?.cells[column += direction[1]]) {
    const button = rows[row].cells[column].firstElementChild;
    if (!button || rows[row].hidden) continue;
    button.focus();
    return location.replace(linkTo(button));
  }
});

document.querySelector("input").addEventListener("input", ({ target }) => {
  const wanted = target.value.trim().toLowerCase();
  for (const row of rows) {
    const { textContent: label, title: spelling } = row.cells[0];
    row.hidden = ![label, spelling].some(name => name.toLowerCase().includes(wanted));
  }
});
addEventListener("hashchange", showCell);
showCell();
