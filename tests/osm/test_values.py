from hypothesis import given
from hypothesis import strategies as st

from roadroute.osm.values import HIGHWAYS, road_class, texts_of, whole_number

WORDS = st.text(st.characters(categories=["L", "N"]), min_size=1)


@given(st.text() | st.text("[]'\", 0-1.e_{}()\\").map("[{}]".format))
def test_any_cell_gives_texts_a_class_and_perhaps_an_id(cell):
    texts = texts_of(cell)
    assert all(text and text == text.strip() for text in texts)
    assert road_class(texts) in HIGHWAYS
    assert all(abs(whole_number(text) or 0) < 2**63 for text in texts)


@given(st.lists(WORDS | st.integers(-(10**15), 10**15)))
def test_a_list_reads_the_same_after_graphml_has_made_text_of_it(values):
    assert texts_of(repr(values)) == texts_of(values) == sorted(set(map(str, values)))


@given(st.integers(-(10**15), 10**15))
def test_an_id_survives_a_column_of_floats(number):
    assert [whole_number(text) for text in texts_of(float(number))] == [number]
