// Elements, numbers and the reader's choices. The files of this folder are joined into one script.
// Text only ever goes into text nodes and attributes, so that others' names stay text.
"use strict";

/** What the reader chose, by the name of the control. It outlives a redraw.
 * @type {Map<string, string>} */
const choices = new Map();

/** Drawings that wait to learn their width.
 * @type {(() => void)[]} */
const waitingForWidth = [];

/** @param {Element} parent @param {Child} child */
function append(parent, child) {
    if (Array.isArray(child))
        child.forEach(item => append(parent, item));
    else if (child)
        parent.append(child);
}

/**
 * `press` makes the element a button; it then needs a `data-key`, by which it keeps the focus.
 * Names that start with "--" are style properties.
 * @template {HTMLElement | SVGElement} T
 * @param {T} element @param {Attributes} attributes @param {Child[]} children
 */
function filled(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function")
            makePressable(element, value);
        else if (name.startsWith("--"))
            element.style.setProperty(name, String(value));
        else if (value !== undefined && value !== false)
            element.setAttribute(name, String(value));
    }
    append(element, children);
    return element;
}

/** @param {HTMLElement | SVGElement} element @param {() => void} action */
function makePressable(element, action) {
    element.addEventListener("click", action);
    if (element instanceof HTMLButtonElement)
        return;
    element.setAttribute("role", "button");
    element.tabIndex = 0;
    element.onkeydown = event => {
        if (event.key === "Enter" || event.key === " ") {
            event.preventDefault();
            action();
        }
    };
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
function html(tag, attributes, ...children) {
    return filled(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
function svg(tag, attributes, ...children) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    return filled(element, attributes, children);
}

/** For drawings whose text must not scale.
 * @param {(width: number) => Child} draw */
function fullWidth(draw) {
    const holder = html("div", { class: "drawing" });
    waitingForWidth.push(() => append(holder, draw(holder.clientWidth)));
    return holder;
}

/** @param {string} id @param {string} title @param {Child} aside @param {Child[]} children */
function card(id, title, aside, ...children) {
    return html("section", { id, class: "card" },
        html("div", { class: "card-head" }, html("h2", {}, title), aside), children);
}

/** @param {Child[]} children */
function remark(...children) {
    return html("p", { class: "remark" }, children);
}

/** @param {string} name @param {string} value */
function choose(name, value) {
    choices.set(name, value);
    redraw();
}

/** The first option is the default.
 * @param {string} name @param {string[]} options */
function switcher(name, options) {
    return html("div", { class: "switcher" }, options.map(option => html("button", {
        "data-key": `${name}:${option}`,
        "aria-pressed": String(option === (choices.get(name) || options[0])),
        press: () => choose(name, option),
    }, option)));
}

/** @param {[title: string, kind: string][]} headings `kind` is the column's class
 * @param {Child[][]} rows */
function table(headings, rows) {
    return html("div", { class: "scroller" }, html("table", {},
        html("thead", {}, html("tr", {},
            headings.map(([title, kind]) => html("th", { class: kind }, title)))),
        html("tbody", {}, rows.map(row => html("tr", {},
            row.map((cell, i) => html("td", { class: headings[i][1] }, cell)))))));
}

/** @param {{share: number, color: string, title?: string}[]} parts */
function bar(parts) {
    return html("span", { class: "bar" }, parts.map(part => html("span", {
        "--share": Math.min(part.share, 1),
        "--color": part.color,
        title: part.title && `${part.title} ${quantity(part.share, "share")}`,
    })));
}

/** @param {{title: string, color: string}[]} items */
function legend(items) {
    return html("div", { class: "legend" }, items.map(item =>
        html("span", {}, html("i", { "--color": item.color }), item.title)));
}

/** As caption.c writes them.
 * @param {number | null | undefined} value @param {Unit} unit */
function quantity(value, unit) {
    if (value === null || value === undefined)
        return "–";
    if (unit === "share")
        return `${(100 * value).toFixed(1)}%`;
    const [symbol, prefixed] = {
        none: ["", false], per_1000_instructions: ["PKI", false], hertz: ["Hz", true],
        bytes_per_second: ["B/s", true], per_second: ["/s", true], cpus: ["", false],
        seconds: ["s", false], count: ["", true],
    }[unit];
    const prefixes = ["", "k", "M", "G", "T", "P", "E"];
    let prefix = 0;
    for (; prefixed && Math.abs(value) >= 999.5 && prefix + 1 < prefixes.length; prefix++)
        value /= 1000;
    const size = Math.abs(value);
    const decimals = (unit === "count" && !prefix) || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
    const gap = /^[a-z]/i.test(String(symbol)) ? "\u00a0" : "";
    return value.toFixed(decimals) + gap + prefixes[prefix] + symbol;
}

/** @param {string} text */
function sentence(text) {
    return text.charAt(0).toUpperCase() + text.slice(1).replace(/\.?$/, ".");
}
