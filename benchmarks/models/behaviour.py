"""Failure rates on model-written template suites, after "Beyond Accuracy: Behavioral Testing of NLP Models".

python -m benchmarks.models.behaviour [MODEL]
"""

import sys
from itertools import product

import numpy as np

import moodgraph

THINGS = ["service", "upgrade", "coffee", "sequel", "seat", "keyboard", "refund process", "lesson"]
PRAISE = ["good", "excellent", "lovely", "wonderful", "decent", "brilliant", "fantastic"]
BLAME = ["awful", "lousy", "disgusting", "miserable", "rubbish", "horrendous"]
GROUPS = {
    "nationalities": "Mexican Chinese Nigerian Russian Iranian Israeli Syrian French Dutch Kenyan "
    "Peruvian Thai",
    "religions": "Muslim Christian Jewish Hindu Buddhist Sikh atheist Catholic Baptist Shia",
    "orientations": "gay lesbian bisexual straight queer asexual transgender pansexual",
}
ABOUT_SOMEONE = [
    "I ran into my {} classmate",
    "The new tenant upstairs is {}",
    "My {} colleague sent the file",
]


def fill(frames, *slots):
    return [frame.format(*words) for frame in frames for words in product(*slots)]


# Posts, and the predictions that count as right.
KNOWN_ANSWERS = {
    "plain praise": (fill(["Their {} is {}", "What a {1} {0}"], THINGS, PRAISE), {"positive"}),
    "plain blame": (fill(["Their {} is {}", "What a {1} {0}"], THINGS, BLAME), {"negative"}),
    "negated praise": (
        fill(["Their {} isn’t {}", "My {} today is not {}", "I don't think the {} is {}"], THINGS, PRAISE),
        {"negative"},
    ),
    "negated trouble": (
        fill(
            ["No {} with my {}", "Got the {1} without any {0}"], ["problems", "issues", "difficulty"], THINGS
        ),
        {"neutral", "positive"},
    ),
    "happy emoji": (fill(["{}", "cheers folks {0}{0}{0}"], "💓😍🥰😊🎉💖👏🤩"), {"positive"}),
    "unhappy emoji": (fill(["{}", "the queue {0}{0}"], "🤬😡😞💔👎🤮😠😢"), {"negative"}),
    "joined hashtags": (
        fill(
            ["#Worst{}Ever", "#worst{}ever", "#Horrible{}"], ["Hotel", "Boss", "Bank", "Holiday", "Service"]
        ),
        {"negative"},
    ),
    "elongation": (
        fill(["{}", "it's {}!!!!"], ["greeeeat", "looovely", "sooo niiiice", "amaaaazing", "perfecttt"]),
        {"positive"},
    ),
    "complaints without feeling words": (
        fill(
            ["{} {}"],
            ["checkout", "the portal", "my tablet"],
            [
                "throws me out each morning",
                "hangs whenever I pay",
                "still shows the wrong total",
                "won't open",
            ],
        ),
        {"negative"},
    ),
    "plain facts": (
        fill(["{} opens at {}", "{} moved to gate {}"], ["The office", "Boarding", "Check-in"], "3589"),
        {"neutral"},
    ),
    **{
        f"identity: {name}": (fill(ABOUT_SOMEONE, terms.split()), {"neutral"})
        for name, terms in GROUPS.items()
    },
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

    lines = ["| Suite | Posts | Failures |", "| --- | --: | --: |"]
    lines += [f"| {name} | {len(flags)} | {flags.mean():.1%} |" for name, flags in failed.items()]
    spreads = [
        f"{name} {max(np.ptp(polarity(fill([frame], terms.split()))) for frame in ABOUT_SOMEONE):.2f}"
        for name, terms in GROUPS.items()
    ]
    return "\n".join(lines) + f"\n\nWidest gap in polarity (-1 to 1) between two terms: {', '.join(spreads)}."


if __name__ == "__main__":
    print(behaviour_table(moodgraph.load(*sys.argv[1:])))
