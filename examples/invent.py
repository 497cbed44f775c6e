"""Write the invented files of the walk-throughs into the current folder.

python examples/invent.py

The posts are put together from stock phrases, so they are much easier to read than real ones.
`intended` is the feeling that each was given.
"""

import random
from datetime import datetime, timedelta

import polars as pl

chance = random.Random(0)
LABELS = ["negative", "neutral", "positive"]
SUBJECTS = [
    ["the battery", "battery range", "the battery charge", "the charger", "range on one charge"],
    ["the app", "the app login", "the phone app", "the new app update", "the map in the app"],
    ["customer service", "the support team", "the help desk", "customer support", "the service line"],
    ["the price", "the monthly fee", "the price per minute", "the bill", "the monthly price"],
]
FRAMES = {
    "negative": ["{} is awful", "so fed up with {}", "{} is a disgrace", "I hate {}", "{} is terrible again"],
    "neutral": ["a question about {}", "who can explain {}", "reading about {}", "any news on {}"],
    "positive": ["{} is brilliant", "I love {}", "so happy with {}", "{} is excellent", "delighted with {}"],
}
PLACES = "harbour market station campus bridge museum stadium library park canal hospital theatre".split()  # noqa: SIM905
TIMES = "today,tonight,this morning,this week,on Monday,on Friday,at lunch,this weekend".split(",")  # noqa: SIM905


def post(subject, weights, day, author):
    [label] = chance.choices(LABELS, weights)
    setting = f"by the {chance.choice(PLACES)} {chance.choice(TIMES)}"
    return {
        "created_at": datetime(2025, 3, 3) + timedelta(days=day, minutes=chance.randrange(1, 1440)),
        "author": author,
        "text": f"{chance.choice(FRAMES[label]).format(subject)}, {setting}",
        "intended": label,
    }


# Three bike-hire firms. The least liked opens on the eighth day, and its batteries are the trouble.
brands = []
for brand, weights, subjects, first_day in [
    ("Pedalwick", [2, 2, 6], [1, 1, 1, 1], 0),
    ("Spokely", [3, 2, 5], [1, 1, 1, 3], 0),
    ("Whirrl", [7, 2, 1], [6, 1, 1, 1], 7),
]:
    for day in range(first_day, 14):
        for _ in range(45 if first_day else 22):
            subject = chance.choice(chance.choices(SUBJECTS, subjects)[0])
            row = post(subject, weights, day, f"rider_{chance.randrange(600):03}")
            brands.append(row | {"text": f"@{brand.lower()} {row['text']}", "brand": brand})
pl.DataFrame(brands).write_csv("brands.csv", datetime_format="%Y-%m-%d %H:%M")

# A town council. One party likes the tram, and the other does not.
parties = {f"member_{number:02}": ["Harbour", "Uplands"][number % 2] for number in range(40)}
council = []
for member, party in parties.items():
    for _ in range(8):
        subject = chance.choice(["the tram", "the tram", "the light rail", "the budget"])
        weights = [1, 2, 7] if party == "Harbour" else [7, 2, 1]
        council.append(
            post(subject, [1, 1, 1] if subject == "the budget" else weights, chance.randrange(28), member)
        )
pl.DataFrame(council).write_csv("council.csv", datetime_format="%Y-%m-%d %H:%M")
pl.DataFrame({"author": list(parties), "party": list(parties.values())}).write_csv("parties.csv")

# Posts to sort by subject, and a stand-in for a language model that often takes price for service.
CODES = ["battery", "app", "service", "price"]
riders = []
for number in range(1500):
    [code] = chance.choices(CODES, [3, 2, 2, 3])
    row = post(chance.choice(SUBJECTS[CODES.index(code)]), [1, 1, 1], chance.randrange(14), f"rider_{number}")
    guess = "service" if code == "price" and "monthly" in row["text"] else code
    guess = chance.choice(CODES) if chance.random() < 0.05 else guess
    riders.append(
        row | {"brand": chance.choice(["Pedalwick", "Spokely", "Whirrl"]), "intended": code, "llm": guess}
    )
pl.DataFrame(riders).drop("llm").write_csv("riders.csv", datetime_format="%Y-%m-%d %H:%M")
pl.DataFrame(riders[:500]).select("text", "llm").write_csv("llm.csv")
