// Saving charts, and showing the posts behind a figure. Users' text only ever goes into `textContent`.

const SVG = "http://www.w3.org/2000/svg";

function element(parent, tag, attributes = {}, text = "") {
  const made = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  // XML cannot hold control characters.
  made.textContent = text.replace(/[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g, "");
  return parent.appendChild(made);
}

// The chart as a picture that stands alone: its title, its key, and what its numbers are.
function picture(place) {
  const chart = place.querySelector("svg").cloneNode(true);
  const [width, height] = ["width", "height"].map((side) => Number(chart.getAttribute(side)));
  const figure = place.closest("figure") ?? place;
  const font = getComputedStyle(place).fontFamily;
  const ruler = document.createElement("canvas").getContext("2d");
  const margin = 16;
  const svg = document.createElementNS(SVG, "svg");
  element(svg, "rect", { width: "100%", height: "100%", fill: "white" });
  let [x, y] = [0, margin];

  // Lays pieces out in lines, each after its swatch if it has one.
  function write(pieces, size, weight, gap) {
    ruler.font = `${weight} ${size}px ${font}`;
    const lines = [];
    for (const { text, colour } of pieces) {
      const length = ruler.measureText(text).width + (colour ? 16 : 0);
      const fresh = !lines.length || x + length > width;
      if (fresh) [x, y] = [0, y + size * 1.4];
      if (colour) element(svg, "rect", { x: margin + x, y: y - 10, width: 11, height: 11, rx: 2, fill: colour });
      if (fresh || colour) {
        const style = { "font-family": font, "font-size": size, "font-weight": weight, fill: "#1c2430" };
        lines.push(element(svg, "text", { x: margin + x + (colour ? 16 : 0), y, ...style }, text));
      } else lines.at(-1).textContent += ` ${text}`;
      x += length + gap;
    }
  }
  const words = (text) => text.split(/\s+/).filter(Boolean).map((word) => ({ text: word }));

  write(words(place.getAttribute("aria-label")), 16, "bold", 5);
  const key = [...figure.querySelectorAll(".key > span")];
  write(key.map((entry) => ({ text: entry.textContent, colour: entry.firstChild.style.backgroundColor })), 13, "normal", 16);
  chart.removeAttribute("style");
  element(svg, "g", { transform: `translate(${margin}, ${y + 10})` }).append(chart);
  y += height + 14;
  const notes = [figure.querySelector("figcaption")?.textContent, place.closest("[data-source]")?.dataset.source];
  write(words(notes.filter(Boolean).join(" ")), 12, "normal", 4);
  const size = { width: width + 2 * margin, height: Math.ceil(y + margin) };
  for (const [name, value] of Object.entries(size)) svg.setAttribute(name, value);
  svg.setAttribute("viewBox", `0 0 ${size.width} ${size.height}`);
  return new XMLSerializer().serializeToString(svg).toWellFormed();
}

async function asPng(source) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(source)}`;
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: 2 * image.width, height: 2 * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((done) => canvas.toBlob(done));
}

async function save(place, format) {
  const source = picture(place);
  const file = format === "png" ? await asPng(source) : new Blob([source], { type: "image/svg+xml" });
  const name = place.getAttribute("aria-label").toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu).join("-").slice(0, 60);
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `${name}.${format}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

const panel = document.getElementById("behind");
const quotes = JSON.parse(document.getElementById("quotes")?.textContent ?? "null");
let opener = null;

function show({ title, tip, quotes: places, label }) {
  panel.querySelector("h3").textContent = title ?? tip;
  panel.querySelector(".value").textContent = (title && tip) || "";
  const list = panel.querySelector(".list");
  list.replaceChildren();
  const posts = (places ?? []).map((place) => quotes[place]);
  posts.sort((a, b) => (b.prediction === label) - (a.prediction === label));
  for (const post of posts) {
    const block = element(list, "blockquote", { class: "post" });
    block.style.borderInlineStart = `4px solid ${post.colour}`;
    element(block, "p", { dir: post.direction }, post.text);
    const feeling = [post.prediction, post.target].filter(Boolean).join(" toward ");
    element(block, "small", {}, [feeling, post.day].filter(Boolean).join(" · "));
  }
  const note = posts.length ? "A few of the posts, drawn at random within each class." : "The page’s sample has none of these posts.";
  if (places) element(list, "p", { class: "aside" }, note);
  panel.hidden = false;
  panel.scrollTop = 0;
}

function close() {
  panel.hidden = true;
  opener?.focus({ preventScroll: true });
}

// Vega keeps each mark's row on its element. A name on the left axis stands for its whole row.
function rowAt(target, place) {
  const item = target.__data__;
  if (target.closest(".role-axis-label") && item.align === "right") {
    const row = place.rows?.find((row) => row.row === item.datum.value && row.quotes);
    return row && { title: row.title ?? row.tip, quotes: row.quotes };
  }
  return [item?.datum, item?.datum?.datum].find((row) => row?.tip);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  const place = target.closest(".chart");
  if (button?.dataset.save) save(button.closest(".plot").querySelector(".chart"), button.dataset.save);
  else if (button?.closest("#behind")) close();
  else if (button?.dataset.quotes) {
    opener = button;
    show({ title: button.dataset.title ?? button.textContent, tip: button.title, quotes: JSON.parse(button.dataset.quotes) });
    panel.focus({ preventScroll: true });
  } else if (place) {
    const row = rowAt(target, place);
    opener = null;
    if (row) show(row);
  }
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && !panel.hidden && close());
