import pytest
from hypothesis import given
from hypothesis import strategies as st

from weblode.content.language.script import simplified, spelling


def test_traditional_becomes_simplified():
    assert simplified("林小舟獲得冠軍，隨後回到訓練館。") == "林小舟获得冠军，随后回到训练馆。"


@given(st.text(st.characters() | st.sampled_from("乾隆著瞭解體\0\ud800")))
def test_length_is_kept(text):
    assert len(simplified(text)) == len(text)


@pytest.mark.parametrize("written", ["A股市場", "Ａ股市场", " a 股市场\t", "A\u3000股市场", "A\xa0\xa0股市場"])
def test_spellings_of_a_term_meet(written):
    assert spelling(written) == "a股市场"


def test_latin_words_keep_one_space_between_them():
    assert spelling("Machine   Learning") == "machine learning"


def test_no_character_becomes_one_that_fonts_lack():
    assert simplified("張錤與𠮷田") == "张錤与𠮷田"


def test_a_character_that_changes_only_in_some_words_does():
    words = ["沈默", "沈阳", "回覆", "覆盖", "藉口", "瞭解", "英哩", "甦醒"]
    assert list(map(simplified, words)) == ["沉默", "沈阳", "回复", "覆盖", "借口", "了解", "英里", "苏醒"]


def test_broken_does_not_become_unfired_clay():
    assert simplified("打坏了毛坯，機器壞了") == "打坏了毛坯，机器坏了"
