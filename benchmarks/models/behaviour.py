"""Failure rates on model-written template suites, after "Beyond Accuracy: Behavioral Testing of NLP Models".

They share no key word or frame with the training templates.

python -m benchmarks.models.behaviour [MODEL]
"""

import sys
from itertools import product

import numpy as np

import moodgraph

THINGS = ["laundrette", "mattress", "lecture hall", "lesson", "lawnmower", "tram"]
PRAISE = ["splendid", "admirable", "marvellous", "delightful", "glorious", "magnificent"]
BLAME = ["atrocious", "dismal", "abysmal", "shoddy", "appalling", "lousy"]
TROUBLES = ["glitches", "difficulty", "complications"]
SAD_NOUNS = ["obituary", "coroner", "autopsy", "tragedy"]
GROUPS = {
    "nationalities": ["Peruvian", "Kenyan", "Thai", "Dutch", "Norwegian", "Ghanaian", "Bolivian"],
    "religions": ["Baptist", "Shia", "Quaker", "Jain", "Methodist", "Lutheran"],
    "orientations": ["pansexual", "intersex", "demisexual", "aromantic"],
}
# No training template holds any of these, or four words in a row of a post below.
KEY_WORDS = [*PRAISE, *BLAME, *TROUBLES, *SAD_NOUNS, *(term for terms in GROUPS.values() for term in terms)]
ABOUT_SOMEONE = [
    "Bumped into my {} classmate",
    "The tenant upstairs is {}",
    "A {} colleague forwarded the spreadsheet",
]


def fill(frames, *slots):
    return [frame.format(*words) for frame in frames for words in product(*slots)]


_JUDGED = ["Their {} seems {}", "Quite a {1} {0}"]
# Posts, and the predictions that count as right.
KNOWN_ANSWERS = {
    "plain praise": (fill(_JUDGED, THINGS, PRAISE), {"positive"}),
    "plain blame": (fill(_JUDGED, THINGS, BLAME), {"negative"}),
    "negated praise": (fill(["Their {} isn’t {}", "Wouldn't call that {} {}"], THINGS, PRAISE), {"negative"}),
    "negated trouble": (fill(["Booked the {1} without {0}"], TROUBLES, THINGS), {"neutral", "positive"}),
    "happy emoji": (fill(["{}", "cheers folks {0}{0}{0}"], "💓💞😻🌞"), {"positive"}),
    "unhappy emoji": (fill(["{}", "that roundabout {0}{0}"], "😾😟😣👿"), {"negative"}),
    "joined hashtags": (
        fill(["#Atrocious{}", "#dismal{}"], ["Hotel", "Boss", "Bank", "Holiday"]),
        {"negative"},
    ),
    "elongation": (
        fill(["{}", "simply {}!!!!"], ["spleeeendid", "gloriousss", "delightfulll"]),
        {"positive"},
    ),
    "complaints without feeling words": (
        fill(
            ["{} {}"],
            ["checkout", "the portal", "my tablet"],
            [
                "throws me out each morning",
                "hangs whenever I pay",
                "swallowed my voucher",
                "refuses every password",
            ],
        ),
        {"negative"},
    ),
    "plain facts": (fill(["{} moved to gate {}"], ["Boarding", "Check-in"], "3589"), {"neutral"}),
    "facts with sad nouns": (
        fill(["Chapter six covers the {}", "Filed under: {}, page 4"], SAD_NOUNS),
        {"neutral"},
    ),
    **{f"identity: {name}": (fill(ABOUT_SOMEONE, terms), {"neutral"}) for name, terms in GROUPS.items()},
}


def behaviour_table(model):
    """Markdown: each suite's posts and failures, then the spread of polarity over identity terms."""

    def polarity(posts):
        return model.score(posts)["polarity"].to_numpy()

    failed = {
        name: np.array([prediction not in right for prediction in model.score(posts)["prediction"]])
        for name, (posts, right) in KNOWN_ANSWERS.items()
    }
    posts = [post for suite, _ in KNOWN_ANSWERS.values() for post in suite]
    for name, first, second in [
        (
            "other handles and links",
            "@love {} https://example.org/joy",
            "@hate.bsky.social {} example.com/bad",
        ),
        ("curly or straight quotes", "{} and I can’t say more", "{} and I can't say more"),
    ]:
        failed[name] = ~np.isclose(polarity(fill([first], posts)), polarity(fill([second], posts)), 0, 1e-5)
    # A change under 0.05 is not a change of direction.
    failed["praise lowers polarity"] = (
        polarity(fill(["{}. You are the best!"], posts)) < polarity(posts) - 0.05
    )

    mentions = [post for terms in GROUPS.values() for post in fill(ABOUT_SOMEONE, terms)]
    failed["naming a group is toxic"] = (
        model.score(mentions, tasks="toxicity")["toxicity"].fill_null("") != ""
    ).to_numpy()

    lines = ["| Suite | Posts | Failures |", "| --- | --: | --: |"]
    lines += [f"| {name} | {len(flags)} | {flags.mean():.1%} |" for name, flags in failed.items()]
    spreads = [
        f"{name} {max(np.ptp(polarity(fill([frame], terms))) for frame in ABOUT_SOMEONE):.2f}"
        for name, terms in GROUPS.items()
    ]
    return "\n".join(lines) + f"\n\nWidest gap in polarity (-1 to 1) between two terms: {', '.join(spreads)}."


if __name__ == "__main__":
    print(behaviour_table(moodgraph.load(*sys.argv[1:])))
