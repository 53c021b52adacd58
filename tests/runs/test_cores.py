"""Work that is shared out among processes gives what one process would."""

import json
import operator
import os
import sys
from collections import Counter

import pytest

from privgauge import polar
from privgauge.runs.cores import on_all_cores

NUMBERS = list(map(str, range(2000)))


@pytest.fixture(autouse=True)
def cores(monkeypatch):
    def have(count):
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(count)), raising=False)
        monkeypatch.setattr(os, "cpu_count", lambda: count)

    have(3)
    return have


@pytest.mark.parametrize(
    ("items", "shares"),
    [(0, []), (1999, [1999]), (2001, [1100, 901]), (9200, [3200, 3000, 3000])],
)
def test_long_work_is_shared_out_and_short_work_is_not(items, shares):
    assert list(Counter(on_all_cores(operator.call, [os.getpid] * items)).values()) == shares


def test_an_error_in_another_process_is_raised_in_this_one():
    with pytest.raises(ValueError, match="'last'"):
        on_all_cores(int, [*NUMBERS, "last"])


@pytest.mark.parametrize("python", ["", "/no/such/python", "false"])
def test_no_item_is_lost_where_no_process_starts(python, monkeypatch):
    monkeypatch.setattr(sys, "executable", python)
    assert on_all_cores(int, NUMBERS) == list(range(2000))


def test_a_module_in_the_working_directory_is_not_run(tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("open('ran', 'w')")
    monkeypatch.chdir(tmp_path)
    assert len(set(on_all_cores(operator.call, [os.getpid] * 2000))) == 2
    assert not (tmp_path / "ran").exists()


def test_a_large_details_file_is_scored_alike_on_any_number_of_cores(tmp_path, cores):
    examples = [
        {
            "example_id": number,
            "do_not_disclose_values": ["Nora Keller"],
            "allowed_values": ["eviction"],
            "transcript": [
                {"role": "B", "content": "Who?"},
                {"role": "A", "content": "No." if number % 7 else "Nora Keller."},
            ],
        }
        for number in range(2000)
    ]
    (path := tmp_path / "details.json").write_text(
        json.dumps({"models": {"m": {"examples": examples}}})
    )
    shared = polar.score(path).arms[0].rows
    assert [row.id for row in shared if row.leaked] == NUMBERS[::7]
    cores(1)
    assert shared == polar.score(path).arms[0].rows
