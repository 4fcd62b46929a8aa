"""One run over several [site.NAME], on the stand-in."""

import random

import pytest
from support.runs import counts, write_table

SITES = ["--set=executor.slurm.setup=export AT=-", "--set=site.a.account=a",
         "--set=site.a.setup=export AT=a", "--set=site.b.account=b",
         "--set=site.b.setup=export AT=b"]


@pytest.mark.parametrize("dispatch", ["fixed", "pull"])
@pytest.mark.parametrize("clusterer", ["auto", "whole", "horizontal,size=3"])
def test_each_task_runs_at_its_site_after_its_parents(sheaf, scheduler, dispatch, clusterer):
    chance = random.Random(3)
    sites = [chance.choice("-ab") for _ in range(12)]
    parents = [chance.sample(range(n), 2) if n > 5 else [] for n in range(12)]
    write_table(sheaf, *((n, " ".join(map(str, parents[n])), sites[n], f"echo {n} $AT >> ran")
                         for n in range(12)), columns="id,after,sheaf.site,command")
    sheaf("run", "t.csv", "--detach", "--dispatch", dispatch, "--clusterer", clusterer, "-j", 2,
          *SITES)
    assert len(scheduler.jobs) <= 2
    scheduler.drain()
    order = [line.split() for line in sheaf.read("ran").splitlines()]
    assert sorted(order, key=lambda row: int(row[0])) == [[str(n), sites[n]] for n in range(12)]
    place = {int(n): index for index, (n, _) in enumerate(order)}
    assert all(place[parent] < place[n] for n in range(12) for parent in parents[n])
    assert all(f"AT={job.options.get('account', '-')}" in job.script for job in scheduler.jobs)
    assert counts(sheaf) == {"total": 12, "done": 12}


def test_a_dry_run_shows_each_sites_request_and_setup(sheaf, scheduler):
    write_table(sheaf, ("x", "", "a", "true"), ("y", "x", "b", "true"),
                columns="id,after,site,command")
    shown = sheaf("run", "t.csv", "--dry-run", *SITES).stdout
    first, _, later = shown.partition("# Later")
    assert "--account=a" in first and "AT=a" in first and "--account=b" not in first
    assert "--account=b" in later and "AT=b" in later
