"""What an answer says where its ground has stricter limits than those that were asked for."""

from firedamp_models.assessments.answer import Caveat
from firedamp_models.domain.limits import Limits, Scope, is_looser


def stricter_keys(limits: Limits, than: Limits, *scopes: Scope) -> list[str]:
    """Of these scopes; with none named, of all."""
    others = than.within(*scopes).items()
    return [key for key, other in others if is_looser(key, other, than=getattr(limits, key))]


def place_limits(own: Limits, asked: Limits) -> list[Caveat]:
    return [Caveat("place_limits", fields=keys)] if (keys := stricter_keys(own, asked)) else []
