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
