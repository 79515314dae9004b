"""Aggregations over plain dicts, written for clarity and with none of Lucet's code."""

import datetime as dt
import functools
import itertools
import math
import re
import statistics
import zoneinfo

import numpy as np

HOUR = 3_600_000
DAY = 24 * HOUR


def millis(text):
    moment = dt.datetime.fromisoformat(text)
    return round(moment.replace(tzinfo=moment.tzinfo or dt.UTC).timestamp() * 1000)


def values(doc, options):
    field = options["field"]
    found = doc.get(field.removeprefix("parts."))
    found = found if isinstance(found, list) else [found]
    found = [v for v in found or [None] if v is not None] or [options.get("missing")]
    return [millis(v) if field == "added" else v for v in found if v is not None]


def matches(doc, query):
    [(kind, body)] = query.items()
    if kind == "exists":
        return bool(values(doc, body))
    [(field, wanted)] = body.items()
    found = values(doc, {"field": field})
    if kind == "term":
        return wanted in found
    return any(wanted.get("gte", -math.inf) <= v < wanted.get("lt", math.inf) for v in found)


def zone_of(options):
    name = options.get("time_zone", "UTC")
    if name[0] in "+-":
        return dt.datetime.fromisoformat(f"2000-01-01T00:00{name}").tzinfo
    return zoneinfo.ZoneInfo(name)


def bucket_start(time, options):
    """Walks back in steps that every bucket's start falls on, until the zone's clock shows one."""
    zone = zone_of(options)
    offset = {"+6h": 6 * HOUR, "-1d": -DAY, None: 0}[options.get("offset")]
    time -= offset

    def clock(at):
        return at + dt.datetime.fromtimestamp(at // 1000, zone).utcoffset().total_seconds() * 1000

    unit = options.get("calendar_interval") or options["fixed_interval"]
    if unit in ("hour", "90m", "200d"):
        length = {"hour": HOUR, "90m": 1.5 * HOUR, "200d": 200 * DAY}[unit]
        step = HOUR // 4
        if (wait := clock(time) % length - DAY) > 0:
            time -= int(wait)
        time -= time % step
        if unit == "hour":
            while clock(time) % length:
                time -= step
        else:
            while clock(time) % length and clock(time) // length <= clock(time - 1) // length:
                time -= step
        return time + offset
    day = dt.datetime.fromtimestamp(time // 1000, zone).date()
    if unit == "week":
        day -= dt.timedelta(day.weekday())
    elif unit != "day":
        months = {"1M": 1, "quarter": 3, "1y": 12, "year": 12}[unit]
        day = day.replace(month=(day.month - 1) // months * months + 1, day=1)
    return int(dt.datetime.combine(day, dt.time(), zone).timestamp()) * 1000 + offset


def keys_of(kind, doc, options):
    found = values(doc, options)
    if kind == "histogram":
        return {step_of(v, options) * options["interval"] + options.get("offset", 0) for v in found}
    return {bucket_start(v, options) for v in found} if kind == "date_histogram" else set(found)


def step_of(value, options):
    return math.floor((value - options.get("offset", 0)) / options["interval"])


def figure(bucket, path):
    for name in re.split("[>.]", {"_key": "key", "_count": "doc_count"}.get(path, path)):
        bucket = bucket[name]
    return bucket.get("value", bucket.get("doc_count")) if isinstance(bucket, dict) else bucket


def ordered(buckets, order):
    buckets = sorted(buckets, key=lambda bucket: bucket["key"])
    for entry in reversed(order):
        [(path, direction)] = entry.items()
        valued = [b for b in buckets if figure(b, path) is not None]
        valued.sort(key=lambda b: figure(b, path), reverse=direction == "desc")
        buckets = valued + [b for b in buckets if figure(b, path) is None]
    return buckets


def admits(key, pattern):
    return key in pattern if isinstance(pattern, list) else re.fullmatch(pattern, key)


def rank(numbers, x):
    below, equal = sum(n < x for n in numbers), numbers.count(x)
    if equal or below in (0, len(numbers)):
        return 100 * (below + equal / 2) / len(numbers)
    low, high = sorted(numbers)[below - 1 : below + 1]
    return 100 * (below - 0.5 + (x - low) / (high - low)) / len(numbers)


def metric(kind, options, docs):
    if kind == "top_hits":
        hits = sorted(docs, key=lambda doc: doc["id"])
        if "sort" in options:
            priced = [doc for doc in hits if "price" in doc]
            priced.sort(key=lambda doc: doc["price"], reverse=options["sort"]["price"] == "desc")
            hits = priced + [doc for doc in hits if "price" not in doc]
        page = [{"_id": doc["id"]} for doc in hits[: options.get("size", 3)]]
        return {"hits": {"total": {"value": len(docs)}, "hits": page}}
    if kind == "weighted_avg":
        pairs = [
            pair
            for doc in docs
            for pair in itertools.product(*(values(doc, options[k]) for k in ("value", "weight")))
        ]
        total = sum(weight for _, weight in pairs)
        return {"value": sum(v * w for v, w in pairs) / total if total else None}
    listed = set if options["field"] == "tags" else list
    found = [value for doc in docs for value in listed(values(doc, options))]
    if kind in ("value_count", "cardinality"):
        return {"value": len(found if kind == "value_count" else set(found))}
    if kind == "percentiles":
        percents = options.get("percents", [1, 5, 25, 50, 75, 95, 99])
        return {
            "values": {f"{p:.1f}": np.percentile(found, p) if found else None for p in percents}
        }
    if kind == "percentile_ranks":
        return {
            "values": {f"{x:.1f}": rank(found, x) if found else None for x in options["values"]}
        }
    if kind == "median_absolute_deviation":
        return {"value": np.median(abs(found - np.median(found))) if found else None}
    stats = {"count": len(found), "sum": sum(found), "min": None, "max": None, "avg": None}
    if found:
        stats |= {"min": min(found), "max": max(found), "avg": statistics.fmean(found)}
    if kind == "extended_stats" and found:
        stats |= {
            "sum_of_squares": sum(v * v for v in found),
            "variance": statistics.pvariance(found),
            "std_deviation_sampling": statistics.stdev(found) if len(found) > 1 else None,
            "std_deviation_bounds": {"lower": stats["avg"] - 2 * statistics.pstdev(found)},
        }
    return stats if kind.endswith("stats") else {"value": stats[kind]}


class Model:
    """Gives the part of each result that is not presentation."""

    def __init__(self, everything):
        self.everything = everything

    def run(self, aggs, docs):
        results = {}
        for name, body in aggs.items():
            [kind] = body.keys() - {"aggs"}
            if "aggs" in body:
                bucket = functools.partial(self.bucket, body["aggs"])
                results[name] = getattr(self, f"_{kind}")(body[kind], docs, bucket)
            else:
                results[name] = metric(kind, body[kind], docs)
        return results

    def bucket(self, aggs, docs, **head):
        return {**head, "doc_count": len(docs), **self.run(aggs, docs)}

    def groups(self, docs, keys):
        found = {}
        for doc in docs:
            for key in keys(doc):
                found.setdefault(key, []).append(doc)
        return found

    def _terms(self, options, docs, bucket):
        groups = self.groups(docs, lambda doc: keys_of("terms", doc, options))
        if options.get("min_doc_count") == 0:
            every = self.everything
            for doc in parts_of(every) if options["field"].startswith("parts.") else every:
                groups = {key: [] for key in values(doc, options)} | groups
        buckets = [
            bucket(members, key=key)
            for key, members in groups.items()
            if len(members) >= options.get("min_doc_count", 1)
            and admits(key, options.get("include", [key]))
            and not admits(key, options.get("exclude", []))
        ]
        return self.top(buckets, options)

    def top(self, buckets, options):
        buckets, size = ordered(buckets, options.get("order", BY_COUNT)), options.get("size", 10)
        rest = sum(b["doc_count"] for b in buckets[size:])
        return {"buckets": buckets[:size], "sum_other_doc_count": rest}

    def _rare_terms(self, options, docs, bucket):
        groups = self.groups(docs, lambda doc: keys_of("terms", doc, options))
        rare = [bucket(d, key=k) for k, d in groups.items() if len(d) <= options["max_doc_count"]]
        return {"buckets": ordered(rare, [{"_count": "asc"}])}

    def _multi_terms(self, options, docs, bucket):
        def keys(doc):
            return itertools.product(*(keys_of("terms", doc, o) for o in options["terms"]))

        result = self.top([bucket(d, key=k) for k, d in self.groups(docs, keys).items()], options)
        for each in result["buckets"]:
            each["key"] = list(map(shown, each["key"], options["terms"], strict=True))
        return result

    def _histogram(self, options, docs, bucket):
        groups = self.groups(docs, lambda doc: keys_of("histogram", doc, options))
        hard = options.get("hard_bounds", {"min": -math.inf, "max": math.inf})
        groups = {key: d for key, d in groups.items() if hard["min"] <= key <= hard["max"]}
        steps = [
            step_of(v, options) for v in [*groups, *options.get("extended_bounds", {}).values()]
        ]
        for step in range(min(steps, default=1), max(steps, default=0) + 1):
            groups.setdefault(step * options["interval"] + options.get("offset", 0), [])
        return self.series(groups, options, bucket)

    def _date_histogram(self, options, docs, bucket):
        groups = self.groups(docs, lambda doc: keys_of("date_histogram", doc, options))
        if groups and not options.get("min_doc_count"):
            for time in range(min(groups), max(groups), 80 * DAY):
                groups.setdefault(bucket_start(time, options), [])
        return self.series(groups, options, bucket)

    def series(self, groups, options, bucket):
        least = options.get("min_doc_count", 0)
        buckets = [bucket(docs, key=key) for key, docs in groups.items() if len(docs) >= least]
        return {"buckets": ordered(buckets, options.get("order", []))}

    def _range(self, options, docs, bucket, read=float):
        ends = [
            (
                read(r["from"]) if "from" in r else -math.inf,
                read(r["to"]) if "to" in r else math.inf,
            )
            for r in options["ranges"]
        ]
        return {
            "buckets": [
                bucket([d for d in docs if any(low <= v < high for v in values(d, options))])
                for low, high in sorted(ends)
            ]
        }

    def _date_range(self, options, docs, bucket):
        return self._range(options, docs, bucket, millis)

    def _filter(self, query, docs, bucket):
        return bucket([doc for doc in docs if matches(doc, query)])

    def _filters(self, options, docs, bucket):
        given = options["filters"]
        named = given if isinstance(given, dict) else dict(enumerate(given))
        buckets = {name: self._filter(query, docs, bucket) for name, query in named.items()}
        if options.get("other_bucket"):
            rest = [doc for doc in docs if not any(matches(doc, q) for q in named.values())]
            buckets["_other_"] = bucket(rest)
        return {"buckets": buckets if isinstance(given, dict) else list(buckets.values())}

    def _adjacency_matrix(self, options, docs, bucket):
        def keys(doc):
            names = [name for name, query in options["filters"].items() if matches(doc, query)]
            return names + ["&".join(pair) for pair in itertools.combinations(names, 2)]

        return self.series(self.groups(docs, keys), {}, bucket)

    def _missing(self, options, docs, bucket):
        return bucket([doc for doc in docs if not values(doc, options)])

    def _global(self, options, docs, bucket):
        return bucket(self.everything)

    def _nested(self, options, docs, bucket):
        return bucket(parts_of(docs))

    def _reverse_nested(self, options, docs, bucket):
        return bucket(list({part["parent"]["id"]: part["parent"] for part in docs}.values()))

    def _composite(self, options, docs, bucket):
        names = [next(iter(source)) for source in options["sources"]]
        sources = [next(iter(s[n].items())) for n, s in zip(names, options["sources"], strict=True)]

        def keys(doc):
            absent = [[None] if o.get("missing_bucket") else [] for _, o in sources]
            found = [keys_of(kind, doc, o) for kind, o in sources]
            return itertools.product(*(f or a for f, a in zip(found, absent, strict=True)))

        groups = self.groups(docs, keys)
        page = list(groups)
        for i, (_, o) in reversed(list(enumerate(sources))):
            descending = o.get("order") == "desc"
            absent = [key for key in page if key[i] is None]
            present = [key for key in page if key[i] is not None]
            present.sort(key=lambda key: key[i], reverse=descending)
            last = o.get("missing_order", "last" if descending else "first") == "last"
            page = present + absent if last else absent + present
        page = page[: options["size"]]
        return {"buckets": [bucket(groups[k], key=dict(zip(names, k, strict=True))) for k in page]}


BY_COUNT = [{"_count": "desc"}]


def parts_of(docs):
    return [{**part, "parent": doc} for doc in docs for part in doc.get("parts", [])]


def shown(key, options):
    if options["field"] == "added":
        return dt.datetime.fromtimestamp(key / 1000, dt.UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")
    return str(key).lower() if options["field"] == "active" else key


def check(actual, expected, path="aggregations"):
    """Asserts that `actual` has everything in `expected`, with numbers equal to rounding."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert key in actual, f"{path} lacks {key}"
            check(actual[key], value, f"{path}.{key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), path
        for i, pair in enumerate(zip(actual, expected, strict=True)):
            check(*pair, f"{path}[{i}]")
    elif isinstance(expected, float) and actual is not None:
        assert math.isclose(actual, expected, rel_tol=1e-12, abs_tol=1e-9), (path, actual, expected)
    else:
        assert actual == expected, (path, actual, expected)
