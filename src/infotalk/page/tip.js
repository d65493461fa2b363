// The one small label that explains whatever the reader points at: a term, a word or a point of the chart.

const TIP_GAP = 6; // pixels, from its subject and from the window's edges
const tip = document.body.appendChild(Object.assign(document.createElement("div"), { id: "tip", role: "tooltip", hidden: true }));

// Shows the label above a box of the window, or below it where the window or its menu is in the way.
function showTip(text, { left, top, bottom }) {
  Object.assign(tip, { textContent: text, hidden: false });
  tip.style.left = "0"; // so that the window's edge does not narrow it while it is measured
  const rightmost = document.documentElement.clientWidth - tip.offsetWidth - TIP_GAP;
  const above = top - tip.offsetHeight - TIP_GAP;
  const menuBottom = document.querySelector("nav")?.getBoundingClientRect().bottom ?? 0;
  tip.style.left = `${scrollX + Math.max(TIP_GAP, Math.min(left, rightmost))}px`;
  tip.style.top = `${scrollY + (above >= Math.max(0, menuBottom) ? above : bottom + TIP_GAP)}px`;
}

function hideTip() {
  tip.hidden = true;
}

document.addEventListener("keydown", (event) => event.key === "Escape" && hideTip());
window.addEventListener("resize", hideTip);
