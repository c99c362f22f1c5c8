"""A map laid out on a sheet that fits A4: the plan in its frame, a legend, a scale and notes."""

import math
from collections.abc import Iterator

import numpy as np
import shapely
from shapely import Geometry

from firedamp.documents.drawing import Area, Circle, Drawing, Line, Text, rectangle, wrapped
from firedamp.documents.map_labels import Labels
from firedamp.documents.rendering import Phrase, figure, model_facts
from firedamp.maps.levels import round_step
from firedamp.maps.plan import Contour, Plan
from firedamp_models.arrays import Array
from firedamp_models.domain.rules import regional_source
from firedamp_models.messages import Language, Message, in_plain_words, is_chinese, label, quoted

# Millimetres. The frame's lower left corner is the sheet's (0, 0).
WIDTH, TALLEST, LOWEST = 170.0, 165.0, 50.0
MARGIN, INSET, ROW = 4.0, 7.0, 4.6
SCALES = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)  # times a power of ten
SITE_RADIUS = 2.0
LONGEST_NAME = 16  # characters of a hole's name


class MapSheet:
    """`drawing` has no legend, since a page sets that as text, at a size that a phone can read."""

    def __init__(self, plan: Plan, language: Language) -> None:
        self.plan, self.gas_map, self.language = plan, plan.gas_map, in_plain_words(language)
        low, high = np.reshape(plan.outline.bounds, (2, 2))
        rough = ((high - low) / (np.array([WIDTH, TALLEST]) - 2 * INSET)).max()
        unit = 10.0 ** math.floor(math.log10(rough))
        scale = next(unit * size for size in SCALES if unit * size >= rough)
        self.height = max(LOWEST, (high - low)[1] / scale + 2 * INSET)
        origin = (low + high - np.array([WIDTH, self.height]) * scale) / 2
        self.drawing = Drawing(self._title(), origin, scale)
        self._labels = Labels(float(np.clip(plan.holes.spacing / scale / 2.4, 0.8, 2.4)))
        self._frame()
        self._zones()
        self._boreholes()
        self._contours()
        self._north_arrow(WIDTH - 5, -16)
        self._scale_bar(WIDTH - 56, -11)
        self.drawing.box = (-MARGIN, -19, WIDTH + MARGIN, self.height + 1)

    def captioned(self) -> Drawing:
        """With the title, legend, warnings and notes, for a drawing that stands alone."""
        left, bottom, right, top = self.drawing.box
        for line in reversed(wrapped(self.drawing.title, 5, WIDTH)):
            self.drawing.texts.append(Text("legend", WIDTH / 2, top + 5, line, 5, "middle"))
            top += 7
        bottom = min(bottom, self._draw_legend(-9))
        warnings = [("warnings", warning.text(self.language)) for warning in self.plan.warnings]
        disclaimer = Message("disclaimer").text(self.language)
        for layer, note in (*warnings, *(("legend", note) for note in (*self.notes, disclaimer))):
            for line in wrapped(note, 2.6, WIDTH):
                bottom -= 3.8
                self.drawing.texts.append(Text(layer, 0, bottom, line))
        self.drawing.box = (left, bottom - MARGIN, right, top + MARGIN)
        return self.drawing

    @property
    def notes(self) -> list[str]:
        gas_map, card = self.gas_map, self.gas_map.model.card
        limits = [self._limit(limit) for limit in gas_map.applied_limits]
        notes = [*[Phrase("map_key")] * bool(self.plan.zones), *self.plan.notes]
        if limits:
            notes.append(
                Phrase("limits_line", limits=limits, source=regional_source(gas_map.limits))
            )
        notes.append(Phrase("model_line", rows=card.rows, **model_facts(card, self.language)))
        return [note.text(self.language) for note in notes]

    def _say(self, code: str, **details: object) -> str:
        return Phrase(code, **details).text(self.language)

    def _title(self) -> str:
        parts = [self._say("map_title", task=label("task", self.gas_map.task, self.language))]
        colon = "：" if is_chinese(self.language) else ": "
        for key, value in self.gas_map.where.items():
            name = label("field", label("column", key, self.language), self.language)
            if isinstance(value, bool):
                value = self._say("map_yes" if value else "map_no")
            parts.append(
                quoted(f"{name}{colon}{value if isinstance(value, str) else figure(value, 6)}")
            )
        return " · ".join(parts)

    def _limit(self, limit: float) -> Phrase:
        ordinary = limit == self.gas_map.limits.both(self.gas_map.target)[0]
        code = "ordinary_limit" if ordinary else "structural_limit"
        return Phrase(code, limit=limit, unit=self.gas_map.target.unit)

    def _rings(self, region: Geometry) -> list[Array]:
        rings = shapely.get_rings(shapely.get_parts(region))
        return [self.drawing.to_sheet(shapely.get_coordinates(ring)) for ring in rings]

    def _frame(self) -> None:
        """Eastings run along the bottom and northings up the left side."""
        drawing, step = self.drawing, round_step(25 * self.drawing.scale)
        drawing.lines.append(Line("frame", rectangle(0, 0, WIDTH, self.height)))
        low, high = drawing.to_mine([(8, 8), (WIDTH - 8, self.height - 8)])
        eastings, northings = map(np.arange, np.ceil(low / step) * step, high, (step, step))
        for east in eastings:
            x = drawing.to_sheet((east, 0))[0]
            drawing.line("frame", (x, 0), (x, 2))
            drawing.line("frame", (x, self.height), (x, self.height - 2))
            drawing.texts.append(Text("frame", x, -2, figure(east, 11), 2.2, "middle"))
        for north in northings:
            y = drawing.to_sheet((0, north))[1]
            drawing.line("frame", (0, y), (2, y))
            drawing.line("frame", (WIDTH, y), (WIDTH - 2, y))
            drawing.texts.append(Text("frame", -2, y, figure(north, 11), 2.2, "middle", 90))

    def _zones(self) -> None:
        for status, zone in self.plan.zones.items():
            self.drawing.areas += [Area(status, self._rings(p)) for p in shapely.get_parts(zone)]
        self.drawing.lines += [Line("outline", ring) for ring in self._rings(self.plan.outline)]

    def _boreholes(self) -> None:
        drawing, holes, labels = self.drawing, self.plan.holes, self._labels
        for contour in self.plan.contours:
            if contour.is_limit:
                labels.avoid(drawing.to_sheet(contour.line))
        for site in self.plan.sites:
            x, y = drawing.to_sheet((site.east, site.north))
            self._site(x, y, site.rank)
            labels.reserve(x, y, SITE_RADIUS)
        points = drawing.to_sheet(holes.locations)
        framed = np.flatnonzero(((points > 0) & (points < (WIDTH, self.height))).all(axis=1))
        shown, radius = np.column_stack([points, holes.highest])[framed].tolist(), labels.size / 4
        for x, y, _ in shown:
            labels.reserve(x, y, radius)
        for (x, y, value), hole in zip(shown, framed, strict=True):
            name = holes.names[hole]
            over = bool(self.gas_map.applied_limits) and value >= self.gas_map.limit
            layer = "points_over" if over else "points"
            drawing.circles.append(Circle(layer, x, y, radius, solid=over))
            short = name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"
            lines = [*filter(None, [quoted(short)]), self._value(value)]
            drawing.texts += labels.beside(layer, x, y, lines, 1.8 * radius)

    def _value(self, value: float) -> str:
        """With more digits where three would put it on the other side of a limit."""
        short, limits = figure(value), self.gas_map.applied_limits
        alike = all((float(short) >= limit) == (value >= limit) for limit in limits)
        return short if alike else figure(value, 8)

    def _site(self, x: float, y: float, rank: int) -> None:
        self.drawing.circles.append(Circle("sites", x, y, SITE_RADIUS))
        self.drawing.texts.append(Text("sites", x, y, str(rank), 2.8, "middle"))

    def _contours(self) -> None:
        for contour in sorted(self.plan.contours, key=lambda contour: not contour.is_limit):
            line = self.drawing.to_sheet(contour.line)
            self.drawing.lines.append(Line(self._layer_of(contour), line))
            layer = self._layer_of(contour._replace(extrapolated=False))
            self.drawing.texts += self._labels.along(layer, line, figure(contour.level, 6))

    def _layer_of(self, contour: Contour) -> str:
        if not contour.is_limit:
            return "extrapolated" if contour.extrapolated else "contours"
        return "extrapolated_" * contour.extrapolated + self._limit_layer(contour.level)

    def _limit_layer(self, limit: float) -> str:
        """The line from which ground is `above`, or the lower one that a clearance stays under."""
        return "limits" if limit == self.gas_map.limit else "structural_limits"

    def _north_arrow(self, x: float, y: float) -> None:
        self.drawing.line("legend", (x, y + 2), (x - 2, y), (x, y + 8), (x + 2, y), (x, y + 2))
        self.drawing.line("legend", (x, y + 2), (x, y + 8))
        self.drawing.texts.append(Text("legend", x, y + 10, self._say("north"), 3, "middle"))

    def _scale_bar(self, x: float, y: float) -> None:
        drawing, metres = self.drawing, round_step(16 * self.drawing.scale)
        length = metres / drawing.scale
        drawing.line("legend", (x, y), (x + length, y))
        for share, text in ((0, "0"), (0.5, ""), (1, f"{figure(metres)} m")):
            drawing.line("legend", (x + share * length, y), (x + share * length, y + 1.5))
            if text:
                drawing.texts.append(Text("legend", x + share * length, y + 3, text, 2.4, "middle"))
        ratio = self._say("map_scale", ratio=figure(1000 * drawing.scale))
        drawing.texts.append(Text("legend", x + length / 2, y - 3, ratio, 2.4, "middle"))

    def _draw_legend(self, top: float) -> float:
        """In two columns. Returns its bottom."""
        entries = list(self.legend())
        rows = math.ceil(len(entries) / 2)
        for at, (layer, words) in enumerate(entries):
            x, y = 4 + 53 * (at // rows), top - ROW * (at % rows)
            self.drawing.texts.append(Text("legend", x + 6, y, words))
            if layer in self.plan.zones:
                self.drawing.areas.append(Area(layer, [rectangle(x - 4, y - 1.6, x + 4, y + 1.6)]))
            elif layer == "sites":
                self._site(x, y, 1)
            elif layer.startswith("points"):
                self.drawing.circles.append(Circle(layer, x, y, 0.6, layer == "points_over"))
            else:
                self.drawing.line(layer, (x - 4, y), (x + 4, y))
        return top - ROW * rows + 1

    def legend(self) -> Iterator[tuple[str, str]]:
        """Each layer that is drawn, and what it means."""
        plan, unit, limits = self.plan, self.gas_map.target.unit, self.gas_map.applied_limits
        for status in plan.zones:
            yield status, label("outcome", status, self.language)
        yield "outline", self._say("map_boundary" if plan.has_boundary else "map_drilled")
        if plan.sites:
            yield "sites", self._say("map_site")
        if plan.zones:
            yield "contours", self._say("map_contours", step=plan.step, unit=unit)
        drawn = set(map(self._layer_of, plan.contours))
        if "extrapolated" in drawn:
            yield "extrapolated", self._say("map_extrapolated")
        for limit in limits if plan.zones else ():
            layer = self._limit_layer(limit)
            yield layer, self._say(f"map_{layer}", limit=limit, unit=unit)
            if (dashed := f"extrapolated_{layer}") in drawn:
                yield dashed, self._say("map_extrapolated_limit", limit=limit, unit=unit)
        yield (
            "points",
            self._say("map_named_point" if any(plan.holes.names) else "map_point", unit=unit),
        )
        if limits:
            yield "points_over", self._say("map_point_over")
