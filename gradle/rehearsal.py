"""Does what most processes do first, so that the build can list the Java classes that they load."""

import datetime
import random
import tempfile

import lucet

SCHEMA = {
    "title": {"type": "text", "analyzer": "english"},
    "tenant": "keyword",
    "vector": {"type": "dense_vector", "dims": 64},
}
WORDS = ["wool", "socks", "rain", "boots", "cap", "linen", "shirt"]
DOCUMENTS = 3000  # Enough for blocks of postings, and for a graph.


def vector() -> list[float]:
    return [random.random() for _ in range(64)]


def document(number: int) -> dict[str, object]:
    return {
        "id": number,
        "title": " ".join(random.sample(WORDS, 2)),
        "text": " ".join(random.choices(WORDS, k=5)),
        "tenant": random.choice("ab"),
        "price": random.randrange(100),
        "added": datetime.date(2020, 1, random.randint(1, 28)),
        "vector": vector(),
    }


def search(view: lucet.View) -> None:
    view.search("wool socks", highlight=True)
    view.search("wool socks", fields=["text"], sort={"price": "desc"})
    view.search("wool", vector=vector(), where={"price": {"lt": 50}})
    view.search("wool", vector=vector(), k=10, source=False)
    view.search(query={"match_phrase": {"text": "rain boots"}})
    view.search(size=0, aggs={"tenants": {"terms": {"field": "tenant"}}})
    view.count(where={"tenant": "a"})
    view.get(1)


def main() -> None:
    random.seed(0)
    lucet.info()
    with lucet.create() as index:
        index.add([document(0)])
        index.search("wool")
    with tempfile.TemporaryDirectory() as folder:
        with lucet.create(folder, SCHEMA) as index:
            index.add(map(document, range(DOCUMENTS)))
            search(index)
            index.update(1, {"price": 1})
            index.delete(2)
        with lucet.open(folder) as index:
            search(index)
            search(index.view(where={"tenant": "a"}))
            index.optimize()


if __name__ == "__main__":
    main()
