"""Pipelines of real genomics tools: the manual's example, and harder shapes."""

import subprocess

import pytest
from support import wait_for
from support.pipelines import add_sample, reasons, variants
from support.runs import rows

RUN = ["run", "variants.steps", "-q"]


@pytest.fixture(autouse=True)
def two_samples(sheaf):
    add_sample(sheaf, "s1", 500)
    add_sample(sheaf, "s2", 900)


def attempts(sheaf):
    return {name: int(row["attempts"]) for name, row in rows(sheaf).items()}


def test_results_follow_the_sheet_and_the_files(sheaf):
    sheaf(*RUN)
    assert variants(sheaf) == {"chr1": [500, 900], "chr2": [500, 900]}
    assert "nothing to do" in sheaf(*RUN).stderr

    add_sample(sheaf, "s3", 1300)
    sheaf(*RUN)
    assert variants(sheaf)["chr1"] == [500, 900, 1300]
    assert attempts(sheaf) == {"align.s1": 1, "align.s2": 1, "align.s3": 1, "call": 1}

    add_sample(sheaf, "s1", 700)
    sheaf(*RUN)
    assert variants(sheaf)["chr1"] == [700, 900, 1300]

    (sheaf.dir / "bam/s2.bam").unlink()
    sheaf(*RUN)
    assert attempts(sheaf) == {"align.s1": 2, "align.s2": 2, "align.s3": 1, "call": 3}


def test_a_kill_in_mid_write_leaves_no_half_file_in_use(sheaf):
    sheaf.write("bin/samtools", '#!/bin/sh\n/usr/bin/samtools sort | head -c 900 > "$3"\n'
                                "touch cut; sleep 60\n").chmod(0o755)
    run = sheaf.start(*RUN, "-j", 1, env={"PATH": f"{sheaf.dir}/bin:{sheaf.env['PATH']}"})
    wait_for((sheaf.dir / "cut").exists)
    run.kill()
    run.wait()
    half, = sheaf.dir.glob("bam/*")
    assert reasons(sheaf, "variants.steps")[f"align.{half.stem}"] == "it was interrupted"
    sheaf(*RUN)
    assert half.with_suffix(".bam.failed").stat().st_size == 900
    subprocess.run(["samtools", "quickcheck", half], check=True)
    assert variants(sheaf)["chr1"] == [500, 900]


def test_lanes_pairs_and_a_scatter_by_chromosome(sheaf):
    add_sample(sheaf, "s3", 1300)
    sheaf.write("lanes.csv", "sample,lane,r1,r2\n" + "".join(
        f"{sample},{lane},reads/{reads}.fq,reads/{reads}.fq\n" for sample, lane, reads in
        [("t1", 1, "s1"), ("t1", 2, "s1"), ("n1", 1, "s2"), ("t2", 1, "s3")]))
    sheaf.write("pairs.csv", "patient,tumour,normal\np1,t1,n1\np2,t2,n1\n")
    sheaf.write("somatic.steps", """each = lanes.csv
       pairs.csv
       chr=chr1,chr2
[index]
inputs  = ref.fa
outputs = ref.fa.fai
command = samtools faidx {inputs}
[align]
inputs  = ref.fa {r1} {r2}
outputs = lanes/{sample}.{lane}.bam
command = minimap2 -ax sr {inputs} | samtools sort -o {outputs}
[merge]
inputs  = lanes/{sample}.{lane*}.bam
outputs = bam/{sample}.bam bam/{sample}.bam.bai
command = samtools merge -f bam/{sample}.bam {inputs}
          samtools index bam/{sample}.bam
[call]
inputs  = bam/{tumour}.bam bam/{normal}.bam
uses    = ref.fa ref.fa.fai
outputs = calls/{patient}.{chr}.vcf
command = bcftools mpileup -A -x -r {chr} -f ref.fa {inputs} | bcftools call -mv > {outputs}
[gather]
inputs  = calls/{patient}.{chr*}.vcf
outputs = {patient}.vcf
command = bcftools concat {inputs} -o {outputs}
""")
    sheaf("run", "somatic.steps", "-q")
    assert variants(sheaf, "p1.vcf") == {"chr1": [500, 900], "chr2": [500, 900]}
    assert variants(sheaf, "p2.vcf") == {"chr1": [900, 1300], "chr2": [900, 1300]}
    add_sample(sheaf, "s3", 1500)
    assert set(reasons(sheaf, "somatic.steps")) == {"align.t2.1", "merge.t2", "call.p2.chr1",
                                                    "call.p2.chr2", "gather.p2"}
