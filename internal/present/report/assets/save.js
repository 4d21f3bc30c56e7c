// A link that saves what the page already shows gets its contents when it is about to be used.
const contents = {
  svg: (svg) => new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" }),
  pre: (pre) => new Blob([pre.textContent], { type: "application/yaml" }),
};

for (const link of document.querySelectorAll("a[data-saves]")) {
  const fill = () => {
    if (link.protocol !== "blob:") {
      const shown = link.closest("div").querySelector(link.dataset.saves);
      link.href = URL.createObjectURL(contents[link.dataset.saves](shown));
    }
  };
  link.addEventListener("pointerdown", fill);
  link.addEventListener("click", fill);
}

// The browser makes a figure's PDF, by printing it alone on a page of its size. The title names the file.
for (const link of document.querySelectorAll("a[data-prints]")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const svg = link.closest("div").querySelector("svg").cloneNode(true);
    const paper = document.createElement("style");
    paper.textContent = `@page { margin: 0; size: ${svg.getAttribute("width")} ${svg.getAttribute("height")} }`;
    const title = document.title;
    document.title = link.dataset.prints;
    document.body.append(svg, paper);
    const restore = () => {
      document.title = title;
      svg.remove();
      paper.remove();
    };
    addEventListener("afterprint", restore, { once: true });
    print();
  });
}
