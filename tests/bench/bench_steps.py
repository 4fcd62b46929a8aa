"""Pipelines: finding nothing to do against ninja, planning against Snakemake, and growth."""

import shutil

from harness import SHEAF, Bench

STEPS = """each = samples.csv
[align]
inputs = in/{sample}.fq
outputs = bam/{sample}.bam
command = cp {inputs} {outputs}
"""
LATER_STEPS = """[count]
inputs = bam/{sample}.bam
outputs = count/{sample}.txt
command = cp {inputs} {outputs}
[all]
inputs = count/{sample*}.txt
outputs = all.txt
command = xargs cat < "$SHEAF_INPUTS" > {outputs}
"""
SNAKEFILE = """SAMPLES = open("samples.csv").read().split()[1:]
rule all:
    input: expand("count/{sample}.txt", sample=SAMPLES)
    output: "all.txt"
    shell: "cat {input} > {output}"
rule align:
    input: "in/{sample}.fq"
    output: "bam/{sample}.bam"
    shell: "cp {input} {output}"
rule count:
    input: "bam/{sample}.bam"
    output: "count/{sample}.txt"
    shell: "cp {input} {output}"
"""


def write_sheet(bench: Bench, name: str, count: int) -> list[str]:
    samples = [f"s{i}" for i in range(count)]
    (bench.dir / name).write_text("\n".join(["sample", *samples, ""]))
    return samples


def write_inputs(bench: Bench, count: int) -> list[str]:
    (bench.dir / "in").mkdir(exist_ok=True)
    samples = write_sheet(bench, "samples.csv", count)
    for sample in samples:
        (bench.dir / f"in/{sample}.fq").touch()
    return samples


def against_snakemake(bench: Bench) -> None:
    write_inputs(bench, 1500)
    (bench.dir / "Snakefile").write_text(SNAKEFILE)
    ours, theirs = bench.side_by_side([SHEAF, "run", "three.steps", "--dry-run", "-j", 2],
                                      ["snakemake", "--dry-run", "--quiet", "-j", 2], rounds=3)
    bench.report("planning 3,001 tasks, with --dry-run", ours.seconds, "s")
    bench.report("  Snakemake's time over that", theirs.seconds / ours.seconds, "x", at_least=100)


def against_ninja(bench: Bench) -> None:
    samples = write_inputs(bench, 100_000)
    (bench.dir / "build.ninja").write_text("rule cp\n  command = cp $in $out\n" + "".join(
        f"build bam/{sample}.bam: cp in/{sample}.fq\n" for sample in samples))
    run = [SHEAF, "run", "one.steps"]
    bench.measure(run)
    bench.measure(["ninja"])
    ours, theirs = bench.side_by_side(run, ["ninja"])
    bench.report("nothing to do, with 100,000 tasks and 200,000 files", ours.seconds, "s")
    bench.report("  over ninja", ours.seconds / theirs.seconds, "x", at_most=1)


def growth(bench: Bench) -> None:
    write_sheet(bench, "small.csv", 10_000)
    write_sheet(bench, "large.csv", 100_000)
    small, large = bench.side_by_side(*([SHEAF, "plan", "three.steps", "--json", "--each", name]
                                        for name in ("small.csv", "large.csv")))
    bench.report("planning 100,000 samples over 10,000: time", large.seconds / small.seconds, "x",
                 at_most=13)
    bench.report("  memory", large.peak_mib / small.peak_mib, "x", at_most=13)


def run(bench: Bench) -> None:
    (bench.dir / "one.steps").write_text(STEPS)
    (bench.dir / "three.steps").write_text(STEPS + LATER_STEPS)
    if shutil.which("snakemake"):
        against_snakemake(bench)
    else:
        bench.skip("Snakemake", "it is not installed")
    against_ninja(bench)
    growth(bench)
