// Shrinks the type until the sheet is one page. Past what can be read, it runs on to a second.
"use strict";

const SMALLEST_PT = 5.5;
const sheet = document.getElementById("sheet");
const pageHeight = parseFloat(getComputedStyle(sheet).minHeight);
for (let size = 9.75; size >= SMALLEST_PT && sheet.offsetHeight > pageHeight + 1; size -= 0.25) {
  sheet.style.fontSize = `${size}pt`;
}
