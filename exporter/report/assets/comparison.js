// Two runs side by side, and what changed.
"use strict";

/** @param {number | null} value @param {Unit} unit */
function difference(value, unit) {
    return unit === "share" && value !== null ? `${(100 * value).toFixed(1)}\u00a0points` :
        quantity(value, unit);
}

// What rounds to zero has no sign.
/** @param {string} text */
function signed(text) {
    return /[1-9]/.test(text) ? text.replace(/^(?!-)/, "+") : text.replace(/^-(?=0)/, "");
}

/** @param {Change} change */
function changeRow({ title, unit, level, total, before, after, margin, judgement }) {
    const delta = before === null || after === null ? null : after - before;
    const real = judgement !== null && judgement !== "same" && judgement !== "noise";
    return [
        html("span", { class: "indented", "--depth": Math.max(level - 1, 0) }, title),
        judgement && html("span", { class: `judgement ${judgement}` },
            real && (Number(delta) > 0 ? "▲ " : "▼ "), judgement,
            real && !total && margin === null && "?"),
        quantity(before, unit),
        quantity(after, unit),
        [signed(difference(delta, unit)), unit !== "share" && before && delta ?
            html("small", {}, ` ${signed((100 * delta / before).toFixed(0))}%`) : null],
        margin === null ? "" : `±${difference(margin, unit)}`,
    ];
}

/** @param {Comparison} comparison */
function changesCard({ changes }) {
    /** @param {string} title @param {Change[]} rows */
    const part = (title, rows) => rows.length > 0 && table([
        [title, "name"], ["", ""], ["Before", "number"], ["After", "number"], ["Change", "number"],
        [rows.some(row => row.margin !== null) ? "Noise" : "", "number"],
    ], rows.map(changeRow));
    const gauges = changes.filter(change => !change.total);
    return card("changes", "Changes", null,
        part("Top-down", gauges.filter(change => change.level)),
        part("Rates", gauges.filter(change => !change.level)),
        part("Totals, of one run each", changes.filter(change => change.total)),
        remark("Noise is the largest change that the spread over the intervals explains, at 99%. ",
            gauges.some(change => change.margin === null) &&
                "A question mark means that there were too few intervals to tell."));
}

/** @param {View} view @param {string} role */
function sideCard(view, role) {
    const subject = view.selection || view.node;
    const roots = subject.verdicts.map(verdict => topdownTree(view, subject, verdict));
    return card(role.toLowerCase(), role,
        roots.some(Boolean) && switcher("shape", ["Sunburst", "Icicle"]),
        provenance(view), view.selection && remark(`Cgroups: ${subject.name}`), noteList(view),
        roots.map((root, n) => [
            root && treeDrawing(root, `zoom-${n}`), verdictBox(view, subject, subject.verdicts[n]),
        ]));
}

/** @param {Comparison} comparison */
function comparisonPage(comparison) {
    return [
        html("h1", { id: "summary" }, comparison.summary),
        comparison.warnings.map(text => html("p", { class: "notice" }, text)),
        gateList(comparison.gates),
        html("div", { class: "pair" },
            sideCard(comparison.before, "Before"), sideCard(comparison.after, "After")),
        changesCard(comparison),
        profileCard(comparison.before, "profile-before", "Flame graph before"),
        profileCard(comparison.after, "profile-after", "Flame graph after"),
    ];
}
