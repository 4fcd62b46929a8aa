"""A stand-in for Pegasus 5.1.2: it plans a workflow file and runs its jobs here, one at a time.

It does to text what Pegasus does on the way to a program, by each of two data configurations:

- condorio, the default: a job starts in an empty directory with the inputs that it lists, and its
  arguments stand unquoted in a bash script.
- sharedfs: all jobs start in one directory, and their arguments are quoted for HTCondor or, if
  they are long, split at blanks.

Either way pegasus-kickstart then expands each argument.
"""

import contextlib
import graphlib
import re
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree

import yaml

CONFIGURATIONS = ["condorio", "sharedfs"]
STREAMS = {"stdin": "rb", "stdout": "wb", "stderr": "wb"}
LONGEST_ARGUMENTS = 4000


class Failure(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Failure(message)


def expand_file(text):
    """The planner's environment is empty here."""
    require(not re.search(r"(?<!\\)\$\{.*\}", text), "Unable to expand variable")
    return text.replace("\\${", "${")


def kind_of(item):
    return item.get("namespace"), item.get("name"), item.get("version")


def parse_dax(text):
    """The same structure as the YAML has."""
    root = ElementTree.fromstring(text)
    jobs = []
    for element in root.findall("{*}job"):
        job = dict(element.attrib, arguments=[element.findtext("{*}argument", "")], profiles={})
        for profile in element.findall("{*}profile"):
            space = profile.get("namespace").replace("hints", "selector")
            job["profiles"].setdefault(space, {})[profile.get("key")] = (profile.text or "").strip()
        job["uses"] = [{"lfn": use.get("name"), "type": use.get("link")}
                       for use in element.findall("{*}uses")]
        jobs.append(job | {stream: file.get("name") for stream in STREAMS
                           for file in element.findall("{*}" + stream)})
    return {
        "name": root.get("name"),
        "jobs": jobs,
        "jobDependencies": [{"id": parent.get("ref"), "children": [child.get("ref")]}
                            for child in root.findall("{*}child") for parent in child],
        "transformationCatalog": {"transformations": [
            dict(entry.attrib, sites=[{"name": pfn.get("site")} for pfn in entry])
            for entry in root.findall("{*}executable")]},
        "replicaCatalog": {"replicas": [
            {"lfn": file.get("name"), "pfns": [{"pfn": pfn.get("url")} for pfn in file]}
            for file in root.findall("{*}file")]}}


def parse(text):
    text = expand_file(text)
    try:
        return parse_dax(text) if text.startswith("<?xml") else yaml.load(text, yaml.CSafeLoader)
    except yaml.YAMLError as error:
        raise Failure(str(error)) from error


def files_of(job, link):
    return [use["lfn"] for use in job["uses"] if use["type"] == link]


def check_job(job, entries):
    selector = job["profiles"]["selector"]
    require((kind_of(job), selector["execution.site"]) in entries, "no entry in the catalog")
    require(re.fullmatch(r"[\w-]+", job["id"], re.A), "the id is against the schema")
    require(re.fullmatch(r"[\w.+-]+", job["name"], re.A), "the name is no part of a file name")
    require(re.fullmatch(r"\d+(\.\d+){0,2}", job.get("version", "1")), "a bad version")
    require(all(re.fullmatch(r"[\w.-]+", key, re.A) for keys in job["profiles"].values()
                for key in keys), "a profile's key is against the schema")


def plan(text):
    """The jobs, parents first, and the path of each input that no job writes."""
    workflow = parse(text)
    require(re.fullmatch(r"[\w-]+", workflow["name"], re.A), "the name is against the schema")
    entries = {(kind_of(entry), site["name"])
               for entry in workflow.get("transformationCatalog", {}).get("transformations", [])
               for site in entry["sites"]}
    require(entries, "Unable to instantiate Transformation Catalog")
    replicas = {replica["lfn"]: replica["pfns"][0]["pfn"].removeprefix("file://")
                for replica in workflow.get("replicaCatalog", {}).get("replicas", [])}
    jobs = {job["id"]: job for job in workflow["jobs"]}
    writer = {file: id for id, job in jobs.items() for file in files_of(job, "output")}
    parents = {id: set() for id in jobs}
    for id, job in jobs.items():
        check_job(job, entries)
        for file in files_of(job, "input"):
            require(file in writer or file in replicas, f"no replica of {file}")
            parents[id] |= {writer[file]} if file in writer else set()
    for edge in workflow.get("jobDependencies", []):
        for child in edge["children"]:
            parents[child].add(edge["id"])
    return [jobs[id] for id in graphlib.TopologicalSorter(parents).static_order()], replicas


def quote_for_condor(text):
    """Both quotes become ', and a literal ' is doubled, whether or not it is between quotes."""
    def convert(match):
        escaped, single, double, stray = match.groups()
        require(not stray, "Unmatched quotes")
        if escaped is not None:
            return escaped.replace("'", "''")
        return f"'{single}'" if single is not None else "'" + double.replace("'", "''") + "'"

    return re.sub(r"""\\(.)|'([^']*)'|"([^"]*)"|(['"\\])""", convert, text, flags=re.S)


def split_as_condor(text):
    require("\n" not in text, "a line of the submit file is broken")
    text = re.sub(r"\$\(\w*\)", "", text)
    quoted = r"'((?:[^']|'')*+)'"
    require("'" not in re.sub(quoted, "", text), "Unbalanced quote")
    words = [match[0] for match in re.finditer(rf"(?:{quoted}|[^\s'])+", text)]
    return [re.sub(quoted, lambda match: match[1].replace("''", "'"), word) for word in words]


def environment_from_condor(profiles):
    def quote(value):
        return ("'%s'" if " " in value else "%s") % value.replace("'", "''")

    pairs = split_as_condor(" ".join(f"{key}={quote(value)}" for key, value in profiles.items()))
    return dict(pair.partition("=")[::2] for pair in pairs)


def split_as_bash(line, directory, env):
    done = subprocess.run(["/bin/bash"], input=f"printf '%s\\0' {line}\n".encode(), cwd=directory,
                          env=env, capture_output=True)
    require(done.returncode == 0, done.stderr)
    return done.stdout.decode().split("\0")[:-1]


def expand_as_kickstart(word, env):
    def replace(match):
        escaped, name = match[1], match[2] or match[3]
        require(escaped or name in env, f"Variable ${name} does not exist")
        return escaped or env[name]

    return re.sub(r"\\(.)|\$\{([^}]*)\}|\$(\w*)", replace, word, flags=re.S)


def command_of(job, configuration, directory, env):
    """The files of the job's streams, and its words, as pegasus-kickstart has them."""
    streams = [stream for stream in STREAMS if stream in job]
    program = job["profiles"]["selector"]["pfn"]
    line = " ".join([*(job[stream] for stream in streams), program, *job["arguments"]])
    if configuration == "condorio":
        words = split_as_bash(line, directory, env)
    elif len(line) > LONGEST_ARGUMENTS:
        words = line.split()
    else:
        words = split_as_condor(quote_for_condor(line))
    return (dict(zip(streams, words)),
            [expand_as_kickstart(word, env) for word in words[len(streams):]])


def run_job(job, configuration, directory):
    env = {"PATH": "/usr/bin:/bin"} | environment_from_condor(job["profiles"].get("env", {}))
    files, words = command_of(job, configuration, directory, env)
    with contextlib.ExitStack() as stack:
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                   "stderr": subprocess.PIPE}
        streams |= {stream: stack.enter_context(open(directory / file, STREAMS[stream]))
                    for stream, file in files.items()}
        done = subprocess.run(words, cwd=directory, env=env, **streams)
    require(done.returncode == 0, f"{job['id']} exited with {done.returncode}: {done.stderr}")
    require(not done.stderr, f"{job['id']} complained: {done.stderr}")
    return done.stdout or b""


def copy_files(names, source, target):
    for name in names:
        require((source / name).exists(), f"{name} is missing")
        if source != target:
            shutil.copy(source / name, target / name)


def run(text, configuration, root):
    """Returns what each job printed. The listed outputs end in root/output."""
    jobs, replicas = plan(text)
    scratch, output = root / "scratch", root / "output"
    scratch.mkdir(parents=True)
    output.mkdir()
    for name, path in replicas.items():
        shutil.copy(path, scratch / name)
    printed = {}
    for job in jobs:
        directory = scratch if configuration == "sharedfs" else root / f"job-{job['id']}"
        directory.mkdir(exist_ok=True)
        copy_files(files_of(job, "input"), scratch, directory)
        printed[job["id"]] = run_job(job, configuration, directory)
        copy_files(files_of(job, "output"), directory, scratch)
        copy_files(files_of(job, "output"), directory, output)
    return printed
