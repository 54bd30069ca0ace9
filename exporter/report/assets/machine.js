// The cgroups, the CPUs, DRAM, and what was not measured.
"use strict";

const LISTED_CGROUPS = 10;
const NEGLIGIBLE = 1e-4; // of the busiest cgroup's time

/** @param {Subject} subject */
function subjectTitle({ scope, name, labels }) {
    if (scope !== "cgroup")
        return scope === "cpu" ? `CPU ${name}` : "Whole node";
    if (labels.pod)
        return [labels.namespace, labels.pod, labels.container].filter(Boolean).join("/");
    return name === "/" ? "/ (all the rest)" : name;
}

/** @param {Subject} subject @param {Attributes} attributes @param {Child[]} children */
function subjectLink(subject, attributes, ...children) {
    return html("a", {
        href: `#${new URLSearchParams({ subject: subject.id })}`,
        "data-key": `subject:${subject.id}`,
        "aria-current": subject.id === wantedSubject(),
        ...attributes,
    }, children);
}

/** @param {View} view @param {Subject} subject */
function bottleneckCell(view, subject) {
    return subject.verdicts.map(verdict => {
        const shares = firstLevel(view, subject, verdict.core_type);
        return html("div", { class: "bottleneck" },
            shares.length > 0 && bar(shares.map(metric => ({
                share: subject.values[metric.key], color: metric.color || NEUTRAL,
                title: metric.title,
            }))),
            verdict.title || (shares.length > 0 &&
                html("span", { class: "remark", title: verdict.withheld }, "no verdict")));
    });
}

/** @param {View} view */
function cgroupsCard(view) {
    if (!view.cgroups.length)
        return null;
    const all = choices.get("cgroups") === "All";
    const busiest = view.cgroups[0].values.busy_seconds;
    const listed = all ? view.cgroups : view.cgroups.slice(0, LISTED_CGROUPS)
        .filter(cgroup => !(cgroup.values.busy_seconds < busiest * NEGLIGIBLE));
    const measured = view.metrics.filter(metric => metric.headline && !metric.color &&
        listed.some(cgroup => metric.key in cgroup.values));
    const hardware = measured.filter(metric => metric.unit !== "per_second");
    // The hardware's figures say more; the kernel's get the room when there are none.
    const columns = hardware.some(metric => metric.unit !== "cpus") ?
        hardware.filter(metric => metric.family !== "tlb_misses").slice(0, 7) : measured;
    const shares = view.metrics.filter(metric => listed.some(cgroup =>
        firstLevel(view, cgroup, metric.core_type).includes(metric)));

    /** @type {[string, string][]} */
    const headings = [["Cgroup", "name"], [shares.length ? "Bottleneck" : "", "wide"]];
    for (const metric of columns)
        headings.push([metric.title, "number"]);
    const rows = listed.map(cgroup => [
        subjectLink(cgroup, { title: cgroup.name }, subjectTitle(cgroup)),
        shares.length ? bottleneckCell(view, cgroup) :
            bar([{ share: cgroup.values.busy_seconds / busiest || 0, color: "var(--line-1)" }]),
        ...columns.map(metric => quantity(cgroup.values[metric.key], metric.unit)),
    ]);
    return card("cgroups", "Busiest cgroups",
        (all || listed.length < view.cgroups.length) && switcher("cgroups", ["Busiest", "All"]),
        table(headings, rows),
        html("div", { class: "card-head" },
            legend(shares.map(metric => ({ title: metric.title, color: metric.color || NEUTRAL }))),
            remark(`${listed.length} of ${view.cgroup_count} cgroups`)));
}

/** @param {View} view */
function cpusCard(view) {
    if (!view.cpus.length)
        return null;
    const user = { title: "User", color: "var(--line-1)" };
    const system = { title: "System", color: "var(--line-2)" };
    const timed = view.cpus.some(cpu => cpu.times), roomy = view.cpus.length <= 32;
    const cells = view.cpus.map(cpu => {
        const { times } = cpu;
        const busy = times ? times.user + times.system : cpu.values.busy_seconds;
        const split = times && `user ${quantity(times.user, "share")}, ` +
            `system ${quantity(times.system, "share")}, idle ${quantity(times.idle, "share")}`;
        const verdict = cpu.verdicts.map(each => each.title).find(Boolean);
        return subjectLink(cpu, { title: [split, verdict].filter(Boolean).join("\n") },
            html("span", {}, roomy ? `CPU ${cpu.name}` : cpu.name),
            html("b", {}, busy === undefined ? "" : `${Math.round(100 * Math.min(busy, 1))}%`),
            bar(times ? [{ ...user, share: times.user }, { ...system, share: times.system }] :
                [{ share: busy || 0, color: user.color }]),
            roomy && split && html("small", {}, split),
            roomy && verdict && html("small", {}, verdict));
    });
    return card("cpus", "CPUs",
        timed ? legend([user, system, { title: "Idle", color: "var(--track)" }]) :
            remark("share of time busy"),
        html("div", { class: roomy ? "cpus roomy" : "cpus" }, cells), cpuHeatMap(view));
}

/** @param {View} view */
function dramCard(view) {
    const metrics = view.metrics.filter(metric => metric.family === "dram_bytes" &&
        view.sockets.some(socket => metric.key in socket.values));
    if (!metrics.length)
        return null;
    const peak = view.dram_peak_bytes_per_second;
    const scale = peak || Math.max(...view.sockets.map(socket =>
        metrics.reduce((sum, metric) => sum + (socket.values[metric.key] || 0), 0))) || 1;
    /** @type {[string, string][]} */
    const headings = [["Socket", ""], ["", "wide"]];
    for (const title of [...metrics.map(metric => metric.title), ...peak ? ["Of peak"] : []])
        headings.push([title, "number"]);
    return card("dram", "DRAM bandwidth",
        remark(peak ? `peak ${quantity(peak, "bytes_per_second")} a socket` : "no peak is set"),
        table(headings, view.sockets.map(socket => [
            socket.name,
            bar(metrics.map((metric, n) =>
                ({ share: (socket.values[metric.key] || 0) / scale, color: LINE_COLORS[n] }))),
            ...metrics.map(metric => quantity(socket.values[metric.key], metric.unit)),
            ...peak ? [quantity(socket.dram_utilisation, "share")] : [],
        ])),
        legend(metrics.map((metric, n) => ({ title: metric.title, color: LINE_COLORS[n] }))));
}

/** @param {View} view @param {string[]} advice */
function absencesCard(view, advice) {
    const unknown = view.unknown_events || [];
    if (!view.absent.length && !advice.length && !unknown.length)
        return null;
    const reasons = [...new Set(view.absent.map(absence => absence.meaning))].map(meaning => {
        const keys = view.absent.filter(absence => absence.meaning === meaning)
            .map(absence => absence.metric);
        const metrics = view.metrics.filter(metric => keys.includes(metric.key));
        const isWhole = (/** @type {string} */ family) => !view.metrics.some(metric =>
            metric.family === family && metric.key in view.node.values);
        // An absent category's descendants go without saying, and so do an absent family's members.
        const titles = metrics.filter(metric => !keys.includes(metric.parent || ""))
            .map(metric => isWhole(metric.family) ? metric.family_title : metric.title);
        return [html("dt", {}, sentence(meaning)), html("dd", {}, [...new Set(titles)].join(", "))];
    });
    return card("absent", "Not measured", null,
        advice.map(text => html("p", { class: "notice" }, sentence(text))),
        html("dl", {}, reasons, unknown.length > 0 && [
            html("dt", {}, `Events that no metric of ${view.cpu_model} uses`),
            html("dd", {}, unknown.join(", ")),
        ]));
}
