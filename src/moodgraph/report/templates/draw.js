const config = JSON.parse(document.getElementById("theme").textContent);

async function draw(place, source, width) {
  const spec = JSON.parse(source);
  spec.width = width;
  spec.description = place.getAttribute("aria-label");
  (spec.params ?? spec.signals).unshift({ name: "span", value: width });
  // `ast` interprets expressions, since the page's security policy forbids eval.
  const drawn = await vegaEmbed(place, spec, { config, renderer: "svg", actions: false, ast: true });
  place.rows = spec.params ? spec.data?.values : null;
  place.dataset.drawn = width;
  return drawn;
}

for (const place of document.querySelectorAll(".chart")) {
  const source = place.nextElementSibling.textContent;
  let latest = Promise.resolve();
  let width = 0;
  new ResizeObserver(() => {
    const wanted = place.clientWidth;
    if (!wanted || wanted === width) return;
    width = wanted;
    latest = latest.then((former) => {
      if (wanted !== width) return former;
      former?.finalize();
      return draw(place, source, wanted);
    });
  }).observe(place.parentElement);
}
