// Puts the page together, from the report's own data or from the exporter's.
"use strict";

const POLL_MILLISECONDS = 1000;
const REMEMBERED_POLLS = 300;

/** @type {View | Comparison | undefined} */
let shown;
/** Why the live values are not fresh; "" when they are. */
let trouble = "";
/** @type {{milliseconds: number, values: Map<string, Record<string, number>>}[]} */
const polls = [];

function wantedSubject() {
    return new URLSearchParams(location.hash.slice(1)).get("subject") || "";
}

/** @param {View} view */
function subjectsOf(view) {
    return [...view.selection ? [view.selection] : [], view.node, ...view.cpus, ...view.cgroups];
}

/** @param {View} view */
function provenance(view) {
    const from = view.from ? ` from ${clock(view.from)} on` : "";
    const length = view.seconds &&
        (view.file ? clock(view.seconds) + from : `the last ${clock(Math.round(view.seconds))}`);
    const date = view.file && view.milliseconds &&
        `${new Date(view.milliseconds).toISOString().slice(0, 19).replace("T", " ")} UTC`;
    return html("p", { class: "remark provenance" },
        [view.file, view.host, view.cpu_title, view.cpu_name, date, length]
            .filter(Boolean).join(" · "),
        view.command && html("code", {}, view.command),
        view.credit && html("span", {}, `Credit: ${view.credit}`));
}

/** @param {View} view */
function noteList(view) {
    return (view.notes || []).map(text => html("p", { class: "notice" }, text));
}

/** @param {Gate[]} gates */
function gateList(gates) {
    return gates.map(gate => html("p", { class: gate.failed ? "notice failed" : "notice passed" },
        html("b", {}, gate.failed ? "Gate failed " : "Gate passed "),
        html("code", {}, gate.condition), ` ${gate.outcome}`));
}

/** @param {View} view */
function viewPage(view) {
    const subjects = subjectsOf(view), [home] = subjects;
    const found = subjects.find(subject => subject.id === (wantedSubject() || home.id));
    const subject = found || home;
    const trees = topdownCards(view, subject), hasTree = trees.some(Boolean);
    const cards = [figures(view, subject), cgroupsCard(view)];
    const replay = view.source === "replay";
    const advice = replay || !hasTree ? view.advice : [];
    return [
        html("div", { class: "subject" }, html("h1", {}, subjectTitle(subject)),
            subject !== home && subjectLink(home, {}, `‹ ${subjectTitle(home)}`),
            subject === view.selection && subjectLink(view.node, {}, "Whole node ›")),
        subject.labels.pod && remark(subject.name),
        provenance(view),
        !found && html("p", { class: "notice" }, `There is no ${wantedSubject()} here.`),
        replay && html("p", { class: "notice" }, "This is a replay of a file, not this machine."),
        noteList(view),
        advice.map(text => html("p", { class: "notice" }, sentence(text))),
        gateList(view.gates || []),
        trees,
        hasTree && subject === view.node ? cards.reverse() : cards,
        overTime(view, subject),
        cpusCard(view),
        dramCard(view),
        profileCard(view, "profile", "Flame graph"),
        absencesCard(view, advice.length ? [] : view.advice),
    ];
}

/** @param {View | Comparison} data */
function wholePage(data) {
    /** @param {string} badge @param {Child} controls */
    const header = (badge, controls) => html("header", {},
        html("strong", {}, "pmu_exporter"), html("span", { class: "badge" }, badge), controls);
    if ("changes" in data) {
        const tab = choices.get("tab");
        return [header("report", switcher("tab", ["Comparison", "Before", "After"])),
            html("main", {}, tab === "Before" ? viewPage(data.before) :
                tab === "After" ? viewPage(data.after) : comparisonPage(data))];
    }
    if (data.file)
        return [header(data.source, null), html("main", {}, viewPage(data))];
    return [
        header(data.source === "replay" ? "replay" : "live", [
            html("a", { href: "metrics" }, "/metrics"), switcher("updates", ["Follow", "Pause"])]),
        html("main", { class: trouble ? "stale" : undefined }, viewPage(data)),
    ];
}

function redraw() {
    const app = /** @type {HTMLElement} */ (document.getElementById("app"));
    const focused = document.activeElement && document.activeElement.getAttribute("data-key");
    const scrollers = () => [...app.querySelectorAll(".scroller")];
    const scrolled = scrollers().map(scroller => scroller.scrollLeft);
    // Drawings get their height late, and meanwhile the page must not scroll up.
    app.style.minHeight = `${app.offsetHeight}px`;
    app.replaceChildren();
    append(app, [trouble && html("p", { class: "notice failed trouble", role: "alert" }, trouble),
        shown && wholePage(shown)]);
    waitingForWidth.splice(0).forEach(draw => draw());
    app.style.minHeight = "";
    scrollers().forEach((scroller, n) => scroller.scrollLeft = scrolled[n] || 0);
    for (const element of focused ? app.querySelectorAll("[data-key]") : []) {
        if (element.getAttribute("data-key") === focused)
            /** @type {HTMLElement} */ (element).focus({ preventScroll: true });
    }
}

/** Gives a live view the timelines that a report has, from the polls so far.
 * @param {View} view */
function addHistory(view) {
    const now = view.milliseconds || 0, subjects = subjectsOf(view);
    if (polls.length && now < polls[polls.length - 1].milliseconds)
        polls.length = 0;
    if (!polls.length || now > polls[polls.length - 1].milliseconds)
        polls.push({ milliseconds: now, values: new Map(subjects.map(s => [s.id, s.values])) });
    polls.splice(0, polls.length - REMEMBERED_POLLS);
    view.from = (polls[0].milliseconds - now - POLL_MILLISECONDS) / 1000;
    /** @type {(typeof polls[0] | null)[]} */
    const points = [];
    view.ends = [];
    for (const [n, poll] of polls.entries()) {
        // A poll speaks for one window, and not for the time that the page was paused.
        const start = poll.milliseconds - 1000 * (view.seconds || 0) - POLL_MILLISECONDS;
        if (n && start > polls[n - 1].milliseconds) {
            points.push(null);
            view.ends.push((start - now) / 1000);
        }
        points.push(poll);
        view.ends.push((poll.milliseconds - now) / 1000);
    }
    for (const subject of subjects) {
        const whole = subject === view.node || subject.id === wantedSubject();
        const keys = Object.keys(subject.values).filter(key => whole || key === "busy_seconds");
        subject.timeline = Object.fromEntries(keys.map(key => [key, points.map(poll => {
            const values = poll && poll.values.get(subject.id);
            return values && key in values ? values[key] : null;
        })]));
    }
}

async function refresh() {
    const subject = wantedSubject();
    try {
        const response = await fetch(`page.json?subject=${encodeURIComponent(subject)}`,
            { cache: "no-store" });
        if (!response.ok)
            throw new Error((await response.text()).trim() || response.statusText);
        const view = await response.json();
        if (subject !== wantedSubject())
            return;
        addHistory(view);
        shown = view;
        trouble = "";
    } catch (error) {
        trouble = `The exporter does not answer, so these values are old (${error}). Trying again.`;
    }
    redraw();
}

function followExporter() {
    let pressing = false; // a redraw between press and release would swallow the click
    addEventListener("pointerdown", () => pressing = true);
    for (const type of ["pointerup", "pointercancel", "contextmenu"])
        addEventListener(type, () => pressing = false);
    addEventListener("hashchange", () => refresh().then(() => scrollTo(0, 0)));
    const poll = async () => {
        const busy = pressing || document.hidden || String(getSelection());
        if (!shown || (!busy && choices.get("updates") !== "Pause"))
            await refresh();
        setTimeout(poll, POLL_MILLISECONDS);
    };
    poll();
}

/** @param {string} packed JSON, in gzip, in base64 */
async function openReport(packed) {
    try {
        const bytes = new Blob([Uint8Array.from(atob(packed), letter => letter.charCodeAt(0))]);
        const text = bytes.stream().pipeThrough(new DecompressionStream("gzip"));
        shown = await new Response(text).json();
    } catch (error) {
        trouble = `This report is damaged, or the browser is older than 2023 (${error}).`;
    }
    addEventListener("hashchange", () => {
        redraw();
        scrollTo(0, 0);
    });
    redraw();
}

addEventListener("DOMContentLoaded", () => {
    const data = document.getElementById("data");
    let width = innerWidth;
    addEventListener("resize", () => {
        if (innerWidth !== width) // a phone's height changes as it scrolls
            redraw();
        width = innerWidth;
    });
    if (data)
        openReport(data.textContent || "");
    else
        followExporter();
});
