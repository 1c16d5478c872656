import pytest

from flavorwatch.errors import UserError
from flavorwatch.method.definition import Method
from flavorwatch.method.loading import load_method, method_text, method_version, parse_method
from flavorwatch.tables.settings import parse_settings

TEXT = """name = "citrus"

[[compound]]
name = "linalool"
rt_s = 828.0
quantifier_mz = 71
qualifier_mz = [
    93,  # [[compound]]
    55,
]
internal_standard = "Nonyl Acetate"

[[compound]]
name = "nonyl acetate"
rt_s = 1100

[[specification]]
compound = "78-70-6"
min = 1
"""


def test_references_take_the_exact_name():
    method = parse_method(TEXT, "m")
    assert method.compounds[0].internal_standard == "nonyl acetate"
    assert method.specifications[0].compound == "linalool"
    assert method.find("Linalol") is method.compounds[0]


def test_a_qc_stand_in_takes_the_exact_name_beside_an_internal_standard():
    text = TEXT.replace("= 71", '= 71\nqc_stand_in = "NONYL ACETATE"')
    linalool = parse_method(text, "m").compounds[0]
    assert (linalool.qc_stand_in, linalool.internal_standard) == ("nonyl acetate",) * 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rt_s = 1100", "rts = 1100", "15: unknown key 'rts'. Did you mean 'rt_s'"),
        ("rt_s = 1100", "", "13: .*Add rt_s or retention_index"),
        ("1100", "18.3", r"15: .*minutes. Write seconds \(1098\)"),
        ("1100", "-5", "15: rt_s cannot be -5"),
        ("1100", "nan", "15: rt_s cannot be nan"),
        ("1100", "true", "15: rt_s cannot be true or false"),
        ("1100", "1100,5", "15: .*decimals with a point"),
        ("1100", "1100 s", "15: .*without its unit"),
        ("1100", '1100\ncurve = "cubic"', "16: curve cannot be 'cubic'.*'linear'"),
        ("1100", '1100\ncas = "143-13-4"', "16: .*not a valid CAS"),
        ("1100", '1100\ninternal_standard = "linalool"', "11: .*has one of its own"),
        ("1100", "1100\nqualifier_mz = 43", "16: qualifier_mz is a list"),
        ('"nonyl acetate"', '"Linalol"', "14: .*same compound as 'linalool'"),
        ('"nonyl acetate"', "“nonyl acetate”", "14: .*straight quotation"),
        ("Nonyl Acetate", "nonyl acetat", "11: .*Did you mean 'nonyl acetate'"),
        ("quantifier_mz = 71", "", "7: qualifiers need a quantifier"),
        ("= 71", "= 93", "7: an ion cannot confirm itself"),
        ("= 71", "= 71\nqualifier_ratios = [0.5]", "7: 1 ratios for 2"),
        ("= 71", "= 71\nresponse_factor = 1", "7: .*needs the internal standard's amount"),
        ("= 71", '= 71\nqc_stand_in = "nerol"', "7: 'nerol' is not a compound"),
        ("= 71", '= 71\nqc_stand_in = "Linalol"', "7: .*cannot stand in for itself"),
        ('"citrus"', '"citrus"\nqc_within_h = 0', "2: qc_within_h cannot be 0"),
        ("min = 1", "min = 1\npass_probability = 0.9", "20: .*goes with a target"),
        ("min = 1", "min = 1\npass_probability = 0.4", "20: pass_probability cannot be 0.4"),
        ("= 71", "= 71\nspectrum = [[71, 100], [71, 5]]", "7: .*a mass twice"),
        ("= 71", "= 71\nspectrum = [[71, 100], [93, 0]]", "7: spectrum cannot be 0"),
        ("= 71", "= 71\nfoot_width_s = 3", "7: .*needs a smaller width_s"),
        ("78-70-6", "limonene", "18: 'limonene' is not a compound"),
        ("min = 1", "", "17: .*Give min or max"),
        ("min = 1", "min = 2\nmax = 1", "19: min is above max"),
        ("min = 1", 'min = 1\ntarget = "liking"', "17: .*either compound or target"),
        ("[[specification]]", "[specification]", r"17: .*Write \[\[specification\]\]"),
        ('"citrus"', '"citrus"\nrun_length_s = 20', "6: rt_s is after run_length_s"),
        ('name = "citrus"', "", "1: 'name' is missing"),
    ],
)
def test_a_wrong_method_is_rejected_with_line_and_remedy(old, new, message):
    with pytest.raises(UserError, match=f"^m.toml, line {message}"):
        parse_method(TEXT.replace(old, new), "m.toml")


def test_fast_gc_allows_early_peaks():
    assert (
        parse_method("fast_gc = true\n" + TEXT.replace("1100", "18"), "m").compounds[1].rt_s == 18
    )


def test_a_file_from_notepad_and_the_canonical_text_give_the_same_method(tmp_path):
    path = tmp_path / "m.toml"
    path.write_text(TEXT, encoding="utf-8-sig", newline="\r\n")
    method = load_method(path)
    assert method == parse_method(TEXT, "m") == parse_method(method_text(method), "m")


def test_the_version_follows_the_content_alone():
    class Later(Method):
        new_option: float = 3.0

    version = method_version(parse_method(TEXT, "m"))
    assert method_version(parse_settings(Later, TEXT, "m")) == version
    assert method_version(parse_method(TEXT.replace("828.0", '828\ncurve="auto"'), "m")) == version
    assert method_version(parse_method(TEXT.replace("828.0", "829"), "m")) != version
