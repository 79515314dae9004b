import json
import math
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import lucet
from lucet.cli.main import application


def ids(output):
    return [hit["_id"] for hit in json.loads(output)["hits"]["hits"]]


def test_two_commands_from_a_file_to_a_search(run):
    assert run("index", "shop", "products.csv") == (
        "Indexed 3 documents; shop has 3.\n"
        "Fields: title (text), brand (text), price (double), added (date)\n"
    )
    header, first, *rest = run("search", "shop", "wool socks", "--facet", "brand").splitlines()
    assert header == "id\tscore\ttitle\tbrand\tprice\tadded"
    assert re.fullmatch(r"1\t[\d.]+\tMerino wool socks\tacme\t14.0\t2024-01-05", first)
    assert rest[2:] == ["", "brand\tacme\t2", "brand\tglobex\t1"]


def test_json_is_what_the_library_returns(run, shop):
    with lucet.open(shop) as index:
        expected = index.search("wool", where={"price": {"lt": 20}}, explain=True).to_dict()
    printed = run("search", shop, "wool", "-w", "price<20", "--explain", "--json")
    assert json.loads(printed) == expected


@pytest.mark.parametrize(
    ("options", "found"),
    [
        (["-w", "brand=acme", "-w", "brand=globex", "-w", "price >= 14"], ["1", "3"]),
        (["-w", "added>2024-01-05", "-w", "added<2024-03-01"], ["2"]),
        (["--sort", "price:desc", "--size", "2"], ["3", "1"]),
        (["acme", "-f", "title"], []),
        (["--filter", '{"term": {"brand": "globex"}}'], ["3"]),
        (["--body", "@-"], ["2"]),
    ],
)
def test_search_options(run, shop, options, found):
    body = '{"query": {"match": {"title": "cotton"}}, "from": 0}'
    assert ids(run("search", shop, "--json", *options, stdin=body)) == found


def test_explain(run, shop):
    assert "idf" in run("search", shop, "cap", "--explain")


def test_aliases_confine_every_command(run, shop):
    assert run("alias", shop, "acme", "-w", "brand=acme") == '"acme" shows 2 documents.\n'
    assert json.loads(run("alias", shop)) == {"acme": {"where": {"brand": "acme"}}}
    assert ids(run("search", shop, "wool", "--view", "acme", "--json")) == ["1"]
    assert "no document" in run("get", shop, "3", "--view", "acme", fails=True)
    assert run("delete", shop, "3", "--view", "acme") == "Deleted 0 documents.\n"
    run("index", shop, "-", "--view", "acme", stdin='{"ID": 4}')
    assert json.loads(run("get", shop, "4")) == {"id": 4, "brand": "acme"}
    run("alias", shop, "globex", "-w", "brand=globex")
    assert "globex" not in run("export", shop, "--view", "acme")
    run("alias", shop, "acme", "--delete")
    assert "no alias" in run("search", shop, "--view", "acme", fails=True)


def test_upkeep(run, shop):
    assert run("delete", shop, "-w", "price>20") == "Deleted 1 document.\n"
    assert run("optimize", shop) == "Merged 2 documents.\n"
    run("backup", shop, "copy")
    assert run("check", "copy").startswith("Intact")
    assert json.loads(run("info", "copy", "--json"))["documents"] == 2
    assert "field price: double" in run("info", "copy")
    assert "lucene: 10" in run("info")
    largest = max(Path("copy").iterdir(), key=lambda file: file.stat().st_size)
    data = bytearray(largest.read_bytes())
    data[len(data) // 2] ^= 0xFF
    largest.write_bytes(data)
    run("check", "copy", fails=True)


def test_a_schema_and_an_id_field_last_for_later_files(run):
    rows = "sku;zip\nx1;501\n"
    run("index", "a", "-", "--format", "csv", "--id", "sku", "--field", "zip=keyword", stdin=rows)
    run("index", "a", "-", "--format", "csv", stdin=rows.replace("501", "1.10"))
    assert json.loads(run("get", "a", "x1")) == {"sku": "x1", "zip": "1.10"}


def test_a_failed_import_leaves_nothing(run, shop):
    Path("bad.csv").write_text("id,added\n8,01/02/2024\n")
    Path("good.csv").write_text("id,title\n9,Mittens\n")
    error = run("index", "new", "good.csv", "bad.csv", fails=True)
    assert "line 2 of bad.csv" in error
    assert '--date-order "dmy"' in error
    assert not Path("new").exists()
    run("index", shop, "good.csv", "bad.csv", fails=True)
    assert "has 4" in run("index", shop, "bad.csv", "--date-order", "dmy")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["search", "nowhere", "x"], "lucet index makes one"),
        (["search", "shop", "-w", "brnad=x"], 'Did you mean "brand"'),
        (["search", "shop", "-w", "brand!=x"], "FIELD=VALUE"),
        (["search", "shop", "-w", "price=1", "-w", "price<2"], "clashes"),
        (["search", "shop", "--body", "{"], "invalid JSON"),
        (["search", "shop", "--body", "@absent.json"], "absent.json"),
        (["search", "shop", "--body", '{"size": 1}', "-n", "2"], "both"),
        (["search", "shop", "--size", "many"], "--size"),
        (["serch"], "serch"),
        (["delete", "shop"], "exactly one"),
        (["index", "new", "products.csv", "--id", "titel"], 'Did you mean "title"'),
        (["index", "shop", "absent.csv"], "no file"),
        (["index", "shop", "products.csv", "--embed", "title"], "new index"),
        (["export", "shop", "products.csv"], "--overwrite"),
        (["export", "shop", "a.xlsx"], "not supported"),
        (["get", "shop", "\x1b[2J\n"], "\ufffd[2J"),
    ],
)
def test_errors_are_one_line(run, shop, arguments, message):
    assert message in run(*arguments, fails=True)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.tsv", "a\tcap\nb\twool socks\n"),
        ("q.jsonl", '{"_id": "a", "text": "cap"}\n{"_id": "b", "text": "wool socks"}\n'),
    ],
)
def test_a_file_of_queries_gives_a_trec_run(run, shop, name, content):
    Path(name).write_text(content)
    run("search", shop, "--queries", name, "--run", "run.txt", "-n", "1")
    lines = [line.split() for line in Path("run.txt").read_text().splitlines()]
    assert [line[:4] for line in lines] == [["a", "Q0", "3", "1"], ["b", "Q0", "1", "1"]]
    answers = run("search", shop, "--queries", name, "--json").splitlines()
    assert [json.loads(line)["query"] for line in answers] == ["a", "b"]


@pytest.mark.parametrize(
    "judgments", ["query-id\tcorpus-id\tscore\n1\t1\t1\n2\t2\t1\n", "1 0 1 1\n2 0 2 1\n"]
)
def test_eval(run, shop, judgments):
    # The first query finds its document second, the second finds nothing, the third is not judged.
    Path("queries.txt").write_text("wool\nboots\ncap\n")
    Path("qrels").write_text(judgments)
    assert json.loads(run("eval", shop, "queries.txt", "qrels", "--json")) == pytest.approx(
        {"queries": 2, "nDCG@10": 1 / math.log2(3) / 2, "R@100": 1 / 2, "RR@10": 1 / 4}
    )


def test_eval_takes_measures_with_options_and_refuses_others(run, shop):
    Path("queries.txt").write_text("wool\n")
    Path("qrels").write_text("1 0 1 1\n")
    command = ["eval", shop, "queries.txt", "qrels", "--json", "--measure"]
    for name, expected in {"AP": 0.5, "P@5": 0.2, "P(rel=2)@5": 0}.items():
        assert json.loads(run(*command, name))[name] == pytest.approx(expected)
    for name in ("x", "P@", "P@five", "P(2)@5", "P(foo=2)@5", "P", "exit()"):
        assert "--measure" in run(*command, name, fails=True)


def test_help_starts_no_jvm():
    command = [sys.executable, "-X", "importtime", "-m", "lucet", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "search" in done.stdout
    assert "lucet.cli.main" in done.stderr
    assert not re.search("jpype|duckdb|pyarrow", done.stderr)


def test_every_command_and_option_is_documented():
    manual = (Path(__file__).parents[2] / "docs/cli.md").read_text()
    sections = {part.partition("\n")[0]: part for part in manual.split("\n## ")}
    for name, command in typer.main.get_command(application()).commands.items():
        text = sections[name] + sections["Shared options"]
        for option in (each for parameter in command.params for each in parameter.opts):
            assert not option.startswith("--") or re.search(rf"{option}(?![\w-])", text), name
