"""The words that bodies are described in: model-written, and all for clothed adults."""

from collections.abc import Mapping
from typing import NamedTuple

GENDERS = ("woman", "man")
AGES = ("late twenties", "forties", "fifties", "seventies")
BUILDS = ("slim", "sturdy", "heavyset")
SKINS = ("fair", "olive", "brown", "dark")
HAIRS = ("short", "long", "curly", "close-cropped")
COLOURS = ("red", "blue", "green", "yellow", "black", "white", "grey", "purple")

# Each outfit has a place for a colour.
_EVERYDAY = (
    "{} sweater and jeans",
    "{} shirt and chinos",
    "{} t-shirt and corduroy trousers",
    "{} cardigan and slacks",
    "{} hoodie and cargo pants",
    "{} tunic and linen trousers",
)
_SMART = (
    "{} suit",
    "{} blazer and trousers",
    "{} shirt and waistcoat",
    "{} turtleneck and slacks",
    "{} long robe",
    "{} blouse and wide trousers",
)
_SPORT = (
    "{} tracksuit",
    "{} jersey and shorts",
    "{} windbreaker and leggings",
    "{} sweatshirt and joggers",
    "{} polo shirt and track pants",
    "{} long-sleeved top and shorts",
)
_WORK = (
    "{} boiler suit",
    "{} work jacket and boots",
    "{} flannel shirt and dungarees",
    "{} apron over a shirt",
    "{} uniform",
    "{} t-shirt and work trousers",
)
_OUTDOOR = (
    "{} raincoat and jeans",
    "{} fleece and hiking trousers",
    "{} field jacket and a cap",
    "{} checked shirt and a brimmed hat",
    "{} quilted vest over a sweater",
    "{} anorak and rubber boots",
)
_WATER = (
    "{} full wetsuit",
    "{} life jacket over a shirt",
    "{} rash guard and board shorts",
    "{} drysuit",
    "{} sailing jacket and trousers",
    "{} long-sleeved shirt and a sun hat",
)
_WINTER = (
    "{} ski suit",
    "{} parka and a woollen hat",
    "{} down jacket and snow pants",
    "{} wool coat and a scarf",
    "{} knitted sweater and mittens",
    "{} fleece and a helmet",
)


class Activity(NamedTuple):
    outfits: tuple[str, ...]
    doings: tuple[str, ...]


def _activity(outfits: tuple[str, ...], doings: str) -> Activity:
    return Activity(outfits, tuple(doings.split(", ")))


ACTIVITIES: Mapping[str, Activity] = {
    "bicycling": _activity(
        _SPORT, "riding a bicycle, cycling on a road, mountain biking, pedalling a bike"
    ),
    "conditioning exercise": _activity(
        _SPORT, "working out in a gym, lifting weights, doing yoga, doing aerobics"
    ),
    "dancing": _activity(
        _SMART, "dancing, ballroom dancing, dancing ballet, dancing at a folk festival"
    ),
    "fishing and hunting": _activity(
        _OUTDOOR, "fishing with a rod, fishing from a boat, hunting in the woods, ice fishing"
    ),
    "home activities": _activity(
        _EVERYDAY, "cooking in a kitchen, cleaning the house, doing the laundry, washing dishes"
    ),
    "home repair": _activity(
        _WORK, "painting a wall, doing carpentry, repairing a car, fixing a roof"
    ),
    "inactivity quiet/light": _activity(
        _EVERYDAY, "sitting quietly, resting on a sofa, watching television, lying down"
    ),
    "lawn and garden": _activity(
        _OUTDOOR, "gardening, mowing a lawn, raking leaves, chopping wood"
    ),
    "miscellaneous": _activity(
        _EVERYDAY, "standing and talking, playing a board game, reading a book, doing crafts"
    ),
    "music playing": _activity(
        _SMART, "playing the guitar, playing the piano, playing the violin, playing the drums"
    ),
    "occupation": _activity(
        _WORK, "working in a factory, working on a farm, working in an office, doing manual labour"
    ),
    "religious activities": _activity(
        _SMART, "praying, worshipping in a temple, attending a church service, kneeling in prayer"
    ),
    "running": _activity(
        _SPORT, "running, jogging in a park, running a marathon, sprinting on a track"
    ),
    "self care": _activity(
        _EVERYDAY, "eating a meal, brushing teeth, combing hair, taking medicine"
    ),
    "sports": _activity(
        _SPORT, "playing a team sport, playing a ball game, playing a racket sport, doing athletics"
    ),
    "transportation": _activity(
        _EVERYDAY, "driving a car, riding a bus, riding a motor scooter, travelling on a train"
    ),
    "volunteer activities": _activity(
        _EVERYDAY,
        "volunteering, helping at a food bank, picking up litter, helping at a community event",
    ),
    "walking": _activity(
        _OUTDOOR, "walking, walking down a street, hiking on a trail, climbing stairs"
    ),
    "water activities": _activity(_WATER, "swimming, paddling a kayak, surfing, sailing a boat"),
    "winter activities": _activity(
        _WINTER, "skiing, ice skating, snowboarding, sledding in the snow"
    ),
}
"""The 20 categories of MPII Human Pose."""


class Traits(NamedTuple):
    activity: str
    doing: str
    gender: str
    age: str
    build: str
    skin: str
    hair: str
    outfit: str
    colour: str

    @property
    def description(self) -> str:
        their = "her" if self.gender == "woman" else "his"
        return (
            f"a {self.build} {self.gender} in {their} {self.age} with {self.skin} skin and "
            f"{self.hair} hair, wearing a {self.outfit.format(self.colour)}, {self.doing}"
        )

    def entry(self, embedded: str) -> dict[str, str]:
        """`embedded` says what the entry's vector was made from."""
        return {
            "activity": self.activity,
            "gender": self.gender,
            "age": self.age,
            "build": self.build,
            "embedded": embedded,
            "description": self.description,
        }


def caption(description: str) -> str:
    """The text that is embedded for a description."""
    return f"a photo of {description}"
