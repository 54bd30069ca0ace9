// The flame graph and the hottest functions.
"use strict";

const FLAME_COLORS = ["#f4a259", "#f6bd60", "#ef8a62", "#f7c98b", "#eba077", "#f2b134"];
const LISTED_FUNCTIONS = 10;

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

/** Those of one part of the graph, hottest first, in shares of that part.
 * @param {Branch} top */
function functionsUnder(top) {
    /** @type {Map<string, Profile["functions"][0]>} */
    const functions = new Map();
    for (const branch of branchesOf(top)) {
        const entry = functions.get(branch.title) || { name: branch.title, self: 0, total: 0 };
        const below = branch.children.reduce((sum, child) => sum + child.share, 0);
        let recursive = false;
        for (let inner = branch; inner !== top && inner.parent; inner = inner.parent)
            recursive = recursive || inner.parent.title === branch.title;
        entry.self += (branch.share - below) / top.share;
        entry.total += recursive ? 0 : branch.share / top.share;
        functions.set(branch.title, entry);
    }
    return [...functions.values()].filter(({ self }) => self > 1e-9)
        .sort((a, b) => b.self - a.self);
}

/** @param {View} view @param {string} id @param {string} title */
function profileCard({ profile }, id, title) {
    if (!profile)
        return null;
    const marked = choices.get("function");
    const root = callTree(profile, marked), top = zoomedBranch(root, id);
    // The whole profile's own list also counts the calls that are too thin for the graph.
    const [functions, whole] = top === root ? [profile.functions, profile.samples] :
        [functionsUnder(top), 1];
    const rows = functions.slice(0, LISTED_FUNCTIONS).map(({ name, self, total }) => [
        html("button", {
            class: "link", "data-key": `${id}:function:${name}`,
            "aria-pressed": String(name === marked),
            press: () => choose("function", name === marked ? "" : name),
        }, name),
        bar([{ share: self / whole, color: flameColor(name) }]),
        quantity(self / whole, "share"),
        quantity(total / whole, "share"),
    ]);
    return card(id, title,
        remark(`${profile.samples.toLocaleString("en")} samples of all processes`),
        icicle(root, id, { rowHeight: 20, flame: true }),
        table([[`Hottest functions${top === root ? "" : `, in shares of ${top.title}`}`, "name"],
            ["", "wide"], ["Self", "number"], ["With callees", "number"]], rows));
}
