"""What the tests of Pegasus's formats and clusterers share."""

import json
from xml.sax.saxutils import escape, quoteattr

from support import BUILD


def installed(kind):
    return sorted(path.stem for path in (BUILD / "built-plugins" / kind).glob("*.so"))


def membership(plan):
    """The jobs, each as a set of tasks."""
    return {frozenset(job["tasks"]) for job in plan["jobs"]}


def job_edges(plan):
    return {(parent, job["id"]) for job in plan["jobs"] for parent in job["parents"]}


def task_graph(sheaf, *args, **options):
    """The ids of an input's tasks, and the edges between them."""
    plan = sheaf.json("plan", *args, "--clusterer", "none", **options)
    task = {job["id"]: job["tasks"][0] for job in plan["jobs"]}
    return list(task.values()), {(task[a], task[b]) for a, b in job_edges(plan)}


def job(id, program=None, *arguments, name="work", reads=(), writes=(), **fields):
    """A job as Pegasus 5 has it. With a program, it needs no catalog."""
    uses = [{"lfn": file, "type": "input"} for file in reads]
    uses += [{"lfn": file, "type": "output"} for file in writes]
    profiles = fields.pop("profiles", {})
    if program:
        profiles = profiles | {"selector": {"pfn": program} | profiles.get("selector", {})}
    return {"type": "job", "id": id, "name": name, "arguments": list(arguments), "uses": uses,
            "profiles": profiles, **fields}


def as_yaml(*jobs, **keys):
    """JSON is YAML too."""
    return json.dumps({"pegasus": "5.0", "name": "test", "jobs": jobs, **keys}, indent=1)


def as_dax(*jobs, before="", version="3.6"):
    lines = [f'<adag xmlns="http://pegasus.isi.edu/schema/DAX" version="{version}">', before]
    for item in jobs:
        lines.append(f'<job id={quoteattr(item["id"])} name={quoteattr(item["name"])}>')
        lines.append(f'<argument>{escape(" ".join(item["arguments"]))}</argument>')
        lines += [f'<profile namespace="{space}" key="{key}">{escape(str(value))}</profile>'
                  for space, pairs in item["profiles"].items() for key, value in pairs.items()]
        lines += [f"<{stream} name={quoteattr(item[stream])}/>"
                  for stream in ("stdin", "stdout", "stderr") if stream in item]
        lines += [f'<uses name={quoteattr(use["lfn"])} link="{use["type"]}"/>'
                  for use in item["uses"]]
        lines.append("</job>")
    return "\n".join([*lines, "</adag>\n"])


SYNTAXES = {"dax": as_dax, "pegasus": as_yaml}
