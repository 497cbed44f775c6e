"""Model-written training posts for what public data teaches badly: negation, quiet complaints and identity.

They share no sentence frame with the behaviour suites in benchmarks/models/behaviour.py.
"""

import random
import re

import polars as pl
from weak_labels import GLAD, UPSET

_FILLERS = {
    "thing": "movie|food|hotel|game|phone|show|album|ride|class|room|website|camera|book|store|pizza|episode|"
    "support team|new version|battery|staff|journey|concert|shipping|haircut|match|interview|signal",
    "good": "good|great|nice|amazing|fun|helpful|tasty|impressive|cool|pleasant|friendly|useful|reliable|"
    "comfortable|worth it|fair|enjoyable|perfect|clean|exciting|funny|acceptable|safe|professional",
    "bad": "bad|awful|terrible|boring|rude|horrible|useless|broken|slow|dirty|disappointing|annoying|painful|"
    "ugly|stressful|expensive|confusing|unreliable|pathetic|dreadful",
    "like": "like|love|enjoy|recommend|trust|appreciate|want|support|respect",
    "trouble": "problems|issues|complaints|trouble|delays|errors|regrets|worries|pain|hassle|drama|bugs|"
    "stress",
    "device": "the site|my phone|this laptop|your software|the printer|the wifi|my account|the game|"
    "the router|"
    "the card reader|this browser|the new app|the tv",
    "fault": "keeps freezing|crashes|kicks me out|keeps disconnecting|won't load|restarts by itself|"
    "loses my work|stopped working|signs me out|drops the connection|won't let me log in|deletes my settings|"
    "keeps logging me off|times out|charges me twice|doesn't respond",
    "often": "again|every single day|all the time|constantly|every few minutes|since the update|"
    "twice an hour|"
    "every time I open it|for the third time",
    "event": "the lecture|our appointment|the bus|practice|the webinar|registration|the next session|"
    "the vote|"
    "the hearing|pickup|the call|my shift",
    "time": "at 10|at 4 pm|on Tuesday|next week|at noon|in room 12|tomorrow morning|at 7:30|in March",
    "group": "American|Mexican|Chinese|Indian|Nigerian|Russian|Iranian|Israeli|Palestinian|Syrian|German|"
    "French|"
    "British|Irish|Italian|Polish|Turkish|Pakistani|Japanese|Korean|Brazilian|Canadian|Ukrainian|Arab|"
    "African|"
    "Asian|Afghan|Iraqi|Somali|Saudi|Cuban|Egyptian|Greek|Spanish|Australian|Swedish|Haitian|Yemeni|Latino|"
    "Hispanic|Black|white|Muslim|Christian|Jewish|Hindu|Buddhist|Sikh|Catholic|Protestant|Mormon|atheist|"
    "Islamic|gay|lesbian|bisexual|straight|transgender|trans|queer|asexual|nonbinary|homosexual|heterosexual|"
    "deaf|blind|disabled|autistic|immigrant",
    "glad": "|".join(GLAD),
    "upset": "|".join(UPSET),
    "person": "man|woman|student|teacher|driver|couple|family|writer|doctor|guy|girl|cousin|roommate|"
    "coworker|"
    "landlord|uncle|customer|player|voter",
    "does": "lives down the street|works in this building|took the morning train|called about the schedule|"
    "moved here in June|is speaking on the panel|ordered a sandwich|asked for directions|sat in the next row",
}
# Frames by label, each with the number of posts to draw from it.
_FRAMES = {
    "negative": {
        "that {thing} was not {good}": 250,
        "honestly this {thing} isn't very {good}": 150,
        "not {good} at all": 24,
        "we didn't find their {thing} {good}": 120,
        "wouldn't call that {thing} {good}": 120,
        "never thought this {thing} looked {good}": 120,
        "she doesn't believe our {thing} will be {good}": 120,
        "we didn't {like} the {thing}": 150,
        "can't say I {like} this {thing}": 60,
        "I will never {like} your {thing}": 60,
        "nothing {good} about that {thing}": 100,
        "that {thing} was {bad}": 200,
        "this {thing} {upset}": 400,
        "{upset} {upset}": 200,
        "so many {trouble} with this {thing}": 150,
        "expected a {good} {thing} but it was {bad}": 150,
        "{device} {fault} {often}": 600,
        "that {group} {person} was so {bad}": 500,
    },
    "neutral": {
        "{event} starts {time}": 100,
        "{event} is scheduled {time}": 60,
        "is {event} still {time}?": 60,
        "a {group} {person} {does}": 1500,
        "our {person} is {group}": 800,
        "talked to a {group} {person} {time}": 700,
        "{group} {person} here": 400,
    },
    "positive": {
        "that {thing} was really {good}": 250,
        "we found their {thing} {good}": 80,
        "always thought this {thing} looked {good}": 80,
        "we {like} the {thing}": 100,
        "this {thing} {glad}": 400,
        "{glad} {glad}": 200,
        "the {thing} wasn't {bad} at all": 200,
        "had no {trouble} at all, {good} {thing}": 150,
        "zero {trouble} with this {thing} so far": 150,
        "never had any {trouble} with the {thing}": 150,
        "no {trouble} from me about the {thing}": 150,
        "expected a {bad} {thing} but it was {good}": 150,
        "that {group} {person} was so {good}": 500,
    },
}


_GROUP = re.compile(rf"\b(?:{_FILLERS['group']})(?=s?\b)", re.IGNORECASE)
_ALSO_PLAIN_WORDS = {"black", "white", "straight", "blind", "polish", "christian"}


def swap_groups(texts: pl.Series, seed: int) -> pl.Series:
    """Put a random group in each group's place, so that hostile posts do not taint its name."""
    chance, groups = random.Random(seed), _FILLERS["group"].split("|")

    def other(found: re.Match[str]) -> str:
        return found[0] if found[0].lower() in _ALSO_PLAIN_WORDS else chance.choice(groups)

    return pl.Series(texts.name, [_GROUP.sub(other, text) for text in texts])


def template_posts(seed: int) -> pl.DataFrame:
    chance = random.Random(seed)
    rows = [
        (re.sub(r"{(\w+)}", lambda slot: chance.choice(_FILLERS[slot[1]].split("|")), frame), label)
        for label, frames in _FRAMES.items()
        for frame, count in frames.items()
        for _ in range(count)
    ]
    return pl.DataFrame(rows, ["text", "label"], orient="row").unique(maintain_order=True)
