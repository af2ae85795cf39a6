// One circuit as a drawing, whose test points and connectors can be pressed.

import { setAttribute, setText, svg } from "../lib/dom.js";
import { capital } from "../lib/format.js";
import { CELL_PX, layOut } from "./layout.js";
import { route } from "./routes.js";
import { symbolOf } from "./symbols.js";

const UNBOXED = ["battery", "ground", "splice"];
const LINE_PX = 11;
/** No glyph's width is known before it is drawn, so lines are broken by this mean. */
const LETTER_PX = 5.9;
const FINGER_PX = 48;
/** A lying drawing grows to fill its card, but no more than this. */
const LARGEST_SCALE = 1.25;

/** Such as "IPDM E/R, terminal 11". */
export function pointTitle({ title }, { number }, isPartSide) {
  return [capital(title), number != null && `terminal ${number}`, isPartSide && "part's side"]
    .filter(Boolean)
    .join(", ");
}

function wrapped(text, widthPx) {
  const lines = [];
  for (const word of text.split(/(?<!\d) /)) {
    if (lines.length > 0 && `${lines.at(-1)} ${word}`.length * LETTER_PX <= widthPx)
      lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  return lines;
}

/** Lines of text, whose middle is at that place. */
function paragraph(classes, [x, y], lines) {
  const line = (text, place) => svg("tspan", { x, y: y + (place - (lines.length - 1) / 2) * LINE_PX }, text);
  return svg(`text.${classes}`, lines.map(line));
}

function pressable(classes, label, press, ...parts) {
  const keydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    press();
  };
  const attributes = { role: "button", tabindex: 0, "aria-label": label, click: press, keydown };
  return svg(`g.${classes}`, attributes, svg("title", label), parts);
}

/** The parts of a drawing that stand the right way up, whichever way the current runs. */
class Sheet {
  constructor(isUpright, onPoint, onConnector) {
    Object.assign(this, { isUpright, onPoint, onConnector, painters: [] });
  }

  place([u, v], [du, dv] = [0, 0]) {
    const [along, across] = [u * CELL_PX + du, v * CELL_PX + dv];
    return this.isUpright ? [across, along] : [along, across];
  }

  box(part) {
    const { u, v, length, breadth, connector, symbol } = part;
    const [[x, y], [width, height]] = [this.place([u, v]), this.place([length, breadth])];
    const outline = !UNBOXED.includes(symbol) && svg("rect.box", { x, y, width, height, rx: 5 });
    const roomPx = (this.isUpright ? part.heading : length) * CELL_PX - 2;
    const title = [capital(part.title), connector?.number && `(${connector.number.replace(" ", "\u00a0")})`]
      .filter(Boolean)
      .join(" ");
    const heading = paragraph(
      "title",
      this.place([u + length / 2, v + part.heading / 2], [0, 2]),
      wrapped(title, roomPx),
    );
    if (!connector) return svg("g", outline, heading);

    const state = svg("text.unplugged", { x: x + width / 2, y: y + height - 9 });
    const isInSocket = symbol === "fuse" || symbol === "relay";
    const label = `${isInSocket ? "Pull" : "Unplug"}: ${part.title}`;
    const press = () => this.onConnector(connector.name);
    const element = pressable(
      "connector",
      label,
      press,
      { "data-connector": connector.name },
      outline,
      heading,
      state,
    );
    this.painters.push(({ unplugged }) => {
      const isOff = unplugged.includes(connector.name);
      setAttribute(element, "aria-pressed", isOff);
      setText(state, isOff ? (isInSocket ? "pulled" : "unplugged") : "");
    });
    return element;
  }

  /** A motor's letter, and what each of an ECU's terminals carries. */
  lettering({ symbol, terminals, u, length }) {
    if (symbol === "motor") {
      const rows = terminals.map((it) => it.edge[1]);
      return paragraph("title", this.place([u + length / 2, (Math.min(...rows) + Math.max(...rows)) / 2]), [
        "M",
      ]);
    }
    if (symbol !== "ecu" || this.isUpright) return null;
    return terminals.map(({ label, edge, trackFrom }) =>
      paragraph(
        "label",
        this.place([u + length / 2, edge[1]], [0, trackFrom ? -9 : 0]),
        wrapped(label, (length - 2) * CELL_PX),
      ),
    );
  }

  testPoint(point, label, [x, y]) {
    const lead = svg("text.lead");
    const parts = [svg("circle.reach", { r: FINGER_PX / 2 }), svg("circle.dot", { r: 5.5 }), lead];
    const attributes = { "data-point": point, transform: `translate(${x},${y})` };
    const element = pressable("point", label, () => this.onPoint(point), attributes, parts);
    this.painters.push(({ leads }) => {
      const held = Object.keys(leads).filter((colour) => leads[colour] === point);
      setAttribute(element, "data-lead", held.join(" ") || null);
      setText(lead, held.map((colour) => (colour === "red" ? "+" : "−")).join(""));
    });
    return element;
  }

  /** Its test point, its number, and the pin and socket that part when it is unplugged. */
  terminal(terminal) {
    const { owner, edge, at, side, number, label, point, part_point: partPoint } = terminal;
    const about = (isPartSide) =>
      `${pointTitle(owner, terminal, isPartSide)}${number == null ? "" : `: ${label}`}`;
    const along = (outPx, acrossPx = 0) => this.place(edge, [side * outPx, acrossPx]);
    const stub = svg("path.wire", { d: `M${along(0)}L${this.place(at)}` });
    const digits = paragraph(terminal.source ? "number.manual" : "number", along(11, -13), [number]);
    const outer = this.testPoint(point, about(false), this.place(at));
    if (!partPoint) return [stub, digits, outer];

    const socket = svg("path.wire", { d: `M${along(6, -4)}L${along(10)}L${along(6, 4)}` });
    const inner = this.testPoint(partPoint, about(true), along(-12));
    this.painters.push(({ unplugged, leads }) => {
      const isOff = unplugged.includes(owner.connector.name);
      setAttribute(stub, "d", `M${along(isOff ? 10 : 0)}L${this.place(at)}`);
      setAttribute(inner, "display", isOff || Object.values(leads).includes(partPoint) ? null : "none");
    });
    return [stub, socket, digits, inner, outer];
  }

  wire({ name, cells, junction, is_inside: isInside }) {
    const d = `M${cells.map((cell) => this.place(cell)).join("L")}`;
    const [cx, cy] = junction ? this.place(junction) : [];
    return [
      // A gap shows that two wires only cross.
      svg("path.gap", {
        d: `M${
          cells
            .slice(1, -1)
            .map((cell) => this.place(cell))
            .join("L") || "0,0"
        }`,
      }),
      svg(isInside ? "path.wire.track" : "path.wire", { d, "data-wire": name }),
      junction && svg("circle.junction", { cx, cy, r: 3 }),
    ];
  }
}

/** It lies if it fits in `widthPx` with room for a finger, or if it would be no narrower upright. */
export function drawing(circuit, widthPx, onPoint, onConnector) {
  const [lying, upright] = [layOut(circuit, false), layOut(circuit, true)];
  const leastScale = matchMedia("(pointer: coarse)").matches ? 44 / FINGER_PX : 0.72;
  const isUpright = lying.size[0] * CELL_PX * leastScale > widthPx && upright.size[1] < lying.size[0];
  const [layout, sheet] = [isUpright ? upright : lying, new Sheet(isUpright, onPoint, onConnector)];
  const [width, height] = sheet.place(layout.size);
  const element = svg(
    "svg",
    {
      viewBox: `-2 -2 ${width + 4} ${height + 4}`,
      role: "group",
      "aria-label": circuit.title,
      "data-circuit": circuit.id,
    },
    route(layout, circuit.wires).map((wire) => sheet.wire(wire)),
    layout.parts.map((part) => [
      sheet.box(part),
      svg("g.inside", { transform: isUpright ? "matrix(0 1 1 0 0 0)" : null }, symbolOf(part)),
      sheet.lettering(part),
      part.terminals.map((terminal) => sheet.terminal(terminal)),
    ]),
  );
  element.style.maxWidth = `${width * (isUpright ? 1 : LARGEST_SCALE)}px`;
  return { element, update: (bench) => sheet.painters.forEach((paint) => paint(bench)) };
}
