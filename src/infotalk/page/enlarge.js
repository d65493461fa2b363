// Each figure's picture becomes a button that opens it in a dialog, where it can be magnified and panned.

const READABLE_WIDTH = 800; // pixels; a figure's smallest labels can be read at this width
const WIDEST_PICTURE = 3200; // pixels
const MAGNIFYING_STEP = 1.5;

function makeEnlarger() {
  const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
  const dialog = add(document.body, "dialog", { id: "enlarged", ariaLabel: "Enlarged figure" });
  const bar = add(dialog, "div", { className: "enlarged-bar" });
  const smaller = add(bar, "button", { textContent: "−", ariaLabel: "Smaller" });
  const larger = add(bar, "button", { textContent: "+", ariaLabel: "Larger" });
  const close = add(bar, "button", { textContent: "Close" });
  const frame = add(dialog, "div", { className: "enlarged-frame", tabIndex: 0 });
  const picture = add(frame, "img", {});
  const caption = add(dialog, "p", { className: "enlarged-caption" });
  let source = null;

  const fittingWidth = () => Math.min(frame.offsetWidth, (frame.offsetHeight * source.naturalWidth) / source.naturalHeight);

  function setWidth(width) {
    picture.style.width = `${Math.floor(Math.max(fittingWidth(), Math.min(WIDEST_PICTURE, width)))}px`;
  }

  // What is in the middle of the frame stays there.
  function magnify(factor) {
    const across = (frame.scrollLeft + frame.clientWidth / 2) / frame.scrollWidth;
    const down = (frame.scrollTop + frame.clientHeight / 2) / frame.scrollHeight;
    setWidth(picture.offsetWidth * factor);
    frame.scrollTo(across * frame.scrollWidth - frame.clientWidth / 2, down * frame.scrollHeight - frame.clientHeight / 2);
  }

  smaller.addEventListener("click", () => magnify(1 / MAGNIFYING_STEP));
  larger.addEventListener("click", () => magnify(MAGNIFYING_STEP));
  close.addEventListener("click", () => dialog.close());
  frame.addEventListener("click", (event) => isSecondClick(event) || dialog.close());
  // Safari gives a clicked button no focus, so the dialog would have none to give back.
  dialog.addEventListener("close", () => source.parentElement.focus({ preventScroll: true }));

  return (image) => {
    source = image;
    Object.assign(picture, { src: image.src, alt: image.alt });
    caption.textContent = image.closest("figure").querySelector("figcaption")?.textContent ?? image.alt;
    dialog.showModal();
    frame.focus(); // so that the arrows pan it
    setWidth(READABLE_WIDTH);
    frame.scrollTo(0, 0);
  };
}

// The second click of a double click lands on whatever the first one uncovered, and must not undo it.
function isSecondClick(event) {
  return event.detail > 1;
}

const enlarge = makeEnlarger();
for (const image of document.querySelectorAll("figure img")) {
  const button = Object.assign(document.createElement("button"), { className: "enlarge", ariaHasPopup: "dialog" });
  image.replaceWith(button);
  button.append(image);
  button.addEventListener("click", (event) => isSecondClick(event) || enlarge(image));
}
