"""The tight packer, through the runtime clusterer."""

import random

import pytest
from support.scheduling import plan_of, timed


def loads(sheaf, sizes, goal, packer):
    plan = plan_of(sheaf, timed(*sizes), "--clusterer", f"runtime,{goal}", "--packer", packer)
    return [sum(sizes[task] for task in job["tasks"]) for job in plan["jobs"]]


def full_bins(seed, count, parts):
    """Sizes cut from `count` bins of 1000, so the best packing is known."""
    rng, sizes = random.Random(seed), []
    for _ in range(count):
        some = [rng.randint(1000 // parts - 40, 1000 // parts + 40) for _ in range(parts - 1)]
        sizes += [*some, 1000 - sum(some)]
    rng.shuffle(sizes)
    return sizes


@pytest.mark.parametrize("parts", [3, 4, 5])
def test_finds_the_perfect_packing_that_ffd_and_lpt_miss(sheaf, parts):
    sizes = full_bins(parts, 60, parts)
    assert len(loads(sheaf, sizes, "max_runtime=1000", "ffd")) > 60
    assert loads(sheaf, sizes, "max_runtime=1000", "tight") == [1000] * 60
    assert max(loads(sheaf, sizes, "num=60", "lpt")) > 1001
    assert max(loads(sheaf, sizes, "num=60", "tight,effort=0.2")) <= 1001


@pytest.mark.parametrize("seed", range(20))
def test_never_worse_than_ffd_or_lpt(sheaf, seed):
    rng = random.Random(seed)
    capacity = rng.choice([7, 100, 100000])
    sizes = [rng.randint(0, capacity // rng.randint(1, 3)) for _ in range(rng.randint(2, 80))]
    fill, balance = f"max_runtime={capacity}", f"num={rng.randint(1, 20)}"
    filled = loads(sheaf, sizes, fill, "tight,effort=0.002")
    assert max(filled) <= capacity and len(filled) <= len(loads(sheaf, sizes, fill, "ffd"))
    assert (max(loads(sheaf, sizes, balance, "tight,effort=0.002"))
            <= max(loads(sheaf, sizes, balance, "lpt")))


def test_no_effort_is_ffd(sheaf):
    sizes = full_bins(1, 20, 3)
    assert (loads(sheaf, sizes, "max_runtime=1000", "tight,effort=0")
            == loads(sheaf, sizes, "max_runtime=1000", "ffd"))
