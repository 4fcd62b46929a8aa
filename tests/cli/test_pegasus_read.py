"""Reading dax, pegasus, pmc and seqexec."""

import gzip
import shlex
import xml.etree.ElementTree as ElementTree

import pytest
from support.pegasus import SYNTAXES, as_dax, as_yaml, job, task_graph
from support.reading import read_tasks

both_syntaxes = pytest.mark.parametrize("syntax", SYNTAXES)


def read(sheaf, text, *args, env=None):
    """Each task's words, and as NAMESPACE.KEY its variables and the profiles of a written DAX."""
    sheaf.env |= env or {}
    path = sheaf.write("input", text)
    written = sheaf("plan", path, *args, "--clusterer", "none", "--to", "dax").stdout
    nodes = ElementTree.fromstring(written).findall("{*}job")
    tasks = []
    for node, fields in zip(nodes, read_tasks(sheaf, path, *args), strict=True):
        task = {f"{p.get('namespace')}.{p.get('key')}": p.text for p in node.findall("{*}profile")}
        task |= dict(f"env.{pair}".split("=", 1) for pair in fields.get("env", []))
        tasks.append(task | {"words": shlex.split(fields["command"])})
    return tasks


def refusal(sheaf, name, text, *args):
    return sheaf.error("plan", sheaf.write(name, text).name, *args)


@both_syntaxes
def test_arguments_are_split_at_blanks_and_quotes_and_never_expanded(sheaf, syntax):
    text = SYNTAXES[syntax](job("a", "/bin/x", "a b", "'c d'", r'"e\"f"', r"g\ h", "''", "$x;*>"))
    assert read(sheaf, text)[0]["words"] == ["/bin/x", "a", "b", "c d", 'e"f', "g h", "", "$x;*>"]


def test_bare_numbers_stay_as_they_are_written(sheaf):
    text = "pegasus: 5.0\njobs:\n- {id: a, name: n, arguments: [007, 1.50, no, null],\n"
    text += "   profiles: {selector: {pfn: /bin/x}}}\n"
    assert read(sheaf, text)[0]["words"] == ["/bin/x", "007", "1.50", "no", "null"]


@pytest.mark.parametrize("argument, words", [
    ('-i <file name="a"/> -o<file name="b"/><file name="c"/>', ["-i", "a", "-obc"]),
    ('-i\n <filename file="a"/><filename file="b"/>.x', ["-i", "a", "b.x"]),
    ("'cat\n   <file name='a&amp;b'/>  '", ["cat a&b "]),
    ("<![CDATA[a<b]]> &#233;", ["a<b", "é"]),
])
def test_files_in_arguments(sheaf, argument, words):
    text = as_dax(job("a", "/bin/x", "HERE")).replace("HERE", argument)
    assert read(sheaf, text)[0]["words"][1:] == words


@both_syntaxes
def test_resources_and_tries(sheaf, syntax):
    own = {"pegasus": {"cores": 2, "memory": 99.5, "gpus": 1, "runtime": 0.25},
           "dagman": {"RETRY": 3}, "condor": {"request_cpus": 8}}
    condor = {"condor": {"request_cpus": 8, "request_memory": "2 GB", "request_gpus": "a + b"}}
    a, b = read(sheaf, SYNTAXES[syntax](job("a", "/x", profiles=own),
                                        job("b", "/x", profiles=condor)))
    keys = "pegasus.cores", "pegasus.memory", "pegasus.gpus", "pegasus.runtime", "dagman.retry"
    assert [a.get(key) for key in keys] == ["2", "100", "1", "0.25", "3"]
    assert [b.get(key) for key in keys] == ["8", "2048", None, None, None]


@both_syntaxes
def test_the_old_name_of_runtime_gives_one_warning(sheaf, syntax):
    jobs = [job("a", profiles={"pegasus": {"job.runtime": 2}}),
            job("b", profiles={"pegasus": {"runtime": 5, "job.runtime": 3}})]
    path = sheaf.write("w", SYNTAXES[syntax](*jobs))
    done = sheaf("plan", path, "--clusterer", "whole", "--json")
    assert done.stderr.count("job.runtime is now called runtime") == 1
    assert '"runtime": 7' in done.stdout


def test_precedence_is_per_key_whatever_the_order_of_the_file(sheaf):
    def env(place, names):
        return {"env": {name: place for name in names}}

    text = as_yaml(
        job("a", profiles=env("job", "BCDE")), profiles=env("workflow", "ABCDE"),
        transformationCatalog={"transformations": [{
            "sites": [{"profiles": env("entry", "E"), "pfn": "/x", "name": "local"}],
            "profiles": env("transformation", "DE"), "name": "work"}]},
        siteCatalog={"sites": [{"name": "local", "profiles": env("site", "CDE")}]})
    task, = read(sheaf, text)
    assert [task[f"env.{name}"] for name in "ABCDE"] == [
        "workflow", "job", "site", "transformation", "entry"]


CATALOGS = {
    "tc.txt": """# two sites
        cont unused { type "docker" image "docker:///none" }
        tr demo::fit:1.0 {
            profile env "A" "x \\"y\\""
            site far { pfn "/far/fit" type "INSTALLED" metadata "k" "v" }
            site local {
                pfn "file://${PREFIX}/fit"
            }
        }
        tr other { site far{pfn "/far/other"} }""",
    "transformations.yml": """pegasus: "5.0"
transformations:
- {namespace: demo, name: fit, version: 1.0, profiles: {env: {A: x "y"}},
   sites: [{name: far, pfn: /far/fit}, {name: local, pfn: "file://${PREFIX}/fit"}]}
- {name: other, sites: [{name: far, pfn: /far/other}]}""",
}


@both_syntaxes
@pytest.mark.parametrize("catalog", CATALOGS)
def test_a_separate_catalog_and_the_choice_of_site(sheaf, syntax, catalog):
    sheaf.write(catalog, CATALOGS[catalog])
    pinned = {"selector": {"execution.site": "far"}}
    text = SYNTAXES[syntax](job("a", name="demo::fit:1.0"), job("b", name="other"),
                            job("c", name="demo::fit:1.0", profiles=pinned),
                            job("d", "/own", name="demo::fit:1.0"))
    choice = f"{syntax},catalog={catalog}"
    tasks = read(sheaf, text, "--from", choice, env={"PREFIX": "/opt"})
    assert [(task["words"][0], task["hints.execution.site"]) for task in tasks] == [
        ("/opt/fit", "local"), ("/far/other", "far"), ("/far/fit", "far"), ("/own", "local")]
    assert tasks[0]["env.A"] == 'x "y"'
    assert read(sheaf, text, "--from", choice + ",site=far")[0]["words"] == ["/far/fit"]


@pytest.mark.parametrize("catalog", [
    '<sitecatalog><site handle="local"><directory/><profile namespace="env" key="A">1</profile>'
    "</site></sitecatalog>",
    "sites:\n- {name: local, profiles: {env: {A: 1}}}",
])
def test_a_separate_site_catalog(sheaf, catalog):
    sheaf.write("sites", catalog)
    assert read(sheaf, as_dax(job("a", "/x")), "--from", "dax,sites=sites")[0]["env.A"] == "1"


@pytest.mark.parametrize("catalog, cause", [
    ('tr a {\n site b {\n pfn "/x"', "tc:3: the catalog ends inside an entry"),
    ('tr a {\n site b { pfn "/x }}', "tc:2: a quote is not closed"),
    ("tr a site", 'tc:1: expected { after "a"'),
    ("tr a { path x }", '"path" does not belong'),
    ("tr a { }\nlocal a /x", 'tc:2: expected tr or cont, not "local"'),
    ("local a /x INSTALLED", "tc:1: a catalog must be a map"),
    ("transformations:\n- version: 1", "tc:2: a transformation has no name"),
    ("<sitecatalog/>", "goes with a DAX"),
])
def test_bad_catalogs(sheaf, catalog, cause):
    sheaf.write("tc", catalog)
    assert cause in refusal(sheaf, "w.yml", as_yaml(job("a")), "--from", "pegasus,catalog=tc")


@both_syntaxes
def test_variables_are_expanded_as_text(sheaf, syntax):
    text = SYNTAXES[syntax](job("a", "${DIR}/x", "${WORD}${WORD}", "${}", "${"))
    assert read(sheaf, text, env={"DIR": "/d", "WORD": "<&:"})[0]["words"] == [
        "/d/x", "<&:<&:", "${}", "${"]


@both_syntaxes
def test_edges_are_inferred_from_files_in_any_order(sheaf, syntax):
    saved = job("c", reads=["f"])
    saved["uses"].append({"lfn": "g", "type": "checkpoint"})
    path = sheaf.write("w", SYNTAXES[syntax](job("b", reads=["f", "raw"], writes=["g"]),
                                             job("a", writes=["f"]), saved))
    assert task_graph(sheaf, path)[1] == {("a", "b"), ("a", "c")}
    assert task_graph(sheaf, path, "--from", f"{syntax},infer=no")[1] == set()


@both_syntaxes
@pytest.mark.parametrize("jobs, cause", [
    ([job("a"), job("a")], 'the id "a" is repeated'),
    ([job("a", reads=["f"], writes=["f"])], 'task "a" has "f" as both input and output'),
    ([job("a", writes=["f"]), job("b", reads=["f"]), job("c", writes=["f"])],
     'task "c" writes "f", and so does task "a"'),
    ([job("a", reads=["g"], writes=["f"]), job("b", reads=["f"], writes=["g"])], "a -> b -> a"),
    ([job("")], "a job has no id"),
    ([job("a", name="")], 'task "a" has no name'),
    ([job("a", uses=[{"lfn": "f", "type": "inptu"}])], 'is used as "inptu"'),
    ([job("a", profiles={"pegasus": {"runtime": "1,5"}})], 'runtime is "1,5"'),
    ([job("a", profiles={"pegasus": {"cores": "-1"}})], 'cores is "-1"'),
    ([job("a", profiles={"env": {"a=b": "c"}})], "holds an equals sign"),
    ([job("a", profiles={"env": {f"V{i}": i for i in range(1001)}})], "limit of 1000 profiles"),
    ([job("a", "/x", *["y" * 1000] * 1100)], "longer than the limit of 1"),
], ids=range(12))
def test_bad_workflows(sheaf, syntax, jobs, cause):
    assert cause in refusal(sheaf, "w", SYNTAXES[syntax](*jobs))


JOB = '<adag><job id="a" name="n">{}</job></adag>'


@pytest.mark.parametrize("text, cause", [
    ('<!DOCTYPE adag [<!ENTITY e SYSTEM "w.dax">]><adag>&e;</adag>', "w.dax:1: a DOCTYPE is not"),
    ("<!DOCTYPE adag>\n<adag/>", "a DOCTYPE is not allowed"),
    ('<adag>\n<job id="a" name="n">\n', "may be truncated"),
    ("<adag>\n\n<job></adag>", "w.dax:3: invalid XML"),
    ("<adag>&nothing;</adag>", "invalid XML"),
    (b'<adag name="caf\xe9"/>', "UTF-8"),
    ("true\nfalse\n", "not XML"),
    ("", "not XML"),
    ("<html/>", "the root element is <html>, not <adag>"),
    ('<adag>\n<child ref="a"><parent ref="b"/></child></adag>', "w.dax:2: "),
    ("<adag><child/></adag>", "<child> has no ref"),
    (JOB.format("<argumnet/>"), 'did you mean "argument"'),
    (JOB.format("<stdout/>"), "a file has no name"),
    (JOB.format("<metadata>" * 50_000), "deeper than the limit of 100"),
    ("<adag " + "a" * (3 << 20), "a tag or comment is longer than the limit"),
    ("<adag/>".encode("utf-16"), "UTF-16"),
], ids=range(16))
def test_bad_xml(sheaf, text, cause):
    assert cause in refusal(sheaf, "w.dax", text)


def test_a_dax_of_many_chunks(sheaf):
    """Faults keep their line, whether libxml2 or the grammar finds them."""
    count = 4000
    text = as_dax(*(job(f"t{i}", "/x", f"é{i}", reads=[f"f{i}"], writes=[f"f{i + 1}"])
                    for i in range(count)))
    assert len(text) > 10 << 16
    assert [task["words"][1] for task in read(sheaf, text)] == [f"é{i}" for i in range(count)]
    assert task_graph(sheaf, "input")[1] == {(f"t{i}", f"t{i + 1}") for i in range(count - 1)}
    for id in "t5", f"t{count - 1}":
        line = text[:text.index(f'id="{id}"')].count("\n") + 1
        for fault, cause in ('id="t0"', 'the id "t0" is repeated'), ("id", "invalid XML"):
            broken = text.replace(f'id="{id}"', fault)
            assert f"w.dax:{line}: {cause}" in refusal(sheaf, "w.dax", broken)
    assert "may be truncated" in refusal(sheaf, "w.dax", text[:text.rindex("<job")])


def test_a_declared_encoding_is_honoured(sheaf):
    text = '<?xml version="1.0" encoding="ISO-8859-1"?>' + as_dax(job("a", "/x", "café"))
    assert read(sheaf, text.encode("latin-1"))[0]["words"] == ["/x", "café"]


def test_a_huge_value_is_refused_even_where_it_is_ignored(sheaf):
    packed = gzip.compress(b"x-a: ") + gzip.compress(b" " * (1 << 20)) * 1000
    assert "a value or comment is over 64" in refusal(sheaf, "w.yml.gz", packed)


BOMB = "x-a0: &a0 [x, x]\n" + "".join(f"x-a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))


@pytest.mark.parametrize("text, cause", [
    ("", "the file is empty"),
    ("name: x\n", 'no "jobs" key'),
    ("- a\n", "must be a map"),
    ("pegasus: 4.9\njobs: []", "only 5.x"),
    ("jobs:\n- id: a\n  name: b: c", "w.yml:3: invalid YAML"),
    ("jobs: []\njobs: []", 'w.yml:2: a Pegasus workflow has the key "jobs" twice'),
    ("jobs: []\n---\njobs: []", "a second YAML document"),
    ("jobs:\n- {id: a, name: n, argumnets: []}", 'did you mean "arguments"'),
    ("jobs:\n- {id: a, name: n, arguments: -x}", "arguments must be a list"),
    ("jobs:\n- {id: a, name: n, arguments: [[x]]}", "an argument must be text"),
    ("jobs:\n- {id: a, name: n, type: dax}", 'type is "dax"'),
    ('jobs:\n- {id: "a\\0b", name: n}', "NUL"),
    ("jobs:\n- {id: a, name: n}\njobDependencies:\n- {id: a, children: [b]}", 'w.yml:4: task "a"'),
    ("jobs: *none", "*none has no complete anchor"),
    ("x-a: &a [*a]", "*a has no complete anchor"),
    ("x-a: &a {name: n}\njobs:\n- {<<: *a, id: a}", "merge keys"),
    (BOMB, "aliases stand for more than the limit"),
    ("x-a: " + "[" * 100_000, "deeper than the limit of 100"),
    (f"x-a: &a {'[' * 60}{']' * 60}\nx-b: {'[' * 60}*a{']' * 60}", "deeper than the limit of 100"),
    (b"name: caf\xe9\njobs: []", "UTF-8"),
], ids=range(20))
def test_bad_yaml(sheaf, text, cause):
    assert cause in refusal(sheaf, "w.yml", text)


def test_aliases_are_replayed(sheaf):
    a, b = read(sheaf, """pegasus: "5.0"
x-shared: [&word w, &env {A: *word}]
jobs:
- {id: a, name: n, arguments: &words [*word, x], profiles: &all {env: *env, selector: {pfn: /x}}}
- {id: b, name: n, arguments: *words, profiles: *all, stdin: ~, uses: }
""")
    assert a == b and a["words"] == ["/x", "w", "x"] and a["env.A"] == "w"


def test_an_unknown_key_is_passed_over_with_a_warning(sheaf):
    done = sheaf("plan", sheaf.write("w.yml", as_yaml(job("a", flavour={"b": [1]}), job("b"))))
    assert 'ignoring the unknown key "flavour"' in done.stderr


def test_pmc_words_and_options(sheaf):
    text = r"""#@ 1 demo::fit:1 ID1
TASK a -m 99.1 --request-cpus 1.5 -t 3 -p -4 /x 'a b" c\ d '\'' e'f g'h '' $i -m
"""
    task, = read(sheaf, text)
    assert task["words"] == ["/x", "a b", "c d", "'", "ef g", "h", "", "$i", "-m"]
    keys = "pegasus.memory", "pegasus.cores", "dagman.retry", "pegasus.pmc_priority", "env.PMC_TASK"
    assert [task[key] for key in keys] == ["100", "2", "2", "-4", "a"]
    assert sheaf.json("plan", "input", "--clusterer", "horizontal")["jobs"][0]["id"] == "fit_a"
    assert "env.PMC_TASK" not in read(sheaf, text, "--from", "pmc,variables=no")[0]


@pytest.mark.parametrize("line, cause", [
    ("TASK a /x", 'the id "a" is repeated'),
    ("TASK b", 'task "b" has no program'),
    ("TASK b -m", "-m has no value"),
    ("TASK b -m -1 /x", '-m is "-1"'),
    ("TASK b -t 0 /x", '-t is "0"'),
    ("TASK b -p high /x", '-p is "high"'),
    ("TASK b -F file /x", '-F is "file"'),
    ("TASK b -x 1 /x", 'unknown option "-x"'),
    ("TASK b /x 'open", "a quote is not closed"),
    ("EDGE a", "one parent and one child"),
    ("EDGE a b c", "one parent and one child"),
    ("EDGE a b", 'unknown child "b"'),
    ("JOB b b.sub", "DAGMan"),
])
def test_bad_pmc(sheaf, line, cause):
    error = refusal(sheaf, "w.dag", f"TASK a /x\n{line}\n")
    assert error.startswith("sheaf: w.dag:2: ") and cause in error


def test_seqexec(sheaf):
    text = "#@ 1 fit ID7\n" + r"""/x 'a\b'"c\"\d" '' >e""" + "\n\n  # note\n/y last"
    assert [task["words"] for task in read(sheaf, text)] == [
        ["/x", r'a\bc"d', "", ">e"], ["/y", "last"]]
    assert task_graph(sheaf, "input") == (["ID7", "5"], set())
    assert task_graph(sheaf, "input", "--from", "seqexec,ordered=yes")[1] == {("ID7", "5")}
    assert "w:2: a quote is not closed" in refusal(sheaf, "w", "/x\n/x 'a\n", "--from", "seqexec")


@pytest.mark.parametrize("text", [
    '<?xml version="1.0"?>\n' + as_dax(job("a", "/x", "1\n2")),
    "pegasus: '5.0'\njobs:\n- id: a\n  name: n\n  arguments:\n  - 1\n  - 2\n"
    "  profiles: {selector: {pfn: /x}}\n",
    "\n# a note\nTASK a /x 1 2\n",
    "#@ 1 n a\n/x 1 2\n",
], ids=["dax", "pegasus", "pmc", "seqexec"])
def test_a_file_saved_on_windows_and_gzipped(sheaf, text):
    saved = gzip.compress(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read(sheaf, saved)[0]["words"] == ["/x", "1", "2"]


@pytest.mark.parametrize("syntax", SYNTAXES)
@pytest.mark.parametrize("profiles, catalog, sizes", [
    ({"collapse": 4}, "", [4, 2]),
    ({"bundle": 3}, "", [2, 2, 2]),
    ({"clusters.size": 5, "collapse": 4}, "", [5, 1]),
    ({"bundle": 3, "clusters.num": 2}, "", [3, 3]),
    ({"collapse": 4}, 'profile pegasus "collapse" "3"', [3, 3]),
    ({"clusters.size": 5}, 'profile pegasus "collapse" "3"', [5, 1])])
def test_collapse_and_bundle_count_where_the_newer_names_are_absent(sheaf, syntax, profiles,
                                                                    catalog, sizes):
    sheaf.write("tc.txt", f"tr work {{ {catalog} }}")
    jobs = [job(f"t{n}", profiles={"pegasus": profiles}) for n in range(6)]
    planned = sheaf.jobs(sheaf.write("w", SYNTAXES[syntax](*jobs)), "--clusterer", "horizontal",
                         "--from", f"{syntax},catalog=tc.txt")
    assert sorted(map(len, planned), reverse=True) == sizes
