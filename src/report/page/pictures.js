// Pictures, and the viewer that enlarges one and leafs through the others of its section.

import { button, el, icon, localAddress } from "./dom.js";

/**
 * @param {string | null} path
 * @param {string} caption
 */
export function picture(path, caption) {
  const address = path && localAddress(path);
  if (!address) return null;
  const image = el("img", { loading: "lazy", decoding: "async", src: address, alt: caption });
  const frame = button({ class: "picture", title: "Enlarge" }, () => enlarge(image), image);
  image.addEventListener("error", () => {
    frame.replaceWith(el("p", "picture missing", "Picture not found. Keep this report in its folder."));
  });
  return frame;
}

/** @param {HTMLImageElement} first */
function enlarge(first) {
  const images = [...(first.closest("section")?.querySelectorAll("img") ?? [first])];
  let at = images.indexOf(first);
  const large = el("img", "");
  const caption = el("p", { "aria-live": "polite" });
  const counter = el("span", "soft");
  /** @param {number} by */
  const turn = (by) => {
    at = (at + by + images.length) % images.length;
    large.src = images[at].src;
    large.alt = caption.textContent = images[at].alt;
    counter.textContent = `${at + 1} of ${images.length}`;
  };
  const viewer = el("dialog", { class: "viewer", "aria-label": "Enlarged picture" });
  const stage = el("div", { class: "stage", tabindex: "0" }, large);
  viewer.append(
    el(
      "header",
      "",
      caption,
      images.length > 1 && [
        counter,
        button({ class: "tool", "aria-label": "Previous picture" }, () => turn(-1), icon("left")),
        button({ class: "tool", "aria-label": "Next picture" }, () => turn(1), icon("right")),
      ],
      button({ class: "tool", autofocus: "autofocus" }, () => viewer.close(), "Close"),
    ),
    stage,
  );
  large.addEventListener("click", () => stage.classList.toggle("full-size"));
  viewer.addEventListener("keydown", (event) => {
    event.stopPropagation();
    if (event.key === "ArrowLeft") turn(-1);
    if (event.key === "ArrowRight") turn(1);
  });
  viewer.addEventListener("click", (event) => {
    if (event.target === viewer) viewer.close();
  });
  viewer.addEventListener("close", () => viewer.remove());
  addEventListener("hashchange", () => viewer.close(), { once: true });
  turn(0);
  document.body.append(viewer);
  viewer.showModal();
}
