"use strict";

for (const opener of document.querySelectorAll(".opener")) {
  opener.addEventListener("click", () => {
    const open = opener.getAttribute("aria-expanded") !== "true";
    opener.setAttribute("aria-expanded", open);
    for (const row of opener.closest("tbody").querySelectorAll(".inside")) row.hidden = !open;
  });
}

const form = document.getElementById("explorer");
if (form) {
  const fold = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
  const errors = [...document.querySelectorAll("article")].map((element) => ({
    element,
    text: fold([...element.querySelectorAll("h3, .side")].map((part) => part.textContent).join(" ")),
  }));

  const filter = () => {
    const { search, ...choices } = Object.fromEntries(new FormData(form));
    const words = fold(search).split(/\s+/);
    const wanted = Object.entries(choices).filter(([, value]) => value);
    let shown = 0;
    for (const { element, text } of errors) {
      const fits = wanted.every(([name, value]) => element.dataset[name] === value);
      element.hidden = !(fits && words.every((word) => text.includes(word)));
      shown += !element.hidden;
    }
    document.getElementById("shown").textContent = shown.toLocaleString(document.documentElement.lang);
  };

  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  for (const link of document.querySelectorAll("[data-show]")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      form.reset();
      form.elements.field.value = link.dataset.show;
      filter();
      form.closest("section").scrollIntoView();
      form.elements.field.focus();
    });
  }
}
