// One subject's tree, verdict and figures.
"use strict";

const NEUTRAL = "#c8ccd2";

/** The shares that stand at level 1: the tree's, or else the stall shares.
 * @param {View} view @param {Subject} subject @param {string | undefined} coreType */
function firstLevel(view, subject, coreType) {
    const shares = view.metrics.filter(metric =>
        metric.color && metric.core_type === coreType && metric.key in subject.values);
    return shares.filter(metric => metric.level === (shares.some(other => other.level) ? 1 : 0));
}

/** @param {View} view @param {Subject} subject @param {Verdict} verdict */
function topdownTree(view, subject, verdict) {
    const first = firstLevel(view, subject, verdict.core_type);
    if (!first.length)
        return null;
    /** @param {Metric} metric @param {Branch} parent @returns {Branch} */
    const grow = (metric, parent) => {
        /** @type {Branch} */
        const branch = {
            key: metric.key, title: metric.title.replace(` (${metric.core_type})`, ""),
            share: subject.values[metric.key],
            color: lighten(metric.color || NEUTRAL, 1 - 0.7 ** Math.max(metric.level - 1, 0)),
            hint: metric.meaning || "", marked: (verdict.path || []).includes(metric.key),
            parent, children: [],
        };
        branch.children = view.metrics
            .filter(child => child.parent === metric.key && child.key in subject.values)
            .map(child => grow(child, branch));
        return branch;
    };
    /** @type {Branch} */
    const root = {
        key: "", title: first[0].level ? "All slots" : "All cycles", share: 1, color: NEUTRAL,
        hint: "", children: [],
    };
    root.children = first.map(metric => grow(metric, root));
    const rest = 1 - root.children.reduce((sum, branch) => sum + branch.share, 0);
    // Both stages can stall in the same cycle, so stall shares may add up to more than the whole.
    root.share = Math.max(1, 1 - rest);
    if (rest > 0.005) {
        root.children.push({
            key: "rest", title: "The rest", share: rest, color: NEUTRAL, hint: "", parent: root,
            children: [],
        });
    }
    return root;
}

/** The tree as a list, which also has the branches that are too thin to label.
 * @param {Branch} root @param {string} name of the choice that holds the zoom */
function treeList(root, name) {
    const top = zoomedBranch(root, name);
    /** @param {Branch} branch @param {number} depth @returns {Child} */
    const rows = (branch, depth) => [
        html("li", { class: branch.marked ? "marked" : undefined, title: branch.hint },
            html("span", { "--depth": depth },
                html("i", { "--color": branch.color }), branch.title),
            bar([{ share: branch.share, color: branch.color }]),
            html("span", { class: "number" }, quantity(branch.share, "share"))),
        (depth < 1 || branch.marked || top !== root) &&
            branch.children.map(child => rows(child, depth + 1)),
    ];
    return html("ul", { class: "tree" }, (top === root ? root.children : [top]).map(branch =>
        rows(branch, 0)));
}

/** @param {View} view @param {Subject} subject @param {Verdict} verdict */
function verdictBox(view, subject, verdict) {
    if (verdict.withheld)
        return html("div", { class: "verdict" }, html("h3", {}, "No verdict"),
            remark(sentence(verdict.withheld)));
    const path = view.metrics.filter(metric => (verdict.path || []).includes(metric.key));
    return html("div", { class: "verdict", "--color": path.length && path[0].color || NEUTRAL },
        html("h3", {}, verdict.title),
        path.length > 0 && remark(path.map(metric =>
            `${metric.title} ${quantity(subject.values[metric.key], "share")}`).join(" › ")),
        html("p", {}, verdict.fix),
        html("div", { class: "evidence" }, (verdict.evidence || []).map(item =>
            html("span", {}, `${item.title} `, html("b", {}, quantity(item.value, item.unit))))));
}

/** @param {Branch} root @param {string} name */
function treeDrawing(root, name) {
    return choices.get("shape") === "Icicle" ? icicle(root, name, { rowHeight: 52 }) :
        sunburst(root, name);
}

/** One card for each core type that has something to show.
 * @param {View} view @param {Subject} subject */
function topdownCards(view, subject) {
    return subject.verdicts.map((verdict, n) => {
        const root = topdownTree(view, subject, verdict), name = `zoom-${n}`;
        const title = verdict.core_type ? `Bottleneck: ${verdict.core_type} cores` : "Bottleneck";
        const box = verdictBox(view, subject, verdict);
        if (!root)
            return verdict.title && card(`topdown-${n}`, title, null, box);
        return card(`topdown-${n}`, title, switcher("shape", ["Sunburst", "Icicle"]),
            html("div", { class: choices.get("shape") === "Icicle" ? "stack" : "pair" },
                treeDrawing(root, name),
                html("div", {}, box, treeList(root, name))));
    });
}

/** @param {View} view @param {Subject} subject */
function figures(view, subject) {
    const tiles = view.metrics
        .filter(metric => !metric.level &&
            (metric.key in subject.values || (metric.total && metric.key in subject.totals)))
        .map(metric => html("div", { class: "tile", title: metric.meaning },
            html("span", {}, metric.title),
            html("b", {}, quantity(subject.values[metric.key], metric.unit)),
            metric.total && metric.key in subject.totals && html("small", {},
                quantity(subject.totals[metric.key], metric.total.unit),
                metric.total.title === metric.title ? " in all" : ` · ${metric.total.title}`)));
    const perThousand = view.metrics.some(metric =>
        metric.unit === "per_1000_instructions" && metric.key in subject.values);
    return card("figures", "Metrics", perThousand && remark("PKI: per 1,000 instructions"),
        tiles.length ? html("div", { class: "tiles" }, tiles) : remark("None was measured."));
}
