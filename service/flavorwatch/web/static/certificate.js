// Shrinks the type until the sheet is one page. Past what can be read, it runs on to a second.
"use strict";

const SMALLEST_PT = 5;
const RUNNING_ON_PT = 8;
document.getElementById("print").addEventListener("click", () => print());
for (const sheet of document.querySelectorAll("main")) {
  const pageHeight = parseFloat(getComputedStyle(sheet).minHeight);
  for (let size = 9.75; size >= SMALLEST_PT && sheet.offsetHeight > pageHeight + 1; size -= 0.25) {
    sheet.style.fontSize = `${size}pt`;
  }
  if (sheet.offsetHeight > pageHeight + 1) sheet.style.fontSize = `${RUNNING_ON_PT}pt`;
}
