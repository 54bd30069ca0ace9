// The flame graph and the hottest functions.
"use strict";

const FLAME_COLORS = ["#f4a259", "#f6bd60", "#ef8a62", "#f7c98b", "#eba077", "#f2b134"];
const LISTED_FUNCTIONS = 12;

/** A function keeps its colour, also from one run to another.
 * @param {string} name */
function flameColor(name) {
    const hash = [...name].reduce((sum, letter) => (31 * sum + letter.charCodeAt(0)) % 9973, 0);
    return FLAME_COLORS[hash % FLAME_COLORS.length];
}

/** @param {Profile} profile @param {string | undefined} marked a function's name */
function callTree(profile, marked) {
    /** @type {Branch[]} */
    const open = [{
        key: "", title: "All samples", share: 1, color: NEUTRAL, children: [],
        hint: `${profile.samples} samples`,
    }];
    profile.calls.forEach(([depth, title, samples], n) => {
        open[depth + 1] = {
            key: String(n), title, share: samples / profile.samples, color: flameColor(title),
            hint: `${samples} samples`, marked: title === marked, parent: open[depth],
            children: [],
        };
        open[depth].children.push(open[depth + 1]);
    });
    return open[0];
}

/** @param {View} view @param {string} id @param {string} title */
function profileCard({ profile }, id, title) {
    if (!profile)
        return null;
    const marked = choices.get("function");
    const rows = profile.functions.slice(0, LISTED_FUNCTIONS).map(({ name, self, total }) => [
        html("button", {
            class: "link", "data-key": `${id}:function:${name}`,
            "aria-pressed": String(name === marked),
            press: () => choose("function", name === marked ? "" : name),
        }, name),
        bar([{ share: self / profile.samples, color: flameColor(name) }]),
        quantity(self / profile.samples, "share"),
        quantity(total / profile.samples, "share"),
    ]);
    return card(id, title, remark(`${profile.samples.toLocaleString("en")} samples`),
        icicle(callTree(profile, marked), id, { rowHeight: 20, upward: true }),
        table([["Hottest functions", "name"], ["", "wide"], ["Self", "number"],
            ["With callees", "number"]], rows));
}
