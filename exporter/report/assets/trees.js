// Draws a tree of shares as a sunburst or an icicle. Pressing a branch zooms in on it.
"use strict";

const LETTER_WIDTH = 6.8; // of the labels, on average, with some to spare

/** Makes ids unique, as one tree's may be drawn twice. */
let baselineCount = 0;

/** @param {string} color "#rrggbb" @param {number} amount of white */
function lighten(color, amount) {
    return color.replace(/[0-9a-f]{2}/gi, hex =>
        Math.round(parseInt(hex, 16) * (1 - amount) + 255 * amount).toString(16).padStart(2, "0"));
}

/** @param {string} color "#rrggbb" */
function inkOn(color) {
    const [red, green, blue] = [1, 3, 5].map(at =>
        (parseInt(color.slice(at, at + 2), 16) / 255) ** 2.2);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.19 ? "#111" : "#fff";
}

/** @param {Branch} branch @returns {Branch[]} depth first, from `branch` itself */
function branchesOf(branch) {
    return [branch, ...branch.children.flatMap(branchesOf)];
}

/** @param {Branch} root @param {string} name of the choice */
function zoomedBranch(root, name) {
    const key = choices.get(name);
    return branchesOf(root).find(branch => branch.key === key && branch.share > 0) || root;
}

/** Where each branch lies, in fractions of `top`, leaving out those narrower than `least`.
 * @param {Branch} top @param {number} least */
function layOut(top, least) {
    const places = [{ branch: top, depth: 0, start: 0, size: 1 }];
    for (const place of places) {
        let start = place.start;
        for (const branch of place.branch.children) {
            const size = branch.share / top.share;
            if (size >= least)
                places.push({ branch, depth: place.depth + 1, start, size });
            start += size;
        }
    }
    return { places, depth: places[places.length - 1].depth };
}

/** @param {Branch} branch @param {string} name @param {Branch | undefined} target
 * @param {Child[]} children */
function branchGroup(branch, name, target, ...children) {
    const label = `${branch.title} ${quantity(branch.share, "share")}`;
    return svg("g", {
        class: branch.marked ? "branch marked" : "branch",
        "data-key": `${name}:${branch.key}`,
        "aria-label": label,
        "--ink": inkOn(branch.color),
        press: target && (() => choose(name, target.key)),
    }, svg("title", {}, `${label}\n${branch.hint}`.trim()), children);
}

/** Clockwise from the top.
 * @param {number} turn @param {number} radius */
function polar(turn, radius) {
    const angle = 2 * Math.PI * turn;
    return `${(radius * Math.sin(angle)).toFixed(2)} ${(-radius * Math.cos(angle)).toFixed(2)}`;
}

/** In two halves, as one arc cannot be a whole circle.
 * @param {number} from @param {number} to @param {number} radius */
function arc(from, to, radius) {
    const step = `A${radius} ${radius} 0 0 ${to > from ? 1 : 0}`;
    return `${polar(from, radius)}${step} ${polar((from + to) / 2, radius)}${step} ` +
        polar(to, radius);
}

/** The title on one or two lines and the share, or as much of that as fits.
 * @param {Branch} branch @param {number} room @param {number} mostLines */
function labelLines(branch, room, mostLines) {
    const share = quantity(branch.share, "share");
    const words = branch.title.split(" ");
    const splits = words.slice(1).map((_, i) =>
        [words.slice(0, i + 1).join(" "), words.slice(i + 1).join(" "), share]);
    return [[branch.title, share], ...splits, [share]].find(lines => lines.length <= mostLines &&
        lines.every(line => line.length * LETTER_WIDTH <= room)) || [];
}

/** @param {string[]} lines @param {number} middle @param {number} radius */
function curvedLabel(lines, middle, radius) {
    const way = middle > 0.25 && middle < 0.75 ? -1 : 1; // the lower half reads the other way
    return lines.map((line, i) => {
        const own = radius - way * (13 * (i - (lines.length - 1) / 2) + 4);
        const d = `M${arc(middle - way * 0.4, middle + way * 0.4, own)}`;
        const id = `baseline-${baselineCount++}`;
        return [
            svg("path", { id, d, class: "baseline" }),
            svg("text", {}, svg("textPath", { href: `#${id}`, startOffset: "50%" }, line)),
        ];
    });
}

/** @param {string[]} lines @param {Attributes} attributes */
function straightLabel(lines, attributes) {
    return lines.map((line, i) =>
        svg("text", { y: 14 * (i - (lines.length - 1) / 2) + 4, ...attributes }, line));
}

/** @param {Branch} root @param {string} name of the choice that holds the zoom */
function sunburst(root, name) {
    const top = zoomedBranch(root, name);
    const { places, depth } = layOut(top, 0.002);
    return fullWidth(width => {
        const size = Math.min(width, 280 + 75 * Math.max(depth, 1.5));
        const hub = Math.max(size * (depth > 2 ? 0.115 : 0.16), 38);
        const ring = (size / 2 - 2 - hub) / Math.max(depth, 1);
        const wedges = places.slice(1).map(({ branch, depth, start, size }) => {
            const inner = hub + (depth - 1) * ring, end = start + Math.min(size, 0.9999);
            const middle = start + size / 2;
            const room = 2 * Math.PI * (inner + ring / 3) * Math.min(size, 0.7);
            return branchGroup(branch, name, branch.children.length ? branch : undefined,
                svg("path", {
                    d: `M${arc(start, end, inner + ring)}L${arc(end, start, inner)}Z`,
                    fill: branch.color,
                }),
                ring > 100 && room > 44 ? // so wide a ring has room for level text
                    straightLabel(labelLines(branch, Math.min(ring - 20, 1.25 * room), 3),
                        { transform: `translate(${polar(middle, inner + ring * 0.55)})` }) :
                    curvedLabel(labelLines(branch, room, ring / 14), middle, inner + ring / 2));
        });
        const lines = top.parent ? [...labelLines(top, 2 * hub, 3), "‹ back"] : [root.title];
        const centre = branchGroup(top, name, top.parent,
            svg("circle", { r: hub, fill: top.parent ? top.color : "none" }),
            straightLabel(lines, { class: top.parent ? undefined : "plain" }));
        const last = wedges.filter(wedge => wedge.classList.contains("marked"));
        return svg("svg", {
            class: "sunburst", width: size, height: size,
            viewBox: `${-size / 2} ${-size / 2} ${size} ${size}`,
        }, centre, wedges, last); // appending again moves the outlined ones to the front
    });
}

/** @param {string} text @param {number} room */
function shortened(text, room) {
    const letters = Math.floor(room / LETTER_WIDTH);
    return text.length <= letters ? text : letters < 4 ? "" : `${text.slice(0, letters - 1)}…`;
}

/** @param {Branch} root @param {string} name of the choice that holds the zoom
 * @param {{rowHeight: number, flame?: boolean}} style a flame graph grows upward, and its
 * labels are shares of what is zoomed in on */
function icicle(root, name, { rowHeight, flame }) {
    const top = zoomedBranch(root, name);
    return fullWidth(width => {
        const { places, depth } = layOut(top, 1 / width);
        const boxes = places.map(place => {
            const { branch } = place, x = place.start * width, room = place.size * width - 8;
            const y = (flame ? depth - place.depth : place.depth) * rowHeight;
            const back = branch === top && top.parent;
            const title = back ? `‹ ${branch.title}` : branch.title;
            const share = quantity(flame ? place.size : branch.share, "share");
            const both = `${title} ${share}`;
            const lines = rowHeight >= 36 ? [title, share] :
                [shortened(both, room) === both ? both : title];
            return branchGroup(branch, name, branch === top ? top.parent : branch,
                svg("rect", {
                    x, y, width: place.size * width, height: rowHeight, rx: 3, fill: branch.color,
                }),
                lines.map((line, i) => svg("text", {
                    x: x + 5, y: y + rowHeight / 2 + 4 + 14 * (i - (lines.length - 1) / 2),
                }, shortened(line, room))));
        });
        return svg("svg", { class: "icicle", width, height: (depth + 1) * rowHeight },
            boxes, boxes.filter(box => box.classList.contains("marked")));
    });
}
