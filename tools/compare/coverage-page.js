// Uses the page of `tdgen coverage --html` as a reader would. tools/compare/editing.sh puts it at the page's end.
(async () => {
  const failures = [];
  const expect = (what, found, wanted) => found === wanted || failures.push(`${what}: ${JSON.stringify(found)}`);
  const settle = () => new Promise(resolve => setTimeout(resolve, 50));
  const heading = () => document.querySelector("aside").firstElementChild.textContent;
  const follow = async hash => { location.hash = hash; await settle(); return heading(); };
  const press = async key => {
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
    await settle();
    return heading();
  };
  const shown = text => {
    Object.assign(document.querySelector("input"), { value: text }).dispatchEvent(new Event("input"));
    return [...document.querySelectorAll("tbody tr:not([hidden]) th")].map(label => label.textContent.split(" ")[0]);
  };

  [...document.querySelectorAll("tbody tr")].find(row => row.cells[0].textContent === "add").lastChild.firstChild.click();
  await settle();
  expect("a link to the last column", location.hash, "#add/v4i32");
  expect("a link", await follow("add/i128"), "add on i128");
  expect("right", await press("ArrowRight"), "add on v4i32");
  expect("right, at the edge", await press("ArrowRight"), "add on v4i32");
  expect("left, past a gap", await press("ArrowLeft"), "add on i128");
  expect("down", await press("ArrowDown"), "mul on i128");
  expect("up", await press("ArrowUp"), "add on i128");
  for (const bad of ["add/f32", "nothing/i32", "%E0%A4%A"]) {
    await follow("add/i128");
    expect(`the link ${bad}`, (await follow(bad)).startsWith("This link names no cell"), true);
  }
  expect("a conversion", (await follow("fptrunc/f32")).startsWith("fptrunc ("), true);
  expect("atomicrmw", shown("atomicrmw").includes("atomic_add"), true);
  expect("alloca", shown("alloca").join(), "stack_allocate");
  expect("icmp", shown("icmp").join(), "eq,ne,ult,ule,ugt,uge,slt,sle,sgt,sge");
  shown("sub");
  await follow("sub/i128");
  expect("down, past hidden rows", await press("ArrowDown"), "ssub_sat on i128");
  document.title = failures.length ? failures.join("; ") : "The page works";
})();
