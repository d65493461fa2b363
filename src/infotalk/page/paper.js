// The ticked claims go to the clipboard as a table for a word processor, or as LaTeX.
(() => {
  const table = document.querySelector("#paper table");
  if (!table) return;
  const chosenRows = () => [...table.tBodies[0].rows].filter((row) => row.querySelector("input").checked);

  function asTable() {
    const copy = document.createElement("table");
    for (const row of [table.tHead.rows[0], ...chosenRows()]) {
      copy.insertRow().append(...[...row.querySelectorAll(":scope > :not(.choice)")].map((cell) => cell.cloneNode(true)));
    }
    const lines = [...copy.rows].map((row) => [...row.cells].map((cell) => cell.textContent.replace(/\s+/g, " ")).join("\t"));
    return { "text/html": `<meta charset="utf-8">${copy.outerHTML}`, "text/plain": lines.join("\n") };
  }

  function asLatex() {
    const lines = chosenRows().map((row) => row.dataset.latex);
    return { "text/plain": [table.dataset.opening, ...lines, table.dataset.closing].join("\n") };
  }

  function copyOnClick(button, contents) {
    const label = button.textContent;
    button.hidden = false;
    button.addEventListener("click", async () => {
      const blobs = Object.entries(contents()).map(([type, text]) => [type, new Blob([text], { type })]);
      try {
        await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))]);
        button.textContent = "Copied";
      } catch {
        button.textContent = "The browser refused to copy";
      }
      setTimeout(() => { button.textContent = label; }, 2500);
    });
  }

  table.tHead.querySelector("input").addEventListener("change", (event) => {
    for (const box of table.tBodies[0].querySelectorAll("input")) box.checked = event.target.checked;
  });
  copyOnClick(document.getElementById("copy-table"), asTable);
  copyOnClick(document.getElementById("copy-latex"), asLatex);
})();
