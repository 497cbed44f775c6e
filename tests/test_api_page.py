import moodgraph
from docs.write_api import PAGE, page


def test_every_public_name_is_described():
    assert [name for name in dir(moodgraph) if not getattr(moodgraph, name).__doc__] == []


def test_the_reference_is_up_to_date():
    assert PAGE.read_text("utf-8") == page(), "run python docs/write_api.py"
