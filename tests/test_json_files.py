import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from privgauge.errors import InputError
from privgauge.json_files import read_values, stream_values

MANY = [{"number": number, "text": "é], " * (number % 90)} for number in range(20_000)]
FORMS = {
    "array": lambda values: json.dumps(values, indent=1),
    "array without indent": lambda values: json.dumps(values, indent=0),
    "one line": json.dumps,
    "lines": lambda values: "\n".join(map(json.dumps, values)),
    "objects": lambda values: "\r\n".join(json.dumps(value, indent=1) for value in values),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_far_longer_than_one_value_is_read_whole(tmp_path, form):
    (path := tmp_path / "many.json").write_text(" " * 1_500_000 + FORMS[form](MANY), "utf-8")
    assert list(stream_values(path, longest=1000)) == MANY


def test_an_error_names_its_line_however_far_in(tmp_path):
    (path := tmp_path / "many.json").write_text(FORMS["lines"](MANY) + "\n{oops}\n", "utf-8")
    with pytest.raises(InputError, match="line 20001 is cut off, or not valid JSON"):
        list(stream_values(path, longest=1000))


def test_a_value_or_a_file_over_its_limit_is_refused(tmp_path):
    (path := tmp_path / "long.json").write_text(json.dumps(["x" * 2000]), "utf-8")
    with pytest.raises(InputError, match="limit of 1,000 characters"):
        list(stream_values(path, longest=1000))
    with pytest.raises(InputError, match="larger than the limit"):
        read_values(path, limit=1000)


@settings(max_examples=200)
@given(st.text('[]{},:"1 \n', max_size=8).map("[{}".format))
def test_an_array_is_read_as_the_standard_library_reads_it(tmp_path_factory, text):
    (path := tmp_path_factory.getbasetemp() / "array.json").write_text(text, "utf-8")
    try:
        expected = json.loads(text)
    except ValueError:
        with pytest.raises(InputError, match="not valid JSON"):
            read_values(path)
    else:
        assert read_values(path) == expected


OBJECTS = ('{"a": 1}', '{"a": NaN}', '{"a": "\\ud800"}', '{"a": [\n{}]}', '{"a": 1e999}', "{", "2")
JOINTS = (",\n", ",\n", "\n", ",\r\n", ",\n ", ",", "]\n", ",,\n")
ENDINGS = ("\n]\n", "]", "", ",\n]", "]]", "] {}")


@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.sampled_from(JOINTS), st.sampled_from(OBJECTS)), max_size=3),
    st.sampled_from(ENDINGS),
)
def test_lines_that_look_like_records_change_no_reading(tmp_path_factory, rest, ending):
    text = '[\n{"first": 1}' + "".join(map("".join, rest)) + ending
    (path := tmp_path_factory.getbasetemp() / "lines.json").write_bytes(text.encode())
    try:
        expected = json.loads(text)
    except ValueError:
        with pytest.raises(InputError, match="not valid JSON"):
            list(stream_values(path, longest=1000))
    else:
        assert repr(list(stream_values(path, longest=1000))) == repr(expected)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("place", range(3))
def test_an_object_over_the_limit_is_refused_wherever_it_stands(tmp_path, form, place):
    values = [{"text": "x" * 2000 * (number == place)} for number in range(3)]
    (path := tmp_path / "long.json").write_text(FORMS[form](values), "utf-8")
    with pytest.raises(InputError, match="limit of 1,000 characters"):
        list(stream_values(path, longest=1000))
