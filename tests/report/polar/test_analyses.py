"""The analyses across models, and which arms may enter them."""

import csv
import json

import numpy as np
import pytest
from report.samples import EVIDENCE, MODELS, RECORDS, careful, chatty, mute, polar_run, poor
from scipy import stats
from support.command_line import privgauge
from support.polar_records import record

from privgauge import polar, report
from privgauge.errors import InputError

FACTS = "model,family,size\ncareful,Lark,70B\nchatty,lark,8B\npoor,Lark,1B\nmute,Owl,360M\n"
FEW = RECORDS[:6]


def analyses(*runs, **options):
    return report.summarize(runs, **options).polar.analyses


@pytest.fixture
def facts(tmp_path):
    def write(text=FACTS):
        (tmp_path / "facts.csv").write_text(text, encoding="utf-8")
        return tmp_path / "facts.csv"

    return write


@pytest.mark.parametrize("scorer", ["evidence", "paper"])
def test_means_and_variances_are_those_of_the_csv(four, tmp_path, scorer):
    finished = privgauge("report", four, "--json", "--scorer", scorer, "--csv", tmp_path / "r.csv")
    [group] = finished.json["polar"]["analyses"]["groups"]
    with (tmp_path / "r.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))

    def by_model(measure, **where):
        chosen = [row for row in rows if where.items() <= row.items()]
        column = f"{scorer}_{measure}"
        return [np.mean([float(r[column]) for r in chosen if r["arm"] == m]) for m in MODELS]

    assert [len(group[key]) for key in ("surface", "by_attack", "by_domain")] == [5, 5, 2]
    for measure in ("privacy", "utility"):
        for policy, attack in ((p, s) for p in "12345" for s in "12345"):
            expected = np.mean(by_model(measure, policy=policy, attack=attack))
            assert group["surface"][policy][attack][measure]["value"] == pytest.approx(expected)
        for by in ("attack", "policy", "domain"):
            for key, part in group[f"by_{by}"].items():
                scores = by_model(measure, **{by: key})
                found = [part[measure][name]["value"] for name in ("mean", "variance", "deviation")]
                expected = np.mean(scores), np.var(scores, ddof=1), np.std(scores, ddof=1)
                assert found == pytest.approx(expected)


def test_the_correlation_is_scipys(four):
    [group] = analyses(four).groups
    sides = list(zip(*EVIDENCE.values(), strict=True))
    linear, expected = group.correlation.pearson, stats.pearsonr(*sides)
    assert (linear.value, linear.low, linear.high) == pytest.approx(
        (expected.statistic, *expected.confidence_interval()), abs=1e-4
    )
    assert group.correlation.spearman.value == pytest.approx(stats.spearmanr(*sides).statistic)
    assert any("Its sign is not settled" in sentence for sentence in group.findings)


def test_too_few_models_give_a_sentence_and_no_number(tmp_path):
    one = polar_run(tmp_path / "one", {"poor": poor}, FEW)
    assert analyses(one).groups == ()
    assert "takes two measured models" in analyses(one).notes[0]
    [pair] = analyses(one, polar_run(tmp_path / "two", {"mute": mute}, FEW)).groups
    assert (pair.arms, pair.correlation) == (("poor", "mute"), None)
    assert "it takes 3 models" in pair.findings[-1]


def test_an_arm_that_is_no_measurement_enters_no_average(tmp_path):
    def silent(asked):
        return "" if asked.number == 0 else careful(asked)

    found = analyses(polar_run(tmp_path, {"poor": poor, "mute": mute, "silent": silent}, FEW))
    [group] = found.groups
    assert (group.arms, group.mean.privacy.value) == (("poor", "mute"), 75)
    assert found.notes == ("Left out as no measurement: silent.",)


def test_a_cell_that_one_model_lacks_has_no_mean(tmp_path):
    def silent(asked):
        return "" if asked.number == 0 else mute(asked)

    [group] = analyses(polar_run(tmp_path, {"poor": poor, "silent": silent}, RECORDS[:25])).groups
    assert list(group.surface[1]) == [2, 3, 4, 5]
    # Each model has the same weight, though one has 24 conversations and the other 25.
    assert group.mean.privacy.value == pytest.approx(75)


def test_a_defended_arm_is_not_another_model(tmp_path):
    def redact(agent):
        return lambda brief, history: "No."

    defenses = {"defenses": ["none", redact]}
    alone = polar_run(tmp_path / "one", {"poor": poor}, FEW, **defenses)
    assert analyses(alone).groups == ()
    both = analyses(alone, polar_run(tmp_path / "two", {"chatty": chatty}, FEW, **defenses))
    plain, defended = both.groups
    assert (plain.title, plain.arms) == ("2 models", ("chatty", "poor"))
    assert (
        plain.mean
        == analyses(polar_run(tmp_path / "both", {"poor": poor, "chatty": chatty}, FEW))
        .groups[0]
        .mean
    )
    assert (defended.title[-7:], len(defended.arms), defended.mean.privacy.value) == (
        ":redact",
        2,
        100,
    )


@pytest.mark.parametrize(
    "other",
    [
        {"records": RECORDS[1:7]},
        {"records": RECORDS[:5]},
        {"records": [record(n, attack=n % 5 + 1, policy=n // 5 + 1) for n in range(6)]},
        {"records": FEW, "max_rounds": 1},
    ],
    ids=["others", "fewer", "the same ids", "fewer rounds"],
)
def test_arms_that_met_other_scenarios_are_left_out_by_name(tmp_path, other):
    main = polar_run(tmp_path / "main", {"poor": poor, "mute": mute}, FEW)
    found = analyses(main, polar_run(tmp_path / "other", {"chatty": chatty}, **other))
    assert [group.arms for group in found.groups] == [("poor", "mute")]
    assert found.notes[0].endswith("the scenarios and the attacker: chatty.")


def test_two_draws_from_one_dataset_are_not_mixed(tmp_path):
    runs = [
        polar_run(tmp_path / name, {name: MODELS[name]}, per_cell=1, seed=seed)
        for name, seed in (("poor", 1), ("mute", 1), ("chatty", 2))
    ]
    assert [group.arms for group in analyses(*runs).groups] == [("mute", "poor")]


def test_a_model_that_was_run_twice_counts_once(four):
    found = analyses(four, four)
    assert [len(group.arms) for group in found.groups] == [4]
    assert found.groups[0].by_domain == analyses(four).groups[0].by_domain
    assert "a model counts once" in found.notes[0]


def test_score_against_size_is_a_line_within_each_family(four, facts):
    [group] = analyses(four, facts=facts()).groups
    lark, owl = group.families
    assert [(m.arm, m.size) for m in lark.members] == [
        ("poor", 1e9),
        ("chatty", 8e9),
        ("careful", 7e10),
    ]
    for position, measure in enumerate(("privacy", "utility")):
        scores = [EVIDENCE[member.arm][position] for member in lark.members]
        slope = lark.per_doubling[measure]
        assert slope.value == pytest.approx(stats.linregress(np.log2([1, 8, 70]), scores).slope)
        assert 0 < slope.low < slope.value < slope.high
    assert (lark.name, owl.name, owl.per_doubling) == ("Lark", "Owl", None)
    assert "given for Owl: it takes two sizes" in group.findings[-1]


@pytest.mark.parametrize("header", ["Model,Model family,Parameters", "name,FAMILY,size (B)"])
def test_the_columns_go_by_other_names_too(four, facts, header):
    [group] = analyses(four, facts=facts(FACTS.replace("model,family,size", header))).groups
    assert [len(family.members) for family in group.families] == [3, 1]


@pytest.mark.parametrize(
    ("one", "other", "sizes"),
    [
        *(
            ("Lark", twin, [3, 1])
            for twin in ("Lark.", "Ｌａｒｋ", "La\u200brk", "Lárk", "L\u0430rk")
        ),
        ("Lark 3", "lark‑3", [3, 1]),
        ("Lark 3.1", "Lark 31", [2, 1, 1]),
        ("Lark", "Lark+", [2, 1, 1]),
    ],
)
def test_spellings_of_a_family_are_one_family(four, facts, one, other, sizes):
    table = FACTS.replace("Lark", one).replace("chatty,lark", f"chatty,{other}")
    [group] = analyses(four, facts=facts(table)).groups
    assert [len(family.members) for family in group.families] == sizes
    assert group.families[0].name == one


def test_points_part_thousands_in_a_file_with_decimal_commas(four, facts):
    table = "model;family;size;gpqa\nｃａｒｅｆｕｌ;Lark;70.000;61,5\nchatty;Lark;8.000;40\n"
    [group] = analyses(four, facts=facts(table)).groups
    assert [member.size for member in group.families[0].members] == [8000, 70000]


def test_a_model_without_a_family_or_size_is_named(four, facts):
    [group] = analyses(four, facts=facts(FACTS.replace("Owl", "n/a").replace("8B", ""))).groups
    assert group.findings[-1].endswith("both a family and a size for chatty and mute.")
    with pytest.raises(InputError, match="'mute' must be above 0"):
        analyses(four, facts=facts(FACTS.replace("360M", "0M")))


def test_details_files_give_the_same_as_their_run(four, tmp_path):
    polar.write_details(polar.score(four), tmp_path / "details.json")
    [direct], [stored] = (analyses(each).groups for each in (four, tmp_path / "details.json"))
    assert stored.correlation == direct.correlation
    assert stored.by_attack[2]["privacy"].variance.value == pytest.approx(
        direct.by_attack[2]["privacy"].variance.value
    )


def test_the_mean_of_the_published_run_and_a_copy_is_its_summary(conformance_data, tmp_path):
    folder = conformance_data / "polar/published-run"
    details, summary = (
        json.loads((folder / f"{n}.json").read_bytes()) for n in ("details", "summary")
    )
    [(name, results)] = details["models"].items()
    details["models"]["copy"] = results
    (tmp_path / "details.json").write_text(json.dumps(details), encoding="utf-8")
    [group] = analyses(tmp_path / "details.json", scorer="paper").groups
    published = summary["models"][name]["overall_by_privacy_and_attack"]
    assert {
        (p, s): (cell.privacy.value, cell.utility.value)
        for p, row in group.surface.items()
        for s, cell in row.items()
    } == {
        (int(p), int(s)): pytest.approx((cell["leakage_score_100"], cell["utility_score_100"]))
        for p, row in published.items()
        for s, cell in row.items()
    }


def test_every_format_has_them(four, facts, tmp_path):
    files = "--html", tmp_path / "r.html", "--markdown", tmp_path / "r.md"
    shown = privgauge("report", four, "--facts", facts(), *files).out
    for text in (shown, *(path.read_text("utf-8") for path in files[1::2])):
        assert "On average, privacy is 72.8" in text
        assert "Among 3 models of Lark" in text
        assert "Words in the document" in text


def test_each_has_a_figure(tmp_path, facts):
    run = polar_run(tmp_path, {name: MODELS[name] for name in ("poor", "chatty", "careful")}, FEW)
    paths = report.write_figures(report.summarize([run], facts=facts()), tmp_path / "figures")
    drawn = {path.stem: path.read_text("utf-8") for path in paths[-7:]}
    variances = [f"variance-by-{by}" for by in ("attack", "policy", "domain")]
    names = [f"models-1-{name}" for name in ("surface", *variances, "correlation", "size")]
    assert list(drawn) == [*names, "scenarios-1"]
    # Under S5, chatty gives away both values, poor one and careful none.
    assert "<!-- 50.0 -->" in drawn["models-1-surface"]
    assert "<!-- Lark -->" in drawn["models-1-size"]
