// Values over time.
"use strict";

const LINE_COLORS = ["var(--line-1)", "var(--line-2)", "var(--line-3)", "var(--line-4)"];
const LINE_DASHES = ["none", "6 3", "2 2", "8 3 2 3"];

/** Lines differ in more than colour, and past four, in how colour and dashes combine.
 * @param {number} n */
function dashesOf(n) {
    return LINE_DASHES[(n + (n >> 2)) % 4];
}

/** To one of `steps` times a power of ten.
 * @param {number} value */
function roundedUp(value, steps = [1, 2, 5]) {
    const power = 10 ** Math.floor(Math.log10(value || 1));
    return power * (steps.find(step => step * power >= value * 0.999) || 10);
}

/** @param {number} seconds */
function clock(seconds) {
    const size = Math.abs(seconds), sign = seconds < 0 ? "−" : "";
    if (size < 59.5)
        return `${sign}${Number(size.toPrecision(3))} s`;
    const rest = Math.round(size) % 60;
    return `${sign}${Math.floor(Math.round(size) / 60)} min${rest ? ` ${rest} s` : ""}`;
}

/** Point i lasts from edges[i] to edges[i + 1].
 * @param {View} view @param {number} left @param {number} right */
function timeAxis(view, left, right) {
    const times = [view.from || 0, ...view.ends || []];
    const from = times[0], span = times[times.length - 1] - from || 1;
    const place = (/** @type {number} */ time) => left + (right - left) * (time - from) / span;
    const least = span / Math.max((right - left) / 90, 2);
    const step = least > 20 ? 60 * (least > 30 ? roundedUp(least / 60) : 0.5) : roundedUp(least);
    /** @type {number[]} */
    const ticks = [];
    for (let i = Math.ceil(from / step); i * step <= from + span; i++)
        ticks.push(i * step);
    const labels = (/** @type {number} */ y) => ticks.map(tick => svg("text", {
        x: place(tick), y, class: "tick",
        "text-anchor": place(tick) > right - 20 ? "end" : "middle",
    }, tick === 0 && !view.file ? "now" : clock(tick)));
    return { times, edges: times.map(place), labels };
}

/** Steps, with gaps where nothing was measured; with `floor`, the areas above it.
 * @param {number[]} edges @param {Points} heights @param {number[]} [floor] */
function steps(edges, heights, floor) {
    return heights.map((y, i) => {
        if (y === null)
            return "";
        const from = edges[i].toFixed(1), to = edges[i + 1].toFixed(1), level = y.toFixed(1);
        if (floor)
            return `M${from} ${floor[i].toFixed(1)}V${level}H${to}V${floor[i].toFixed(1)}Z`;
        return `${i && heights[i - 1] !== null ? "V" : `M${from} `}${level}H${to}`;
    }).join("");
}

/** @param {View} view @param {string} title @param {Unit} unit @param {Line[]} lines
 * @param {boolean} stacked */
function chart(view, title, unit, lines, stacked) {
    const left = 58, top = 8, bottom = 118;
    const highest = Math.max(...lines.flatMap(line => line.points.map(Number)));
    const ceiling = stacked ? 1 : 2 * roundedUp(highest / 2, [1, 1.5, 2, 2.5, 3, 4, 5, 6, 8]);
    const yOf = (/** @type {number} */ value) => bottom - (bottom - top) * value / ceiling;
    const when = html("span", { class: "remark" });
    const readouts = lines.map(() => html("b", {}));

    const drawing = fullWidth(width => {
        const axis = timeAxis(view, left, width - 1);
        let below = lines[0].points.map(() => 0);
        const paths = lines.map((line, n) => {
            const heights = line.points.map((value, i) =>
                value === null ? null : yOf(value + below[i]));
            if (!stacked) {
                return svg("path", { d: steps(axis.edges, heights), class: "line",
                    "--color": line.color, "stroke-dasharray": dashesOf(n) });
            }
            const d = steps(axis.edges, heights, below.map(yOf));
            below = below.map((sum, i) => sum + Number(line.points[i]));
            return svg("path", { d, fill: line.color });
        });
        const cursor = svg("path", { class: "cursor" });
        const picture = svg("svg", { width, height: bottom + 20, role: "img", "aria-label": title },
            [0, ceiling / 2, ceiling].map(value => [
                svg("path", { d: `M${left} ${yOf(value)}H${width}`, class: "rule" }),
                svg("text", { x: left - 6, y: yOf(value) + 4, class: "tick", "text-anchor": "end" },
                    quantity(value, unit).replace(/(\.\d*[1-9])0+(?!\d)|\.0+(?!\d)/, "$1")),
            ]), paths, axis.labels(bottom + 16), cursor);
        const point = (/** @type {number} */ i) => {
            when.textContent = i < 0 ? "" : `at ${clock(axis.times[i + 1])}`;
            readouts.forEach((readout, n) =>
                readout.textContent = i < 0 ? "" : quantity(lines[n].points[i], unit));
            cursor.setAttribute("d",
                i < 0 ? "" : `M${(axis.edges[i] + axis.edges[i + 1]) / 2} ${top}V${bottom}`);
        };
        picture.onpointermove = event => point(axis.edges.findIndex(edge =>
            edge > event.clientX - picture.getBoundingClientRect().left) - 1);
        picture.onpointerleave = () => point(-1);
        return picture;
    });
    const keys = lines.map((line, n) => html("span", {},
        stacked ? html("i", { "--color": line.color }) : svg("svg", { width: 22, height: 8 },
            svg("path", { d: "M0 4H22", class: "line", "--color": line.color,
                "stroke-dasharray": dashesOf(n) })),
        line.title, " ", readouts[n]));
    return html("figure", {},
        html("figcaption", {}, title, " ", lines.length === 1 && readouts[0], " ", when),
        drawing, lines.length > 1 && html("div", { class: "legend" }, keys));
}

/** One chart for each family and core type.
 * @param {View} view @param {Subject} subject */
function overTime(view, subject) {
    const timeline = subject.timeline || {};
    /** @type {Map<string, Metric[]>} */
    const groups = new Map();
    for (const metric of view.metrics) {
        const name = `${metric.family}@${metric.core_type}`;
        if (metric.headline && timeline[metric.key])
            groups.set(name, [...groups.get(name) || [], metric]);
    }
    if (!groups.size || !view.ends || view.ends.length < 2)
        return null;
    const isCount = (/** @type {Metric[]} */ [first]) => Number(first.unit === "per_second");
    const charts = [...groups.values()]
        .sort((a, b) => b[0].level - a[0].level || isCount(a) - isCount(b))
        .map(metrics => {
            const [first] = metrics;
            const title = metrics.length === 1 ? first.title : first.family_title;
            const suffix = metrics.length > 1 && first.core_type ? ` (${first.core_type})` : "";
            return chart(view, title + suffix, first.unit, metrics.map((metric, n) => ({
                title: metric.title,
                color: metric.color || LINE_COLORS[n % 4],
                points: timeline[metric.key],
            })), first.level > 0);
        });
    return card("over-time", "Over time", null, html("div", { class: "charts" }, charts));
}

/** Each CPU's busy share over time, darker where busier.
 * @param {View} view */
function cpuHeatMap(view) {
    const rows = view.cpus.map(cpu => cpu.timeline && cpu.timeline.busy_seconds || []);
    if (!view.ends || view.ends.length < 2 || !rows.some(row => row.length))
        return null;
    const rowHeight = Math.max(2, Math.min(16, Math.floor(300 / rows.length)));
    const height = rows.length * rowHeight, left = 58, shades = 10;
    return html("figure", {}, html("figcaption", {}, "Busy over time ",
        html("span", { class: "remark" }, "idle ", html("i", { class: "ramp" }), " 100% busy")),
    fullWidth(width => {
        const axis = timeAxis(view, left, width - 1);
        const edges = axis.edges.map(Math.round);
        const paths = Array.from({ length: shades + 1 }, () => "");
        rows.forEach((row, n) => row.forEach((busy, i) => {
            if (busy !== null) {
                paths[Math.round(shades * Math.min(busy, 1))] +=
                    `M${edges[i]} ${n * rowHeight}H${edges[i + 1]}v${rowHeight}H${edges[i]}Z`;
            }
        }));
        const every = 2 ** Math.ceil(Math.log2(16 / rowHeight));
        return svg("svg", { width, height: height + 20, role: "img", "aria-label": "Busy CPUs" },
            paths.map((d, shade) =>
                svg("path", { d, class: "heat", opacity: 0.06 + 0.94 * shade / shades })),
            view.cpus.map((cpu, n) => n % every === 0 && svg("text", {
                x: left - 6, y: n * rowHeight + 11, class: "tick", "text-anchor": "end",
            }, `CPU ${cpu.name}`)),
            axis.labels(height + 16));
    }));
}
