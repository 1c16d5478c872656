// The keyboard: j and k step through a page, and other keys work the controls that bear them.
"use strict";

(() => {
  const visible = (selector) =>
    [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const isTyping = (element) =>
    element?.matches("textarea, select, input:not([type=checkbox], [type=radio])");

  function step(by) {
    const stops = visible("[data-stop], .grid > a, .sequence td:nth-child(2) a");
    const side = by > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
    const here = document.activeElement;
    const beyond = stops.filter((each) => here.compareDocumentPosition(each) & side);
    beyond.at(by > 0 ? 0 : -1)?.focus();
  }

  // A key works the control that has it: the one nearest to the focus, in its row or its form.
  function press(key) {
    const selector = `[data-key="${CSS.escape(key)}"]`;
    const [row, form] = ["[data-row]", "form.lots"].map((each) => document.activeElement.closest(each));
    const others = visible(`${selector}:not([data-row] *)`);
    const control =
      row?.querySelector(selector) ??
      others.find((each) => form?.contains(each)) ??
      others.find((each) => !(form && each.closest("form.lots")));
    if (isTyping(control)) control.focus();
    else control?.click();
    return Boolean(control);
  }

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (event.key === "Escape") {
      if (!press("Escape")) document.activeElement.blur();
    } else if (isTyping(event.target) || (event.key === "Enter" && event.target.matches("a, button"))) {
      return;
    } else if (event.key === "j" || event.key === "k") {
      step(event.key === "j" ? 1 : -1);
    } else if (press(event.key)) {
      event.preventDefault();
    }
  });

  for (const button of document.querySelectorAll("[data-tick]")) {
    button.addEventListener("click", () => {
      const boxes = [...button.form.querySelectorAll("[type=checkbox]")];
      const tick = boxes.some((box) => !box.checked);
      for (const box of boxes) if (box.checked !== tick) box.click();
    });
  }

  // With nothing ticked, a button acts on the lot that has the focus.
  for (const form of document.querySelectorAll("form.lots")) {
    form.addEventListener("submit", () => {
      const box = document.activeElement.closest("[data-row]")?.querySelector("[type=checkbox]");
      if (box && !form.querySelector(":checked")) box.checked = true;
    });
  }

  for (const button of document.querySelectorAll("[data-opens]")) {
    button.addEventListener("click", () => {
      const form = document.getElementById(button.dataset.opens);
      form.hidden = !form.hidden;
      button.ariaExpanded = !form.hidden;
      form.querySelector("input:not([type=hidden])").focus();
    });
  }

  for (const [selector, key] of Object.entries({ "#q": "/", "[rel=prev]": "[", "[rel=next]": "]" })) {
    document.querySelector(selector)?.setAttribute("data-key", key);
  }
})();
