// A scrolling list that holds elements only for the rows in sight.

import { el, fill } from "./dom.js";

const SPARE_ROWS = 6;

export class VirtualList {
  #rows = [];
  #drawn = new Map();

  /** `draw` makes a row's element, which is kept for as long as the row's content stays the same. */
  constructor(element, rowHeight, draw) {
    this.element = element;
    this.rowHeight = rowHeight;
    this.draw = draw;
    this.sheet = el("div");
    element.addEventListener("scroll", () => this.#refresh(), { passive: true });
    new ResizeObserver(() => this.#refresh()).observe(element);
  }

  /** `describe` gives the plain data that `draw` needs for an item. */
  show(rows, describe, ifEmpty) {
    this.#rows = rows;
    this.describe = describe;
    this.sheet.style.height = `${rows.length * this.rowHeight}px`;
    if (!rows.length) fill(this.element, el("p", {}, ifEmpty));
    else if (!this.sheet.isConnected) fill(this.element, this.sheet);
    this.#refresh();
  }

  reveal(index) {
    const top = index * this.rowHeight;
    const least = top + this.rowHeight - this.element.clientHeight;
    this.element.scrollTop = Math.min(Math.max(this.element.scrollTop, least), top);
  }

  #refresh() {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / this.rowHeight) - SPARE_ROWS);
    const end = Math.min(this.#rows.length, Math.ceil((scrollTop + clientHeight) / this.rowHeight) + SPARE_ROWS);
    const kept = new Map();
    for (let index = first; index < end; index++) {
      const content = this.describe(this.#rows[index]);
      const key = JSON.stringify(content);
      const row = this.#drawn.get(key) ?? this.draw(content);
      Object.assign(row.style, { top: `${index * this.rowHeight}px`, height: `${this.rowHeight}px` });
      row.setAttribute("aria-posinset", index + 1);
      row.setAttribute("aria-setsize", this.#rows.length);
      kept.set(key, row);
    }
    for (const [key, row] of this.#drawn) if (!kept.has(key)) row.remove();
    // Rows that stay are not moved, so their pictures do not flicker.
    let next = this.sheet.firstChild;
    for (const row of kept.values()) {
      if (row === next) next = row.nextSibling;
      else this.sheet.insertBefore(row, next);
    }
    this.#drawn = kept;
  }
}
