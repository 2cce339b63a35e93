// Plays a recorded trace on the picture of the net. It knows nothing of when a transition may fire.
"use strict";
(() => {
    const byId = (id) => document.getElementById(id);
    const picture = document.querySelector("#net svg");

    function addShape(parent, tag, attributes) {
        const shape = document.createElementNS(picture.namespaceURI, tag);
        for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
        return parent.appendChild(shape);
    }

    // On paper the picture shrinks until it is whole. If nobody could read it then, it follows in overlapping parts.
    function addPartsForPaper(section) {
        const { width, height } = picture.viewBox.baseVal;
        const mostParts = 24;
        let side = 900; // so many of the picture's units across a sheet leave its words about 6 points high
        if (Math.max(width, height) <= 1.2 * side) return;
        const partsIn = (length) => Math.max(1, Math.ceil((length - side) / (0.85 * side)) + 1);
        while (partsIn(width) * partsIn(height) > mostParts) side *= 1.1;
        const starts = (length) =>
            Array.from({ length: partsIn(length) }, (_, i) => (i && (i * (length - side)) / (partsIn(length) - 1)));
        const parts = Object.assign(document.createElement("div"), { id: "enlarged", className: "on-paper" });
        parts.appendChild(document.createElement("h3")).textContent = "The net again, enlarged in overlapping parts";
        for (const y of starts(height)) {
            for (const x of starts(width)) {
                const part = addShape(parts, "svg", { viewBox: `${x} ${y} ${side} ${Math.min(side, height)}` });
                addShape(part, "use", { href: `#${picture.querySelector("g").id}` });
            }
        }
        section.after(parts);
    }

    // A picture shrinks to its frame only while its words stay legible; then it scrolls, to the bottleneck at first.
    if (picture) {
        const frame = byId("net");
        picture.style.minWidth = `${0.75 * picture.width.baseVal.value}px`;
        picture.style.maxWidth = "100%";
        picture.style.height = "auto";
        addPartsForPaper(frame.closest("section"));
        requestAnimationFrame(() => {
            const target = picture.querySelector(".bottleneck")?.getBoundingClientRect();
            if (!target) return;
            const view = frame.getBoundingClientRect();
            frame.scrollBy(target.x - view.x - view.width / 2, target.y - view.y - view.height / 2);
        });
    }
    if (!byId("trace")) return;

    const { unit, clockSeconds, places, transitions, classes, steps } = JSON.parse(byId("trace").textContent);
    const last = steps.length - 1;
    const stepMilliseconds = 900;
    const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    let position = 0;
    let timer = null;

    const counters = new Map();
    for (const node of picture?.querySelectorAll("g.place") ?? []) {
        const circle = node.querySelector("ellipse");
        const centre = { x: circle.getAttribute("cx"), y: circle.getAttribute("cy") };
        counters.set(Number(node.id.slice(1)), addShape(node, "text", { ...centre, class: "tokens" }));
    }

    function timeText(time) {
        if (!clockSeconds) return String(Number(time.toPrecision(6)));
        const seconds = Math.round(time * clockSeconds);
        const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
        return parts.map((part) => String(part).padStart(2, "0")).join(":");
    }

    const tokensText = (tokens) => ({ 0: "", 1: "●", 2: "●●" })[tokens] ?? tokens;

    function classesText(counts = []) {
        const present = counts.flatMap((count, index) => (count > 0 ? [`${count} ${classes[index]}`] : []));
        return present.length > 0 ? ` (${present.join(", ")})` : "";
    }

    function markingAt(index) {
        return new Map(steps.slice(0, index + 1).flatMap((step) => step.changes));
    }

    function showEvents({ future, later }, firesNext) {
        byId("future").replaceChildren();
        for (const [time, transition, clocks] of future) {
            const row = byId("future").insertRow();
            const isNext = transition === firesNext;
            row.classList.toggle("marked", isNext);
            for (const text of [timeText(time), transitions[transition], clocks || "at once", isNext ? "next" : ""]) {
                row.insertCell().textContent = text;
            }
        }
        const empty = future.length === 0 ? "Nothing is due." : "";
        byId("later").textContent = later > 0 ? `${later} more come later.` : empty;
    }

    function statusOf(step) {
        if (step.fired === null) return `The initial marking; ${last} firings follow.`;
        const changes = step.changes
            .slice(0, 4)
            .map(([place, tokens, counts]) => `${places[place]} = ${tokens}${classesText(counts)}`);
        if (step.changes.length > changes.length) changes.push("…");
        const when = `${timeText(step.time)} ${clockSeconds ? "" : unit}`.trim();
        return `${position}. At ${when}, ${transitions[step.fired]} fires${changes.length ? ": " : ""}${changes.join(", ")}`;
    }

    // A dot runs along each arc into the transition, and then along each arc out of it.
    function animate(transition) {
        const duration = stepMilliseconds / 3;
        for (const [way, delay] of [["into", 0], ["from", duration]]) {
            for (const arc of picture.querySelectorAll(`g.${way}${transition}`)) {
                const path = arc.querySelector("path");
                const length = path.getTotalLength();
                const frames = Array.from({ length: 13 }, (_, i) => {
                    const { x, y } = path.getPointAtLength((length * i) / 12);
                    return { transform: `translate(${x}px, ${y}px)`, opacity: 1 };
                });
                if (arc.classList.contains("turned")) frames.reverse();
                const dot = addShape(arc, "circle", { r: 5, fill: "#0072b2", opacity: 0, class: "moving" });
                dot.animate(frames, { duration, delay }).onfinish = () => dot.remove();
            }
        }
    }

    function show(index) {
        const advances = index === position + 1 && index <= last;
        position = Math.max(0, Math.min(last, index));
        const step = steps[position];
        const marking = markingAt(position);
        for (const [place, counter] of counters) counter.textContent = tokensText(marking.get(place) ?? "0");
        picture?.querySelector(".fired")?.classList.remove("fired");
        picture?.getElementById(`t${step.fired}`)?.classList.add("fired");
        if (picture && advances && !calm) animate(step.fired);
        showEvents(step, steps[position + 1]?.fired);
        byId("status").textContent = statusOf(step);
        byId("position").value = position;
        // A button that is really disabled loses the keyboard's focus, so these only say that they have nothing to do.
        for (const [id, end] of [["restart", 0], ["back", 0], ["step", last]]) {
            byId(id).setAttribute("aria-disabled", position === end);
        }
        if (position === last) pause();
    }

    function pause() {
        clearInterval(timer);
        timer = null;
        byId("play").textContent = "Play";
    }

    function play() {
        timer = setInterval(() => show(position + 1), stepMilliseconds);
        byId("play").textContent = "Pause";
        show(position === last ? 0 : position + 1);
    }

    const jumpTo = (target) => () => {
        pause();
        show(target());
    };
    byId("restart").onclick = jumpTo(() => 0);
    byId("back").onclick = jumpTo(() => position - 1);
    byId("step").onclick = jumpTo(() => position + 1);
    byId("position").oninput = jumpTo(() => Number(byId("position").value));
    byId("play").onclick = () => (timer === null ? play() : pause());
    byId("position").max = last;
    byId("controls").hidden = byId("events").hidden = false;
    show(0);
})();
