import gzip
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenfold.bayes.network import Network
from tenfold.data.network_formats import bif, xdsl
from tenfold.data.networks import read_network, write_network
from tenfold.errors import TenfoldError

BIF = """network garden {
}
variable rain {
  type discrete [ 2 ] { no, yes };
}
variable grass {
  type discrete [ 2 ] { dry, wet };
}
probability ( rain ) {
  table 0.75, 0.25;
}
probability ( grass | rain ) {
  (no) 0.9, 0.1;
  (yes) 0.2, 0.8;
}
"""
ROWS = "(no) 0.9, 0.1;\n  (yes) 0.2, 0.8;"
XDSL = """<?xml version="1.0" encoding="UTF-8"?>
<smile version="1.0" id="garden">
<nodes>
<cpt id="rain"><state id="no"/><state id="yes"/>
<probabilities>0.75 0.25</probabilities></cpt>
<cpt id="grass"><state id="dry"/><state id="wet"/><parents>rain</parents>
<probabilities>0.9 0.1 0.2 0.8</probabilities></cpt>
</nodes>
<extensions><genie><node id="rain"><name>Did it rain?</name></node></genie></extensions>
</smile>
"""
GARDEN = Network(
    {"rain": ("no", "yes"), "grass": ("dry", "wet")},
    {"rain": (), "grass": ("rain",)},
    {"rain": np.array([0.75, 0.25]), "grass": np.array([[0.9, 0.1], [0.2, 0.8]])},
)
AWKWARD = [
    *("<1cm", "35-49", "Asy/Patch", "two words", ">=7.5", "12+", "(1.5, 2.5]", "<=1.5", "1.5..2.5"),
    *(
        "MDVP:Fo(Hz)",
        "mean area",
        "mean_area",
        "Mean_Area",
        "größe",
        "年齢",
        "उम्र",
        "",
        " a",
        "5%25",
    ),
    *('5"', "a;b", "{a}", "a|b", "a//b", "/*", "a\nb", "table", "defaulted", "property", "<&>"),
]
both_formats = pytest.mark.parametrize("module", [bif, xdsl], ids=["bif", "xdsl"])


def network_of(states, parents, seed=0):
    random = np.random.default_rng(seed)
    parents = {name: tuple(parents.get(name, ())) for name in states}
    tables = {}
    for name in states:
        weights = random.random([len(states[each]) for each in (*parents[name], name)]) ** 8
        tables[name] = weights / weights.sum(axis=-1, keepdims=True)
    return Network({name: tuple(its) for name, its in states.items()}, parents, tables)


@st.composite
def networks(draw):
    names = st.lists(
        st.sampled_from(AWKWARD) | st.text(max_size=5), min_size=1, max_size=4, unique=True
    )
    states = {name: draw(names) for name in draw(names)}
    order = draw(st.permutations(list(states)))
    parents = {
        name: [other for other in order[:index] if draw(st.booleans())]
        for index, name in enumerate(order)
    }
    return network_of(states, parents, draw(st.integers(0, 99)))


def assert_same(found, expected, tolerance=0):
    assert found.states == expected.states
    assert found.parents == expected.parents
    for name, table in expected.tables.items():
        np.testing.assert_allclose(found.tables[name], table, rtol=0, atol=tolerance, strict=True)


def from_pgmpy(model):
    assert model.check_model()
    cpds = {name: model.get_cpds(name) for name in model.nodes}
    return Network(
        {name: tuple(cpd.state_names[name]) for name, cpd in cpds.items()},
        {name: tuple(cpd.variables[1:]) for name, cpd in cpds.items()},
        {name: np.moveaxis(cpd.values, 0, -1) for name, cpd in cpds.items()},
    )


@pytest.fixture(scope="module")
def pgmpy():
    return pytest.importorskip("pgmpy.readwrite")


@both_formats
@given(network=networks())
def test_any_network_survives_a_round_trip(module, network):
    assert_same(module.parse(module.render(network)), network)


@both_formats
@given(network=networks(), data=st.data())
def test_a_truncated_file_is_refused_with_a_line(module, network, data):
    text = module.render(network).rstrip()
    with pytest.raises(TenfoldError, match=r"^line \d+: "):
        module.parse(text[: data.draw(st.integers(0, len(text) - 1))])


@pytest.mark.parametrize(("module", "text"), [(bif, BIF), (xdsl, XDSL)], ids=["bif", "xdsl"])
@given(random=st.randoms(use_true_random=True))
def test_a_mutated_file_is_sound_or_refused_with_a_line(module, text, random):
    pieces = re.findall(r"[\w.]+|.", text, re.DOTALL)
    for _ in range(20):
        mutant = pieces.copy()
        for _ in range(random.randint(1, 2)):
            start = random.randrange(len(mutant))
            choices = random.choice([pieces, ["", "nan", "-1", "1e999", "\0", '"', "/*", "//"]])
            mutant[start : start + random.randint(0, 2)] = [random.choice(choices)]
        try:
            network = module.parse("".join(mutant))
        except TenfoldError as error:
            assert re.match(r"line \d+: ", str(error))
        else:
            for table in network.tables.values():
                assert table.min() >= 0 and np.allclose(table.sum(axis=-1), 1)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (ROWS, "(yes) 0.2 0.8; (no) .9 1e-1;"),
        (ROWS, "table 0.9, 0.2, 0.1, 0.8;"),
        (ROWS, "default 0.9, 0.1; (yes) 0.2, 0.8;"),
        (ROWS, "(yes) 0.2, 0.8; default 0.9, 0.1;"),
        ("{ no, yes };", '{"no" "yes"}; property "at = (1; 2) // }" ; property a = {1: 2};'),
        ("( grass | rain )", '("grass" "rain")'),
        ("variable rain", '/* a "b\n} */ // c;\nvariable "rain"'),
        ("network garden {\n}", ""),
        ("\n", " "),
    ],
)
def test_bif_dialects(old, new):
    assert old in BIF
    assert_same(bif.parse(BIF.replace(old, new)), GARDEN)


def test_a_quoted_state_may_hold_punctuation():
    assert bif.parse(BIF.replace("yes", '"(1, 2]; //"')).states["rain"] == ("no", "(1, 2]; //")


def test_a_bif_table_runs_through_the_last_parent_first():
    text = "".join(f"variable {name} {{ type discrete [2] {{ x, y }}; }}" for name in "abc")
    text += "probability (a) { table 1 0; } probability (b) { table 1 0; }"
    text += "probability (c | a, b) { table .1 .2 .3 .4 .9 .8 .7 .6; }"
    assert bif.parse(text).tables["c"][..., 0].tolist() == [[0.1, 0.2], [0.3, 0.4]]


def test_rows_off_by_rounding_are_normalised():
    for network in bif.parse(BIF.replace("0.75", "0.745")), xdsl.parse(XDSL.replace(".75", ".745")):
        assert network.tables["rain"] == pytest.approx([0.745 / 0.995, 0.25 / 0.995])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(yes)", "(Yes)", "line 14: in 'rain', there is no state 'Yes'. Did you mean 'yes'"),
        ("| rain", "| rian", "line 12: .*no variable 'rian'"),
        ("| rain", "| rain, rain", "line 12: .*parent 'rain' twice"),
        ("( grass", "( gras", "line 12: .*no variable 'gras'"),
        ("(yes) 0.2, 0.8;", "", r"line 12: 'grass' has no row for \(yes\)"),
        ("(yes)", "(no)", "line 14: .*given before"),
        ("0.25;", "0.25", "line 10: .*End it with ';'"),
        ("0.1;", "0.1", "line 13: .*End it with ';'"),
        ("0.2, 0.8", "0.2, 0.7, 0.1", "line 14: .*2 probabilities here, not 3"),
        ("0.2, 0.8", "-0.2, 1.2", "line 14: '-0.2' is not a probability"),
        ("0.2, 0.8", "nan, 1", "line 14: 'nan' is not a probability"),
        ("0.2, 0.8", "0.2, 0.7", "line 14: .*sums to 0.9"),
        ("[ 2 ] { dry", "[ 3 ] { dry", "line 7: expected 3 states"),
        ("dry, wet", "dry, dry", "line 6: .*state 'dry' twice"),
        ("variable grass", "variable rain", "line 6: 'rain' is declared twice"),
        ("( grass | rain )", "( rain )", "line 12: .*second probability block"),
        ("( rain )", "( rain | grass )", "line 9: the graph has a cycle"),
        ("variable grass", "/* variable grass", "line 6: this comment never ends"),
        ("0.8;\n}", "0.", "line 14: the file ends"),
    ],
)
def test_bif_faults(old, new, message):
    with pytest.raises(TenfoldError, match=message):
        bif.parse(BIF.replace(old, new))


@pytest.mark.parametrize(("states", "count"), [(["x", "y"], 40), (["x"], 70)])
def test_a_huge_table_is_refused_before_it_is_made(states, count):
    names = [f"v{index}" for index in range(count)]
    text = bif.render(network_of(dict.fromkeys(["child", *names], states), {}))
    with pytest.raises(TenfoldError, match=r"line \d+: the table of 'child' is too large"):
        bif.parse(text.replace("( child )", f"( child | {', '.join(names)} )"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (">rain<", ">rian<", "line 6: .*no variable 'rian'"),
        ('"yes"/>', '"yes"/><parents>grass</parents>', "line 4: the graph has a cycle"),
        ("0.2 0.8", "0.2", "line 7: .*4 probabilities here, not 3"),
        ("0.2 0.8", "0.2 0.7", "line 7: row 2 of 'grass' sums to 0.9"),
        ('<state id="dry"/>', "<state/>", "line 6: this <state> has no id"),
        ("</nodes>", '<noisymax id="mud"/></nodes>', "line 8: 'mud' is a <noisymax> node"),
        ("</nodes>", "</nodes><dynamic/>", "line 8: this network is dynamic"),
        ("<smile", '<!DOCTYPE smile [<!ENTITY a "b">]><smile', "line 2: XDSL has no <!DOCTYPE>"),
        ("UTF-8", "no-such", "line 1: .*encoding"),
        ("UTF-8", "shift_jis", "line 1: .*encoding"),
        ("smile", "BIF", "line 2: there are no <nodes>"),
    ],
)
def test_xdsl_faults(old, new, message):
    with pytest.raises(TenfoldError, match=message):
        xdsl.parse(XDSL.replace(old, new).encode())


def test_an_xdsl_node_is_named_by_its_id_or_its_property():
    assert_same(xdsl.parse(XDSL), GARDEN)
    named = XDSL.replace("</cpt>", '<property id="tenfold_name">rain (mm)</property></cpt>', 1)
    assert xdsl.parse(named).parents == {"rain (mm)": (), "grass": ("rain (mm)",)}


def test_deterministic_nodes():
    def with_results(results):
        return XDSL.replace(
            "</nodes>",
            '<deterministic id="play"><state id="in"/><state id="out"/><parents>rain</parents>'
            f"<resultingstates>{results}</resultingstates></deterministic></nodes>",
        )

    assert xdsl.parse(with_results("out in")).tables["play"].tolist() == [[0, 1], [1, 0]]
    for results, message in ("out", "needs 2 resulting states"), ("out up", "no state 'up'"):
        with pytest.raises(TenfoldError, match=f"line 8: .*{message}"):
            xdsl.parse(with_results(results))


def test_a_filler_state_that_was_put_to_use_is_kept():
    text = xdsl.render(network_of({"a": ["all"]}, {}))
    assert xdsl.parse(text.replace("1.0 0.0", "0.5 0.5")).states == {"a": ("all", "not_all")}


def test_xdsl_keeps_genies_rules_and_draws_parents_above_children():
    states = dict.fromkeys(AWKWARD, ("<=-1.5", "-1.5..2", ">2")) | {"class": ["a"]}
    root = ElementTree.fromstring(
        xdsl.render(network_of(states, dict.fromkeys(AWKWARD, ("class",))))
    )
    first, *others = ([state.get("id") for state in cpt.iter("state")] for cpt in root.iter("cpt"))
    assert (first, others[0]) == (["a", "not_a"], ["le_minus_1_5", "minus_1_5_to_2", "gt_2"])
    for cpt in root.iter("cpt"):
        assert re.fullmatch(r"[a-zA-Z]\w*", re.sub(r"[^\0-\x7f]", "a", cpt.get("id")))
    assert "mean area" in [name.text for name in root.iter("name")]
    top, *boxes = (tuple(map(int, box.text.split())) for box in root.iter("position"))
    assert len(set(boxes)) == len(AWKWARD) and all(box[1] > top[3] for box in boxes)


@pytest.mark.parametrize(("name", "text"), [("a.bif", BIF), ("a.XDSL", XDSL)], ids=["bif", "xdsl"])
def test_files_saved_on_windows(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert_same(read_network(tmp_path / name), GARDEN)


def test_faults_name_the_file(tmp_path):
    (tmp_path / "latin.bif").write_text(BIF.replace("dry", "dürr"), encoding="latin-1")
    faults = {"latin.bif": "line 7: .*UTF-8", "gone.xdsl": "cannot be read", "a.net": ".*BIF or"}
    for name, message in faults.items():
        with pytest.raises(TenfoldError, match=f"{name}: {message}"):
            read_network(tmp_path / name)
    with pytest.raises(TenfoldError, match=r"a\.bif: cannot be written"):
        write_network(GARDEN, tmp_path / "gone" / "a.bif")


def test_bif_names_pass_to_pgmpy_and_back(pgmpy):
    states = {
        "class": ["<1cm", "35-49", "Asy/Patch", "two words"],
        "mean area": ["<=1.5", "1.5..2.5", ">2.5"],
        "年齢": [">=7.5", "12+", "yes (often)"],
        "flat": ["all"],
    }
    network = network_of(states, {"mean area": ["class", "flat"], "年齢": ["mean area"]})
    model = pgmpy.BIFReader(string=bif.render(network)).get_model()
    assert_same(from_pgmpy(model), network)
    assert_same(bif.parse(str(pgmpy.BIFWriter(model))), network)


@both_formats
def test_stand_ins_load_in_pgmpy_with_the_same_probabilities(pgmpy, module):
    states = dict.fromkeys(AWKWARD, ("a", "b")) | {"root node": AWKWARD}
    network = network_of(states, dict.fromkeys(AWKWARD, ("root node",)))
    reader = pgmpy.BIFReader if module is bif else pgmpy.XDSLReader
    theirs = from_pgmpy(reader(string=module.render(network)).get_model())
    assert sorted(table.ravel().tolist() for table in theirs.tables.values()) == sorted(
        table.ravel().tolist() for table in network.tables.values()
    )


def test_xdsl_that_pyagrum_wrote_has_its_probabilities(tmp_path):
    pyagrum = pytest.importorskip("pyagrum")
    pyagrum.initRandom(1)
    theirs = pyagrum.fastBN("a[2]->d[3]<-b[3];c[4]->d->e[2]<-a")
    pyagrum.saveBN(theirs, str(tmp_path / "a.xdsl"))
    network = read_network(tmp_path / "a.xdsl")
    for place in np.ndindex(network.tables["d"].shape):
        at = dict(zip((*network.parents["d"], "d"), place, strict=True))
        assert network.tables["d"][place] == pytest.approx(theirs.cpt("d")[at], abs=1e-5)


@pytest.mark.parametrize("name", ["a.bif.gz", "a.XDSL.gz"])
def test_network_files_may_be_gzipped(tmp_path, name):
    network, path = network_of({"a": "xy", "b": "xyz"}, {"b": "a"}), tmp_path / name
    write_network(network, path)
    assert gzip.decompress(path.read_bytes())
    assert_same(read_network(path), network, tolerance=0)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(TenfoldError, match="cut short"):
        read_network(path)


def test_files_pass_to_pyagrum_and_back(tmp_path):
    pyagrum = pytest.importorskip("pyagrum")
    network = network_of({"a": "xy", "b": "xyz", "c": "uv"}, {"c": "ab"})
    write_network(network, path := tmp_path / "a.bif")
    pyagrum.saveBN(pyagrum.loadBN(str(path)), str(path))
    assert_same(read_network(path), network, tolerance=1e-5)
    binned = network_of({"mean area": ["<=1", ">1"], "flat": ["all"]}, {"mean area": ["flat"]})
    write_network(binned, tmp_path / "binned.xdsl")
    assert pyagrum.loadBN(str(tmp_path / "binned.xdsl")).sizeArcs() == 1


@pytest.mark.parametrize("name", ["asia", "alarm", "child"])
def test_published_networks_agree_with_pgmpy(pgmpy, outside_data, tmp_path, name):
    path = outside_data / "networks" / f"{name}.bif"
    network, model = read_network(path), pgmpy.BIFReader(path).get_model()
    assert_same(network, from_pgmpy(model), tolerance=1e-6)
    pgmpy.XDSLWriter(model).write(tmp_path / "theirs.xdsl")
    assert_same(read_network(tmp_path / "theirs.xdsl"), network, tolerance=1e-12)
