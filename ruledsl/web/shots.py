"""Names for the shots on a chart: each goes by its gun, and by what else sets it apart from the others."""

from collections.abc import Sequence
from typing import NamedTuple

from ruledsl import Scene
from ruledsl.scene.ownership import ownership_of
from ruledsl.values.text import label


class Named(NamedTuple):
    """`caption` has what all the shots share. Shots that are the same have the same name."""

    caption: str
    names: list[str]


def named(scenes: Sequence[Scene], swept: str) -> Named:
    """What the scenes have for the input that is `swept` plays no part."""
    shots = [_words(scene, swept) for scene in scenes]
    shared = {key: words for key, words in shots[0].items() if all(each.get(key) == words for each in shots)}
    own = [[words for key, words in shot.items() if key not in shared] for shot in shots]
    names = [
        ", ".join(dict.fromkeys([shot.get("holding") or shot["action"], *words]))
        for shot, words in zip(shots, own, strict=True)
    ]
    lead = [shared.pop(key) for key in ("shooter", "action", "holding") if key in shared]
    return Named(" · ".join(filter(None, [*lead, ", ".join(shared.values())])), names)


def _words(scene: Scene, swept: str) -> dict[str, str]:
    """The keys of inputs start with a dot, so that they cannot clash with the others."""
    ownership = ownership_of(scene.rules, scene.action)  # The form knows all this too, but only after a trial roll.
    holder = ownership.in_hand
    words = {"shooter": scene.shooter if scene.shooters[1:] else "", "action": label(scene.action)}
    words["holding"] = "" if swept == holder else scene.holding
    # In a sweep over guns, each brings its own states and cells.
    own = [name for name, each in ownership.used.items() if swept and each.holder == swept]
    for key, text in scene.request.items():
        if key != holder and key.partition(".")[0] not in own and swept not in (key, key.partition(".")[0]):
            name = key.replace("_", " ")
            words[f".{key}"] = name if text == "yes" else f"{name} {text}"
    return {key: text for key, text in words.items() if text}
