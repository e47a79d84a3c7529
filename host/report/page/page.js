// Filters the table of calls. Without scripts the page is whole, and only this is missing.
/* global document */

const search = /** @type {HTMLInputElement | null} */ (document.querySelector("#search"));
const fate = /** @type {HTMLSelectElement | null} */ (document.querySelector("#fate"));
const count = document.querySelector("#count");
const rows = [.../** @type {NodeListOf<HTMLTableRowElement>} */ (document.querySelectorAll(".calls tbody tr"))];
const texts = rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase());

if (search && fate && count) {
  const filter = () => {
    const words = search.value.toLowerCase().split(" ");
    rows.forEach((row, index) => {
      const hasFate = fate.value === "" || row.dataset.fate === fate.value;
      row.hidden = !(hasFate && words.every((word) => texts[index].includes(word)));
    });
    count.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  };
  search.addEventListener("input", filter);
  fate.addEventListener("change", filter);
  document.querySelector(".filters")?.removeAttribute("hidden");
  filter();
}
