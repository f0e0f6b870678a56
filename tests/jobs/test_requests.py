from pathlib import Path

import pytest

from simgen import InputError
from simgen.jobs.requests import read_requests

FLAT, PARK = "a flat, with a desk", "a café in a park"


def read(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding, newline="")
    return read_requests(name, count=2)


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.csv", f'request,count\n"{FLAT}",3\n{PARK},\n', "utf-8"),
        ("a.csv", f"My worlds\r\n\r\nCount; Request\r\n3,0;{FLAT}\r\n;\r\n;{PARK}\r\n", "utf-8-sig"),
        ("a.txt", f"request\tcount\r\n{FLAT}\t3\r\n{PARK}\r\n", "utf-16"),
        ("a.csv", f"request;count\r\n{FLAT};3\r\n{PARK};\r\n", "cp1252"),
        ("a.txt", f"My worlds\n\nrequest\tcount\n{FLAT}\t3\n{PARK}\n", "utf-8"),
        ("a.txt", f"My worlds\n\nrequest;count\n{FLAT};3\n{PARK}\n", "utf-8"),
        ("a.yaml", f"- request: {FLAT}\n  count: 3\n- {PARK}\n", "utf-8"),
        ("a.yml", f"# homes\nrequests:\n  - {{request: '{FLAT}', count: 03}}\n  - {PARK}\n", "utf-8"),
        ("a.txt", f"requests:  # mine\n  - request: {FLAT}\n    count: 3\n  - {PARK}\n", "utf-8"),
        ("a.txt", f"- request: {FLAT}\n  count: 3\n- request: {PARK}\n", "utf-8"),
        ("a.txt", f'{{"requests": [{{"request": "{FLAT}", "count": 3}}, "{PARK}"]}}', "utf-8"),
        ("a.txt", f'[\n  {{"request": "{FLAT}", "count": 3}},\n  "{PARK}"\n]', "utf-8"),
        ("a.jsonl", f'{{"request": "{FLAT}", "count": 3}}\n\n"a cafe\u0301 in a park"\n', "utf-8"),
        (
            "a.json",
            f'[\n {{"request": "{FLAT}",\n  "count": 3.0}},\n {{"request": "{PARK}", "count": null}}\n]',
            "utf-8",
        ),
    ],
)
def test_each_kind_of_table_gives_the_same_orders(name, text, encoding):
    assert [(o.id, o.text, o.count) for o in read(name, text, encoding)] == [("1", FLAT, 3), ("2", PARK, 2)]


def test_a_text_file_has_a_request_on_each_line():
    assert [o.text for o in read("a.txt", f"# homes\n {FLAT} \n\n{PARK}")] == [FLAT, PARK]


def test_a_seed_follows_the_words_and_not_the_place_and_a_repeat_gets_another():
    flat, park = read_requests([FLAT, PARK])
    seeds = [order.seed for order in read_requests([PARK, FLAT, FLAT, {"request": FLAT, "seed": 7}])]
    assert seeds[:2] == [park.seed, flat.seed]
    assert seeds[3] == 7
    assert len(set(seeds)) == 4
    assert read_requests([FLAT], seed=1)[0].seed != flat.seed


def test_a_picture_is_looked_for_beside_the_file():
    assert read("lists/a.csv", "request,image\n,plans\\one.png\n")[0].image == Path("lists/plans/one.png")


def test_a_misspelt_column_is_pointed_out(caplog):
    read("a.csv", "request,cuont\na flat,3\n")
    assert "'cuont', which is ignored. Did you mean 'count'?" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.txt", "# nothing\n", "has no requests"),
        ("a.xlsx", "PK", "Save it as CSV"),
        ("a.txt", "a flat\t3\na park\t5\n", 'is a table, and has no header with a column "request"'),
        ("a.txt", "prompt,count\na flat,3\n", 'is a table, and has no header with a column "request"'),
        ("a.yaml", "flat: a flat\npark: a park\n", "is not a list of requests"),
        ("a.yaml", "- a flat\n- count: 3\n", 'item 2: It has no "request"'),
        ("a.csv", "a flat,3\n", 'no header with a column "request"'),
        ("a.csv", f"request,count\n{FLAT},3\n", "line 2 has 3 values.*double quotes"),
        ("a.csv", 'request,count\na flat,"1,000"\n', "line 2: The count must be a whole number in plain digits"),
        ("a.csv", "request,count\na flat,0\n", "line 2: count must be .* at least 1"),
        ("a.csv", "id,request\nx,a flat\nx,a park\n", "line 3: The id 'x' is also that of a.csv, line 2"),
        ("a.csv", 'request,count\n"a flat,3\n', "line 2 is not valid CSV"),
        ("a.jsonl", '{"request": "a flat"}\n\n{"request": a park}\n', "line 3 is not valid JSON"),
        ("a.jsonl", '{"prompt": "a flat"}\n', 'no "request", only prompt'),
    ],
)
def test_a_mistake_is_refused_with_its_line(name, text, words):
    with pytest.raises(InputError, match=words):
        read(name, text)


def test_an_id_in_yaml_stays_as_it_is_written():
    ids = ["0012", "1.10", "no", "2024_01"]
    text = "".join(f"- id: {name}\n  request: a yard\n" for name in ids)
    assert [order.id for order in read("a.yaml", text)] == ids
