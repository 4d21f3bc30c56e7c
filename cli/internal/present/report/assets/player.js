// Plays the clips that package drawing makes: a canvas with what moves, over a backdrop that does not.

const bytes = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Draws in a clip's own units, of which a backdrop's width has clip.parts. */
class Screen {
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
  }

  /** Shows a moment, which may lie between two frames. */
  show(clip, { bodies, lamps }, moment) {
    const { canvas, pen } = this;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    pen.scale(canvas.width / clip.parts, canvas.width / clip.parts);
    Object.assign(pen, { lineJoin: "round", lineCap: "round", textAlign: "center", textBaseline: "middle" });

    const frame = Math.floor(moment);
    const places = bodies.map((body) => {
      const onward = body.cuts.includes(frame + 1) ? 0 : moment - frame;
      return [body.x, body.y].map((values) => values[frame] + (onward && onward * (values[frame + 1] - values[frame])));
    });
    const isGone = (body) => body.gone && frame >= body.gone;
    bodies.forEach((body, i) => {
      const since = body.cuts.findLast((cut) => cut <= frame) ?? 0;
      this.trail(body, Math.max(since, frame - body.trail), frame, places[i]);
    });
    bodies.forEach((body, i) => {
      if (!isGone(body)) {
        this.around(body, frame, places[i]);
      }
    });
    for (const lamp of lamps) {
      if (lamp.lit[frame]) {
        this.disc([lamp.x, lamp.y], 28, "#f0e44280", "transparent");
      }
      this.disc([lamp.x, lamp.y], 14, lamp.lit[frame] ? "#f0e442" : "#888", "#222");
    }
    // Robots come first, and drive over the objects that are gone.
    for (const [i, body] of [...bodies.entries()].reverse()) {
      pen.globalAlpha = isGone(body) ? 0.35 : 1;
      this.body(body, frame, places[i]);
    }
    pen.globalAlpha = 1;
    bodies.forEach((body, i) => {
      this.variables(body, frame, places[i]);
    });
  }

  /** Draws the zones that move with a body, and its signal. */
  around(body, frame, [x, y]) {
    const { pen } = this;
    pen.setLineDash([12, 9]);
    for (const { colour, corners } of body.rings ?? []) {
      pen.beginPath();
      for (const [right, down] of corners) {
        pen.lineTo(x + right, y + down);
      }
      this.stroke(colour, 4);
    }
    pen.setLineDash([]);
    if (body.signal) {
      this.disc([x, y], 1.7 * Math.max(body.radius, 6), `rgb(230 159 0 / ${(0.8 * body.signal[frame]) / 255})`, "transparent");
    }
  }

  /** Draws a bar for each under a body, or over it where the backdrop ends. */
  variables(body, frame, [x, y]) {
    const { canvas, pen } = this;
    const [radius, height, pitch] = [Math.max(body.radius, 6), 9, 12];
    const all = pitch * body.variables.length;
    const fits = pen.getTransform().d * (y + radius + all) < canvas.height;
    body.variables.forEach((values, i) => {
      const top = (fits ? y + radius + 3 : y - radius - all) + i * pitch;
      pen.beginPath();
      pen.rect(x - radius, top, 2 * radius, height);
      pen.fillStyle = "#fff";
      pen.fill();
      pen.fillStyle = "#009e73";
      pen.fillRect(x - radius, top, (2 * radius * values[frame]) / 255, height);
      this.stroke("#222", 1.5);
    });
  }

  trail(body, from, to, end) {
    if (body.trail === 0) {
      return;
    }
    this.pen.beginPath();
    for (let frame = from; frame <= to; frame++) {
      this.pen.lineTo(body.x[frame], body.y[frame]);
    }
    this.pen.lineTo(...end);
    this.stroke("#ffffffb0", 6);
    this.stroke(body.trailColour, 3);
  }

  body(body, frame, [x, y]) {
    const { pen } = this;
    const radius = Math.max(body.radius, 6);
    this.disc([x, y], radius, body.fill, "#222");
    if (body.headings) {
      const heading = (body.headings[frame] * Math.PI) / 180;
      pen.beginPath();
      pen.moveTo(x, y);
      pen.lineTo(x + radius * Math.cos(heading), y - radius * Math.sin(heading));
      this.stroke(body.ink, 4);
    }
    if (body.label) {
      pen.font = `${1.1 * radius}px Arial, sans-serif`;
      pen.fillStyle = body.ink;
      pen.fillText(body.label, x, y);
    }
  }

  disc([x, y], radius, fill, rim) {
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
    this.pen.fillStyle = fill;
    this.pen.fill();
    this.stroke(rim, 2);
  }

  stroke(strokeStyle, lineWidth) {
    Object.assign(this.pen, { strokeStyle, lineWidth }).stroke();
  }
}

/** A matrix of weights, with a row for each receiving neuron. Pointing at a cell names its synapse. */
class Weights {
  constructor({ name, limit, senders, receivers, stride, values }) {
    this.stride = stride;
    this.values = bytes(values);
    this.cells = [];
    const rows = receivers.flatMap((receiver) => {
      const cells = senders.map((sender) => element("u", { title: `${sender} to ${receiver}` }));
      this.cells.push(...cells);
      return [element("span", {}, receiver.replace("_", " ")), ...cells];
    });
    const matrix = element("div", {}, ...rows);
    matrix.style.gridTemplateColumns = `max-content repeat(${senders.length}, 1fr)`;
    const scale = element("p", {}, `−${limit}`, element("s", {}), `+${limit}`);
    this.root = element("div", { className: "weights" }, element("span", {}, name), matrix, scale);
  }

  show(frame) {
    const first = Math.floor(frame / this.stride) * this.cells.length;
    this.cells.forEach((cell, i) => {
      const weight = this.values[first + i] / 127 - 1;
      cell.style.background = `rgb(${weight < 0 ? "213 94 0" : "0 114 178"} / ${Math.abs(weight)})`;
    });
  }
}

/** As a custom element, a player starts by itself when a live page adds one. */
class Player extends HTMLElement {
  connectedCallback() {
    this.clips = JSON.parse(this.querySelector("script").textContent);
    this.backdrops = this.querySelectorAll(".backdrop");
    this.screen = new Screen(this.querySelector("canvas"));
    this.button = this.querySelector(".play");
    this.seek = this.querySelector(".seek");
    this.speed = this.querySelector(".speed");
    this.status = this.querySelector(".status");
    this.panel = this.querySelector(".meters");
    this.request = null; // for the next animation frame, while playing

    const scenes = this.querySelector(".scenes");
    for (const clip of this.clips) {
      if (scenes.lastChild?.label !== clip.group) {
        scenes.append(element("optgroup", { label: clip.group }));
      }
      scenes.lastChild.append(new Option(clip.name));
    }
    scenes.hidden = this.clips.length === 1;
    scenes.addEventListener("change", () => this.load(scenes.selectedIndex));
    this.button.addEventListener("click", () => (this.request === null ? this.play() : this.pause()));
    this.seek.addEventListener("input", () => this.show(this.seek.valueAsNumber));
    // The slider holds the playback for as long as it is dragged.
    this.seek.addEventListener("pointerdown", () => {
      this.dragged = true;
    });
    for (const end of ["pointerup", "pointercancel"]) {
      window.addEventListener(end, () => {
        this.dragged = false;
      });
    }
    this.load(0);
    new ResizeObserver(() => this.show(this.moment)).observe(this.screen.canvas);
  }

  disconnectedCallback() {
    this.pause();
  }

  load(index) {
    this.clip = this.clips[index];
    this.querySelector(".playing").textContent = this.clip.group;
    const { width, height } = this.backdrops[this.clip.backdrop].querySelector("svg").viewBox.baseVal;
    this.style.setProperty("--shape", width / height);
    this.backdrops.forEach((backdrop, i) => {
      backdrop.hidden = i !== this.clip.backdrop;
    });
    this.bodies = this.clip.bodies.map((body) => ({
      ...body,
      cuts: body.cuts ?? [],
      signal: body.signal && bytes(body.signal),
      variables: (body.variables ?? []).map(bytes),
    }));
    this.lamps = (this.clip.lamps ?? []).map((lamp) => ({ ...lamp, lit: bytes(lamp.lit) }));
    this.meters = (this.clip.meters ?? []).map((meter) => ({ ...meter, values: bytes(meter.values), bar: element("i", {}) }));
    this.panel.replaceChildren(
      ...this.meters.map((meter) => element("div", {}, element("span", {}, meter.name), element("b", {}, meter.bar))),
    );
    this.weights = this.clip.weights && new Weights(this.clip.weights);
    if (this.weights) {
      this.panel.append(this.weights.root);
    }
    const { keys = [], text } = this.clip.guide;
    const swatch = (colour) => {
      const made = element("i", {});
      made.style.background = colour;
      return made;
    };
    const legend = keys.map(({ colour, label }) => element("span", {}, swatch(colour), label));
    this.querySelector(".guide").replaceChildren(...legend, element("p", {}, text));
    this.last = this.clip.bodies[0].x.length - 1;
    this.seek.max = this.last;
    this.show(0);
  }

  play() {
    if (this.moment === this.last) {
      this.show(0);
    }
    let before = null;
    const advance = (now) => {
      // A tab that was hidden goes on from where it was.
      const seconds = Math.min((now - (before ?? now)) / 1000, 0.25);
      before = now;
      this.request = requestAnimationFrame(advance);
      if (this.dragged) {
        return;
      }
      this.show(Math.min(this.moment + (seconds * this.speed.value) / this.clip.step, this.last));
      if (this.moment === this.last) {
        this.pause();
      }
    };
    this.request = requestAnimationFrame(advance);
    this.button.textContent = "Pause";
  }

  pause() {
    cancelAnimationFrame(this.request);
    this.request = null;
    this.button.textContent = "Play";
  }

  show(moment) {
    const { clip } = this;
    const frame = Math.floor(moment);
    this.moment = moment;
    this.seek.value = frame;
    this.screen.show(clip, this, moment);
    for (const { bar, values, zero } of this.meters) {
      const value = values[frame] / 255;
      bar.style.left = `${100 * Math.min(value, zero)}%`;
      bar.style.width = `${100 * Math.abs(value - zero)}%`;
    }
    this.weights?.show(frame);
    const changed = Object.keys(clip.status).findLast((at) => at <= frame);
    const seconds = Math.min(frame * clip.step, clip.length);
    this.status.value = `${seconds.toFixed(1)} of ${clip.length.toFixed(1)} s, ${clip.status[changed]}`;
  }
}

customElements.define("brood-player", Player);
