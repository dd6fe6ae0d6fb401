"""What holds for every list that a user writes."""

import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.base.formats.workbook import xlsx
from weblode.base.assets import Assets
from weblode.base.errors import WeblodeError
from weblode.content.language.categories.categorize import taxonomy_of
from weblode.content.language.dictionary import user_entries
from weblode.content.language.entities.user_names import user_names
from weblode.content.language.list_files import LARGEST_LIST
from weblode.content.language.opinion.corrections import Corrections
from weblode.content.language.sensitive import is_sensitive
from weblode.content.language.word_lists import stop_words

# For each list: its rows, and whether they have had their effect.
LISTS = {
    "stopwords": ([["青岚队"]], lambda assets: "青岚队" in stop_words(assets)),
    "sensitive": ([["青岚队"]], lambda assets: is_sensitive("青岚队", assets)),
    "dictionary": ([["青岚队", 9]], lambda assets: "青岚队" in [entry.word for entry in user_entries(assets)]),
    "taxonomy": ([["体育", "青岚队"]], lambda assets: "青岚队" in taxonomy_of(assets).places),
    "names": ([["名称", "类型"], ["青岚队", "机构"]], lambda assets: user_names(assets).get("青岚队") is not None),
}


def saved(files):
    return Assets(str(hash(tuple(files.items()))), {f"lists/{name}": content for name, content in files.items()})


@pytest.mark.parametrize("name", LISTS)
def test_a_list_is_found_and_read_however_it_was_saved(name):
    rows, applies = LISTS[name]
    text = "".join(",".join(map(str, row)) + "\r\n" for row in rows).encode("utf-8-sig")
    assert applies(saved({f"{name}.txt.txt": text}))
    assert applies(saved({f"{name.title()}.CSV": text + "# 注释\n".encode(), f"{name}.txt.bak": b"\0" * 9}))
    assert applies(saved({f"{name}.csv.gz": gzip.compress(text)}))
    assert applies(saved({f"{name}.xlsx": xlsx(dict(enumerate(rows, 1)))}))
    assert not applies(saved({f"old-{name}.txt": text}))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"stopwords.txt": b"a", "stop_words.xlsx": b"b"}, "are the same list"),
        ({"stopwords.rtf": rb"{\rtf1\ansi sale}"}, "not plain text"),
        ({"stopwords.txt": "优惠\r\n福利\r\n".encode("utf-16-le")}, "set `list_encoding`"),
        ({"stopwords.csv": b"sale\n#NAME?\n"}, "line 2: a spreadsheet took the entry for a formula"),
        ({"stopwords.txt": "优惠\n- 会员专享\n".encode()}, "line 2: `-` removes a shipped entry"),
        ({"stopwords.txt.gz": gzip.compress(b"sale\n" * 99)[:-9]}, r"stopwords\.txt\.gz: .* cannot be read"),
        ({"stopwords.txt.gz": gzip.compress(b"\n" * (LARGEST_LIST + 1), 1)}, "over the limit of 16 MB"),
    ],
)
def test_a_list_that_would_be_misread_is_refused(files, message):
    with pytest.raises(WeblodeError, match=message):
        stop_words(saved(files))


PIECES = [
    *'\n\t ,;"-*!#/:=|\0\u3000',
    "体育",
    "青岚队",
    "a",
    "1",
    "1e999",
    "分类,关键词\n",
    "词语;词频\n",
    "name,type\n",
    "人",
]


@pytest.mark.parametrize("name", LISTS)
@given(content=st.lists(st.sampled_from(PIECES)).map(lambda pieces: "".join(pieces).encode()) | st.binary())
def test_any_content_is_read_or_refused_by_name(name, content):
    try:
        applies = LISTS[name][1](saved({f"{name}.txt": content}))
    except WeblodeError as error:
        assert f"lists/{name}.txt" in str(error)
    else:
        assert not applies or "青".encode() in content


def test_the_setting_tells_what_a_short_list_cannot(tmp_path):
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists/stopwords.txt").write_bytes("医学".encode("gbk"))  # valid UTF-8 too
    assert "医学" not in stop_words(Assets.from_home(tmp_path))
    assert "医学" in stop_words(Assets.from_home(tmp_path, "gbk"))


def test_a_stray_byte_costs_only_its_entry():
    assert "coupon" in stop_words(saved({"stopwords.txt": b"\x81\ncoupon\n"}))


def test_a_taxonomy_cell_may_have_line_breaks():
    taxonomy = taxonomy_of(saved({"taxonomy.csv": '分类,关键词\n体育,"青岚队\n白沙队"\n'.encode()}))
    assert {"青岚队", "白沙队"} <= set(taxonomy.places)


def test_a_dictionary_row_with_no_word_is_no_entry():
    entries = user_entries(saved({"dictionary.csv": "词语,词频\n,2000\n青岚队,9\n".encode()}))
    assert [entry.word for entry in entries] == ["青岚队"]


def test_a_tables_cells_lose_what_cannot_be_seen():
    files = {
        "lists/names.csv": "name,type\n青岚\u200b集团\0,organization\n".encode(),
        "lists/opinions.csv": "text,entity,polarity\n收购Nestle\u0301,\u200e青岚集团,positive\n".encode(),
    }
    assets = Assets("invisible", files)
    assert list(user_names(assets).by_spelling) == ["青岚集团"]
    assert Corrections(assets).get("青岚集团收购Nestlé。", "青岚集团") == "positive"
