"""Places text labels near their points, inside the panel and clear of each other and of what is drawn.

Each note takes one of many candidate boxes. All lengths are in points at the usual size of type, and so grow with it.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.collections import PathCollection

from regpress.expressions.vector import Floats
from regpress.figures.drawing.bar_values import ground_at, write_values
from regpress.figures.drawing.label_places import COST_OF_CROSSING_A_LABEL, LabelPlaces, chosen_places, passes_through
from regpress.figures.drawing.measure import Ruler, overlaps
from regpress.figures.lettering import lettering
from regpress.figures.looks import GREY, INK, legible_on, lightness
from regpress.figures.panel import Depth, Note, Panel, Segment

# Gaps between a point and the nearest edge of its note. Past the first, a stroke joins them.
_GAPS = (3.5, 9, 16, 25, 36, 50, 68, 90)
# Directions in which to look, the most usual first.
_ANGLES = np.radians([90, 0, 180, 270, 45, 135, 315, 225, 22, 158, 338, 202, 68, 112, 292, 248])
# Each ring of candidates after the third is turned by this much more, so that long leaders have more ways out.
_TURN = np.radians(9)
_MARKER_RADIUS = 2.2
_MAX_OBSTACLES = 3000
# The penalty for covering each kind of obstacle. Each point of distance costs 1.
_COST_OF_MARKER = 90
_COST_OF_LINE = 18
_COST_OF_SOLID = 12
_COST_BESIDE_MARKER = 25
_COST_OF_LEADER_OVER_MARKER = 35
# Among more markers than this, a leader cannot avoid them.
_MAX_MARKERS_AVOIDED = 300
_NEIGHBOURHOOD = 25
# About as many labels as fit around the points of one neighbourhood.
_ROOMY_COUNT = 5
# A note without a leader is this much nearer to its own point than to any other.
_MARGIN_OF_DOUBT = 1.5
# In ems.
_WIDEST = 14
# Text keeps its colour on a ground whose lightness differs from its own by this much.
_MIN_CONTRAST = 35
# A segment's note is this much nearer to its own bar than to any other.
_CLEARANCE = 2


class _Obstacles:
    """The markers, lines, bars and notes that a note should avoid, in points from the figure's corner."""

    def __init__(self, panel: Panel, scale: float) -> None:
        axes = panel.axes
        self._axes = axes
        self.scale = scale
        self._points_per_pixel = 1 / scale
        self.frame = axes.get_window_extent().extents * self._points_per_pixel
        markers: list[Floats] = [np.empty((0, 2))]
        traces: list[Floats] = [np.empty((0, 2))]
        for line in axes.lines:
            corners = line.get_transform().transform(line.get_xydata()) * self._points_per_pixel
            if line.get_marker() not in ("", "None"):
                markers.append(corners)
            if line.get_linestyle() != "None":
                traces.append(_points_along(corners))
        # Points of their own sizes, as rows of x, y and radius.
        self.bubbles: Floats = np.empty((0, 3))
        for dots in (dots for dots in axes.collections if isinstance(dots, PathCollection)):
            markers.append(self.at(np.asarray(dots.get_offsets())))
            self.bubbles = _thinned(
                np.vstack([self.bubbles, np.c_[markers[-1], np.sqrt(dots.get_sizes()) / 2 / scale]])
            )
        self.markers = _thinned(np.vstack(markers))
        self.traces = _thinned(np.vstack(traces))
        solids = np.vstack([np.empty((0, 4)), *panel.solids])
        corners = np.stack([self.at(solids[:, :2]), self.at(solids[:, 2:])])
        self.solids = np.hstack([corners.min(axis=0), corners.max(axis=0)])
        self.notes: Floats = np.empty((0, 4))

    def at(self, places: Floats) -> Floats:
        return self._axes.transData.transform(places) * self._points_per_pixel

    def radius_at(self, anchor: Floats) -> float:
        """Return by how much the marker at this point is larger than a usual one."""
        radii = self.bubbles[np.hypot(*(self.bubbles[:, :2] - anchor).T) <= 1, 2]
        return float(radii.max(initial=_MARKER_RADIUS)) - _MARKER_RADIUS

    def size_of(self, text: Any) -> Floats:
        return text.get_window_extent().size * self._points_per_pixel + 1

    def holds(self, boxes: Floats) -> np.ndarray:
        return np.hstack([boxes[:, :2] >= self.frame[:2], boxes[:, 2:] <= self.frame[2:]]).sum(axis=1) == 4

    def cost_of_leaders(self, anchor: Floats, leaders: Floats) -> Floats:
        """Return the penalty of each leader from this anchor, for the notes and the other markers in its way."""
        cost = COST_OF_CROSSING_A_LABEL * passes_through(leaders, self.notes).sum(axis=1)
        others = self.markers[np.hypot(*(self.markers - anchor).T) > 2 * _MARKER_RADIUS]
        if len(others) > _MAX_MARKERS_AVOIDED:
            return cost
        markers = np.hstack([others - _MARKER_RADIUS, others + _MARKER_RADIUS])
        return cost + _COST_OF_LEADER_OVER_MARKER * passes_through(leaders, markers).sum(axis=1)

    def is_ambiguous(self, anchor: Floats, boxes: Floats) -> np.ndarray:
        """Return whether each box is about as near to another marker as to the anchor, and so could name either."""
        others = self.markers[np.hypot(*(self.markers - anchor).T) > 1]
        to_anchor = _distances(boxes, np.hstack([anchor, anchor])[None])[:, 0]
        return _distances(boxes, np.hstack([others, others])).min(axis=1, initial=np.inf) < to_anchor + _MARGIN_OF_DOUBT

    def cost_of(self, boxes: Floats) -> Floats:
        """Return the penalty of each candidate box.

        It is infinite if the box leaves the panel or touches another note.
        """
        markers = np.hstack([self.markers - _MARKER_RADIUS, self.markers + _MARKER_RADIUS])
        cost = _COST_OF_MARKER * np.sqrt(overlaps(boxes, markers).sum(axis=1))
        centres, reach = self.bubbles[:, :2], 0.8 * self.bubbles[:, 2:]
        cost += _COST_OF_SOLID * overlaps(boxes, np.hstack([centres - reach, centres + reach])).any(axis=1)
        cost += _COST_OF_LINE * overlaps(boxes, np.hstack([self.traces, self.traces])).any(axis=1)
        cost += _COST_OF_SOLID * overlaps(boxes, self.solids).any(axis=1)
        return np.where(self.holds(boxes) & ~overlaps(boxes, self.notes).any(axis=1), cost, np.inf)


def _thinned(points: Floats) -> Floats:
    points = points[np.isfinite(points).all(axis=1)]
    return points[:: len(points) // _MAX_OBSTACLES + 1]


def _points_along(corners: Floats) -> Floats:
    """Return points along a line, spaced more closely than the height of a note."""
    if len(corners) > 200:
        return corners
    pieces = [corners]
    for start, end in pairwise(corners):
        if np.isfinite(length := np.hypot(*(end - start))):
            pieces.append(np.linspace(start, end, int(min(length / 2, 300)) + 1))
    return np.vstack(pieces)


def _candidates_around(anchor: Floats, size: Floats) -> tuple[Floats, Floats]:
    """Return candidate centres for a note around its point, and the gap that each leaves.

    The first is the point itself.
    """
    angles = (_ANGLES + _TURN * (np.arange(len(_GAPS))[:, None] - 2).clip(min=0)).ravel()
    directions = np.c_[np.cos(angles), np.sin(angles)]
    gaps = np.repeat(_GAPS, len(_ANGLES))
    rings = anchor + np.clip(directions * 1.5, -1, 1) * size / 2 + gaps[:, None] * directions
    return np.vstack([anchor, rings]), np.append(0, gaps)


def _candidates_beside(anchor: Floats, size: Floats, frame: Floats, *, is_vertical: bool) -> Floats:
    """Return candidate centres for a note on either side of a guide, starting from its top or right end."""
    along = 1 if is_vertical else 0
    across = 1 - along
    steps = np.linspace(frame[2 + along] - size[along] / 2 - 1, frame[along] + size[along] / 2 + 1, 24)
    centres = np.empty((2 * len(steps), 2))
    centres[:, along] = steps.repeat(2)
    centres[:, across] = anchor[across] + np.tile([1, -1], len(steps)) * (size[across] / 2 + 2.5)
    return centres


def _font_size(count: int) -> float:
    return rcParams["font.size"] * float(np.interp(count, [12, 40, 120], [0.9, 0.75, 0.65]))


class _Label(NamedTuple):
    """A note with its artist, which is not yet placed, and the position of the point that it names."""

    note: Note
    text: Any
    anchor: Floats


def _label_of(panel: Panel, note: Note, obstacles: _Obstacles, ruler: Ruler, font_size: float) -> _Label | None:
    """Write a note at its point. Return None if it needs no other place, being out of view or inside its segment."""
    axes = panel.axes
    # Only one of a guide's coordinates counts, and the other must merely be on its axis.
    point = (axes.get_xlim()[0] if note.along == "x" else note.x, axes.get_ylim()[0] if note.along == "y" else note.y)
    anchor = obstacles.at(np.array([point]))[0]
    if (anchor < obstacles.frame[:2] - 0.01).any() or (anchor > obstacles.frame[2:] + 0.01).any():
        return None
    text = axes.annotate(
        ruler.wrapped(lettering(note.words), min(_WIDEST * font_size, 0.9 * axes.bbox.width), font_size),
        point,
        (0, 0),
        textcoords="offset points",
        ha="center",
        va="center",
        size=_font_size(1) if note.along else font_size,
        color=note.color,
        zorder=Depth.TEXT,
        annotation_clip=False,
    )
    if note.segment:
        if _set_inside(text, note.segment, panel, obstacles):
            return None
        text.xy = _free_edge(note.segment)
        anchor = obstacles.at(np.array([text.xy]))[0]
        text.set_color(INK)
    return _Label(note, text, anchor)


def _candidates(label: _Label, obstacles: _Obstacles) -> tuple[LabelPlaces, Floats]:
    """Return the places that a label could take, and the gap that each leaves to its point."""
    note, text, anchor = label
    size = obstacles.size_of(text)
    if note.along:
        centres = _candidates_beside(anchor, size, obstacles.frame, is_vertical=note.along == "y")
        gaps: Floats = np.zeros(len(centres))
    else:
        centres, gaps = _candidates_around(anchor, size + 2 * obstacles.radius_at(anchor))
    boxes = np.hstack([centres - size / 2, centres + size / 2])
    # Among equals, the earlier candidate wins.
    costs = obstacles.cost_of(boxes) + gaps + 0.05 * np.arange(len(boxes))
    if note.along:
        leaders = np.hstack([centres, centres])
    else:
        leaders = np.hstack([np.broadcast_to(anchor, centres.shape), np.clip(anchor, boxes[:, :2], boxes[:, 2:])])
        costs += (gaps > _GAPS[0]) * obstacles.cost_of_leaders(anchor, leaders)
        # The nearest boxes have no room for a leader, so they must leave no doubt which point they name.
        nearest = np.flatnonzero(gaps == _GAPS[0])
        costs[nearest[obstacles.is_ambiguous(anchor, boxes[nearest])]] = np.inf
        # Even with a leader, a label right beside another marker seems to name that one.
        beside = np.hstack([obstacles.markers - _GAPS[0] - 1, obstacles.markers + _GAPS[0] + 1])
        costs += _COST_BESIDE_MARKER * (gaps > _GAPS[0]) * overlaps(boxes, beside).any(axis=1)
        if (np.hypot(*(obstacles.markers - anchor).T) <= 1).any():
            costs[0] = np.inf
    if note.segment:
        # On another segment it would seem to label that one.
        costs[overlaps(boxes, obstacles.solids).any(axis=1)] = np.inf
        costs[_is_near_other_bar(boxes, anchor, obstacles.solids, is_horizontal=note.segment.is_horizontal)] = np.inf
    return LabelPlaces(boxes, leaders, costs), gaps


def _move(label: _Label, box: Floats, gap: float, obstacles: _Obstacles) -> None:
    """Move a label into its box, in a colour that is legible there."""
    note, text, anchor = label
    centre = (box[:2] + box[2:]) / 2
    text.xyann = tuple((centre - anchor) * obstacles.scale)
    ground = ground_at(text.axes, centre * obstacles.scale)
    if ground != "#ffffff" and abs(lightness(ground) - lightness(text.get_color())) < _MIN_CONTRAST:
        text.set_color(legible_on(ground))
    if gap:
        _mark_anchor(label, box, obstacles, has_leader=gap > _GAPS[0] or note.segment is not None)


def _set_inside(text: Any, segment: Segment, panel: Panel, obstacles: _Obstacles) -> bool:
    """Centre the text in its segment, in a colour that is legible there. Return False if it does not fit."""
    corners = obstacles.at(np.array(segment.corners).reshape(2, 2))
    room = np.ptp(corners, axis=0)
    size = obstacles.size_of(text)
    # A stacked area has no width at one place.
    is_area = room[0] == 0 and not segment.is_horizontal
    if room[1] < size[1] or (room[0] < size[0] and not is_area):
        return False
    fill = panel.fills[segment.group]
    if not segment.keeps_color:
        text.set_color(legible_on(fill))
    # The plain background keeps a hatch from running through the letters.
    text.set_bbox({"facecolor": fill, "linewidth": 0, "pad": 0})
    middle = corners.mean(axis=0)
    obstacles.notes = np.vstack([obstacles.notes, np.hstack([middle - size / 2, middle + size / 2])])
    return True


def _distances(boxes: Floats, others: Floats) -> Floats:
    """Return the distance from each box to each of the others."""
    gaps = np.maximum(others[None, :, :2] - boxes[:, None, 2:], boxes[:, None, :2] - others[None, :, 2:])
    return np.linalg.norm(gaps.clip(min=0), axis=2)


def _is_near_other_bar(boxes: Floats, anchor: Floats, solids: Floats, *, is_horizontal: bool) -> np.ndarray:
    """Return whether each box is almost as near to another bar as to the anchor, which is on its own bar's edge."""
    across = 1 if is_horizontal else 0
    is_apart = (solids[:, across] > anchor[across] + 0.01) | (solids[:, 2 + across] < anchor[across] - 0.01)
    to_anchor = _distances(boxes, np.hstack([anchor, anchor])[None])
    return _distances(boxes, solids[is_apart]).min(axis=1, initial=np.inf) < to_anchor[:, 0] + _CLEARANCE


def _free_edge(segment: Segment) -> tuple[float, float]:
    """Return the middle of an edge that no other segment shares, as the anchor for text that does not fit inside."""
    left, bottom, right, top = segment.corners
    return ((left + right) / 2, bottom) if segment.is_horizontal else (right, (bottom + top) / 2)


def _mark_anchor(label: _Label, box: Floats, obstacles: _Obstacles, *, has_leader: bool) -> None:
    """Mark the point of a note that was moved: with a dot if nothing is drawn there, and a leader line if it is far."""
    axes, point, anchor, color = label.text.axes, label.text.xy, label.anchor, label.note.color
    spot = np.hstack([anchor - _MARKER_RADIUS, anchor + _MARKER_RADIUS])[None]
    drawn = np.vstack([np.hstack([obstacles.markers] * 2), np.hstack([obstacles.traces] * 2), obstacles.solids])
    if not overlaps(spot, drawn).any():
        axes.plot(*point, marker="o", markersize=2 * obstacles.scale, markeredgewidth=0, color=color, zorder=Depth.MARK)
        obstacles.markers = np.vstack([obstacles.markers, anchor])
    if has_leader:
        edge = np.clip(anchor, box[:2], box[2:])
        stroke = {"arrowstyle": "-", "color": GREY, "linewidth": 0.4 * obstacles.scale, "shrinkA": 0}
        stroke["shrinkB"] = (1.5 + obstacles.radius_at(anchor)) * obstacles.scale
        axes.annotate(
            "", point, tuple((edge - anchor) * obstacles.scale), textcoords="offset points", arrowprops=stroke
        )


def _neighbours(anchors: Floats) -> np.ndarray:
    """Return how many of the anchors are in the neighbourhood of each, with itself."""
    around = np.hstack([anchors - _NEIGHBOURHOOD, anchors + _NEIGHBOURHOOD])
    return overlaps(around, np.hstack([anchors] * 2)).sum(axis=1)


def crowding(panel: Panel, scale: float) -> float:
    """Return how many times their present room the labels of a panel's points need."""
    places = [(note.x, note.y) for note in panel.notes if not (note.along or note.segment)]
    if not places or panel.solids or panel.y.kind == "categories":
        return 0
    neighbours = _neighbours(panel.axes.transData.transform(places) / scale)
    return float(np.quantile(neighbours, 0.75)) / _ROOMY_COUNT


def place_notes(panel: Panel, ruler: Ruler, scale: float) -> int:
    """Write the panel's notes, and return how many found no room."""
    if not panel.notes:
        return 0
    obstacles = _Obstacles(panel, scale)
    on_bars, boxes = write_values(panel, ruler)
    obstacles.notes = boxes / scale
    font_size = _font_size(len(panel.notes))
    guides = [note for note in panel.notes if note.along]
    others = [note for note in panel.notes if not note.along and note not in on_bars]
    anchors = obstacles.at(np.array([(note.x, note.y) for note in others]).reshape(-1, 2))
    # Those in a crowd have the fewest choices, so they choose first.
    crowded_first = [others[index] for index in np.argsort(-_neighbours(anchors), kind="stable")]
    written = (_label_of(panel, note, obstacles, ruler, font_size) for note in [*guides, *crowded_first])
    labels = [label for label in written if label]
    options = [_candidates(label, obstacles) for label in labels]
    choices = chosen_places([candidates for candidates, _ in options])
    for label, (candidates, gaps), choice in zip(labels, options, choices):
        if choice is None:
            label.text.remove()
        else:
            _move(label, candidates.boxes[choice], gaps[choice], obstacles)
    return choices.count(None)
