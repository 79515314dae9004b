import functools
import itertools
import re

import numpy as np
import pytest

from benchmarks import corpora, timing
from benchmarks.agreement import Best, Tuner, agreement, equal, ndcg, recall
from benchmarks.neighbours import nearest
from benchmarks.queries import Query
from benchmarks.report import Table, WrongAnswers, compared, figure, speed_up
from benchmarks.settings import Unavailable, cached, debian_data
from benchmarks.tenants import SHARES, Tenants


class Clock:
    """Moves only when a contender says so."""

    def __init__(self):
        self.now = 0.0
        self.calls = []

    def perf_counter(self):
        return self.now

    def contender(self, name, cost):
        def call(value):
            self.calls.append(name)
            self.now += cost(value)

        return call


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(timing, "time", Clock())
    return timing.time


def test_contenders_take_turns_and_weigh_every_input_equally(clock):
    contenders = {
        "quick": clock.contender("quick", lambda n: n / 1024),
        "slow": clock.contender("slow", lambda n: n / 256),
    }
    timings = timing.race(contenders, [1, 2, 9], seconds=1)
    assert (timings["quick"].median, timings["quick"].mean) == (2 / 1024, 4 / 1024)
    assert timings["slow"].mean == 4 / 256
    assert not timings["slow"].partial
    assert len(list(itertools.groupby(clock.calls))) > timing.TURNS


def test_a_slow_contender_is_cut_short_and_marked(clock):
    timings = timing.race({"Lucet": clock.contender("slow", lambda n: 1)}, range(1000), seconds=1)
    assert clock.now < 20
    assert compared(timings, ["Lucet"], unit=1) == ["~1.00 / 1.00 / 1.00", "-"]


def test_a_stall_that_cuts_a_pass_short_still_counts():
    stalled = timing.Timing.of([1, 1, 1], [97], length=3)
    assert (stalled.mean, stalled.partial) == (25, True)


def test_timing_starts_once_a_contender_has_stopped_getting_faster(clock):
    warming = clock.contender("jit", lambda n: max(1, 64 - 16 * int(clock.now * 2)) / 1024)
    assert timing.race({"jit": warming}, [0], seconds=1)["jit"].p99 == 1 / 1024


def test_batches_are_equal_and_threads_keep_their_order():
    assert timing.batches("abcde", 2) == [["a", "b"], ["c", "d"], ["e", "a"]]
    assert timing.threaded(str.upper, 2)("abcde") == list("ABCDE")


def test_speed_up_is_against_the_fastest_peer_and_shows_losses():
    assert speed_up({"Lucet": 1, "a": 30, "b": 2}) == "2.00x"
    assert speed_up({"Lucet": 4, "a": 30, "b": 2}) == "**0.50x**"
    assert [figure(n) for n in (0.123, 12.34, 12345.6)] == ["0.12", "12.3", "12,346"]


def test_a_failed_check_is_printed_and_fails_the_suite(capsys):
    table = Table("Title", ["a", "b"])
    table.check(False, "other hits")
    with pytest.raises(WrongAnswers):
        table.finish()
    assert "**Check failed:** other hits" in capsys.readouterr().out


def test_empty_answers_do_not_hide_a_disagreement():
    assert agreement(lambda n: n, lambda n: -n, [0] * 99 + [1], equal, seconds=0) == 0


def test_a_top_ten_may_hold_any_tied_hit_but_no_worse_one(make):
    documents = [{"id": id, "body": "fox" if id < 15 else "fox den"} for id in range(30)]
    best = Best.of(functools.partial(make({"body": "text"}, documents).search, "fox"))
    assert [best.share(range(*ends)) for ends in [(5, 15), (10, 20), (0, 9)]] == [1, 0.5, 0]


def test_recall_ndcg_and_true_neighbours():
    assert recall([["1", "2"], [3, -1]], [[1, 2], [3, 4]]) == 0.75
    assert ndcg(["x", "y", "a"], {"a": 1}, 10) == 0.5
    assert ndcg(["x", "y", "a"], {"a": 1}, 2) == 0
    points = np.array([[0, 0], [9, 9], [2, 2]], np.float32)
    assert nearest(points, np.array([[3, 3]], np.float32), 2).tolist() == [[2, 0]]


def test_the_tuner_finds_the_least_effort_or_none():
    tuner = Tuner([10, 20, 40, 80], lambda effort: effort / 100)
    assert [tuner.least_effort(target) for target in (0.1, 0.3, 0.8, 0.9)] == [10, 40, 80, None]


@pytest.mark.parametrize(
    ("syntax", "kind", "ids"),
    [
        ("red fox", "OR", "abcd"),
        ("+red +fox", "AND", "ab"),
        ('"red fox"', "phrase", "a"),
        ("+red fox", "mixed", "abc"),
        ("+fox -red", "mixed", "d"),
        ('+"fox red" +den', "mixed", "b"),
    ],
)
def test_requests_mean_what_the_syntax_does(make, syntax, kind, ids):
    bodies = {"a": "red fox", "b": "fox red den", "c": "red den", "d": "fox"}
    index = make({"body": "text"}, [{"id": id, "body": body} for id, body in bodies.items()])
    query = Query(syntax)
    assert (query.kind, sorted(index.search(**query.request).ids)) == (kind, list(ids))


def test_lucet_splits_undisputed_text_into_runs_of_letters_and_digits_as_the_peers_do(make):
    text = corpora.undisputed(f"Don't pay 3,141.5 for a_b:c; naïve (e.g.) {'x' * 40} end.")
    words = re.findall(r"[^\W_]+", text)
    assert words[-3:] == ["e", "g", "end"]
    index = make({"body": "text"}, [{"id": 1, "body": text}])
    assert index.count(query={"term": {"body": "don"}}) == 1
    assert index.count(query={"match_phrase": {"body": " ".join(words)}}) == 1


def test_recombination_is_seeded_and_keeps_sentences_whole():
    texts = ["One. Two!", "Three four?"]
    made = corpora.recombined(texts, 50)
    assert made == corpora.recombined(texts, 50)
    assert len(made) == 50 and len(set(made)) > len(texts)
    assert all(re.fullmatch(r"((One\.|Two!|Three four\?) ?){1,2}", text) for text in made)


def test_longer_documents_keep_their_tenants_and_shares():
    tenants = Tenants(["some plain words"] * 200)
    short, long = (list(tenants.documents(range(5000), tokens)) for tokens in (10, 120))
    assert [each["tenant"] for each in short] == [each["tenant"] for each in long]
    assert np.mean([len(each["body"].split()) for each in long]) == pytest.approx(120, rel=0.02)
    share = np.mean([each["tenant"] == "50%" for each in short])
    assert share == pytest.approx(SHARES["50%"], abs=0.03)


def test_a_cached_result_is_computed_once(monkeypatch, tmp_path):
    monkeypatch.setenv("LUCET_CACHE", str(tmp_path))
    assert [cached("name", lambda: b"first"), cached("name", lambda: b"second")] == [b"first"] * 2


def test_missing_data_names_its_package(tmp_path):
    with pytest.raises(Unavailable, match="apt-get install dict-gcide"):
        debian_data(str(tmp_path / "absent"), "dict-gcide")
