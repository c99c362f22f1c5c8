"""How far a section's clearance holds, or what to measure for one, and where."""

from math import isnan

from firedamp_models.assessments.coverage import ALONG_DIP, ALONG_STRIKE, SAME_POSITION_M, Coverage
from firedamp_models.messages import Message


def advise(coverage: Coverage, section: int, *, cleared: bool) -> list[Message]:
    if cleared:
        ends = {"depth": coverage.deepest[section], "elevation": coverage.lowest[section]}
        said = [Message(f"holds_to_{kind}", at=at) for kind, at in ends.items() if not isnan(at)]
        return [*said, Message("needs_approval")]
    needs = {"strike": ALONG_STRIKE, "dip": ALONG_DIP, "apart": SAME_POSITION_M}
    if not coverage.points[section]:
        return [Message("measure_both", **needs)]
    said = []
    if coverage.along_strike[section] < ALONG_STRIKE:
        if not isnan(at := coverage.strike[section]):
            said.append(Message("measure_along_strike_from", at=at, **needs))
        else:
            code = "measure_along_strike" if coverage.has_coordinates[section] else "state_strike"
            said.append(Message(code, **needs))
    if not (found := coverage.along_dip[section]):
        said.append(Message("state_level", **needs))
    elif found < ALONG_DIP:
        low, high = (end[section] for end in coverage.levels)
        code = "measure_deeper" if coverage.by_depth[section] else "measure_lower"
        said.append(Message(code, more=ALONG_DIP - found, low=low, high=high, **needs))
    return said
