// Describes the page in each frame as it is rendered, in place of this one's body.
const channels = (colour) => colour.match(/[\d.]+/g).map(Number);

function luminance(colour) {
  const [r, g, b] = channels(colour).map((c) => (c <= 10 ? c / 3294 : ((c / 255 + 0.055) / 1.055) ** 2.4));
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

function ground(element) {
  const colour = getComputedStyle(element).backgroundColor;
  return channels(colour)[3] === 0 ? ground(element.parentElement) : colour;
}

function contrast(element) {
  const [a, b] = [luminance(getComputedStyle(element).color), luminance(ground(element))];
  return (Math.max(a, b) + 0.05) / (Math.min(a, b) + 0.05);
}

function hue([r, g, b]) {
  return g > r && g > b ? "green" : r > g && g > b + 20 ? "amber" : r > g ? "red" : "other";
}

function describe({ contentDocument: page }) {
  const all = (selector, within = page) => [...within.querySelectorAll(selector)];
  all("details").forEach((details) => (details.open = true));
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE);
  const cells = (row) => [...row.cells].map((cell) => cell.innerText.split("\n")[0]).join("|");
  return {
    title: page.title,
    hue: hue(channels(getComputedStyle(page.querySelector("h1")).color)),
    is_dark: luminance(ground(page.body)) < 0.5,
    least_contrast: Math.min(...all("body *").filter(hasText).map(contrast)),
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    text: page.body.innerText,
    active: all("script, img, link, iframe, [src], [onerror]").length,
    links: all("a").map((link) => link.getAttribute("href").slice(0, 20)),
    marks: all(".obtained").map((row) => all(".field", row).map((field) => all("mark", field).length)),
    differing: all("table.bits").map((table) => all("th.differs", table).map((heading) => heading.innerText).join(" ")),
    squares: all(".heat td[title]").map((square) => square.title),
    freedoms: all("#freedoms tbody tr").map(cells),
  };
}

onload = () => {
  const pages = [...document.querySelectorAll("iframe")].map(describe);
  document.body.textContent = JSON.stringify(pages).replace(/[<>&\xa0]/g, (c) => "\\u" + c.charCodeAt().toString(16).padStart(4, 0));
};
