"""Locality against a real HDFS 2.7.3: a NameNode and three DataNodes, all on loopback.

`tests/hdfs/install build/hdfs` fetches it. SHEAF_HDFS names another directory of its jars.
"""

import json
import os
import socket
import subprocess
import urllib.request
from collections import Counter
from pathlib import Path

import pytest
from support import ROOT, wait_for
from support.data import blocks, job_hosts

JARS = Path(os.environ.get("SHEAF_HDFS", ROOT / "build/hdfs")).resolve()
HDFS = "org.apache.hadoop.hdfs."
NODES = "dn1", "dn2", "dn3"
BLOCK = 4096
SIZES = {"big": 5 * BLOCK + 1234, "empty": 0, "one, 5 bytes & more?#": 5, "données-日本": 100}
PATHS = [f"/data/{name}" for name in SIZES]
LOGGING = """log4j.rootLogger=WARN,err
log4j.appender.err=org.apache.log4j.ConsoleAppender
log4j.appender.err.target=System.err
log4j.appender.err.layout=org.apache.log4j.SimpleLayout
"""

pytestmark = pytest.mark.skipif(not JARS.is_dir(), reason=f"run tests/hdfs/install {JARS}")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Cluster:
    def __init__(self, directory):
        self.dir = directory
        self.servers = []
        self.ports = {node: free_port() for node in NODES}
        web = f"127.0.0.1:{free_port()}"
        self.url = f"http://{web}"
        settings = {
            "fs.defaultFS": f"hdfs://127.0.0.1:{free_port()}",
            "hadoop.tmp.dir": directory,
            "dfs.namenode.http-address": web,
            "dfs.datanode.address": "127.0.0.1:0",
            "dfs.datanode.http.address": "127.0.0.1:0",
            "dfs.datanode.ipc.address": "127.0.0.1:0",
            "dfs.namenode.fs-limits.min-block-size": BLOCK,
            "dfs.blocksize": BLOCK,
            "dfs.replication": 2,
        }
        properties = "".join(f"<property><name>{key}</name><value>{value}</value></property>"
                             for key, value in settings.items())
        for name in "core-site.xml", "hdfs-site.xml":
            (directory / name).write_text(f"<configuration>{properties}</configuration>")
        (directory / "log4j.properties").write_text(LOGGING)
        for pages in "hdfs", "datanode", "static":  # the servers want these, even if empty
            (directory / "webapps" / pages).mkdir(parents=True)
        # Java resolves every name from this file, and never asks DNS.
        names = ["localhost", socket.gethostname(), *(f"{node}.example" for node in NODES)]
        (directory / "hosts").write_text("".join(f"127.0.0.1 {name}\n" for name in names))

    def java(self, *args, **options):
        command = ["java", "-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
                   "-Djava.net.preferIPv4Stack=true", f"-Djdk.net.hosts.file={self.dir}/hosts",
                   "--add-opens=java.base/java.lang=ALL-UNNAMED",
                   "-cp", f"{self.dir}:{JARS}/*", *args]
        environment = os.environ | {"LC_ALL": "C.UTF-8", "HADOOP_USER_NAME": "alice"}
        with open(self.dir / "log", "a") as log:
            return subprocess.Popen(command, cwd=self.dir, env=environment, stderr=log,
                                    **{"stdout": log, **options})

    def run(self, *args):
        process = self.java(*args, stdout=subprocess.PIPE)
        out, _ = process.communicate()
        assert process.returncode == 0, (self.dir / "log").read_text()[-3000:]
        return out

    def is_up(self):
        assert all(server.poll() is None for server in self.servers), (
            (self.dir / "log").read_text()[-3000:])
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        state = f"{self.url}/jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState"
        try:
            with direct.open(state) as reply:
                beans = json.load(reply)["beans"]
        except OSError:
            return False
        return beans and beans[0]["NumLiveDataNodes"] == len(NODES)

    def start(self):
        self.run(HDFS + "server.namenode.NameNode", "-format")
        self.servers.append(self.java(HDFS + "server.namenode.NameNode"))
        for node, port in self.ports.items():
            self.servers.append(self.java(
                HDFS + "server.datanode.DataNode", f"-Ddfs.datanode.address=127.0.0.1:{port}",
                f"-Ddfs.datanode.hostname={node}.example",
                f"-Ddfs.datanode.data.dir={self.dir}/{node}"))
        wait_for(self.is_up, 180)
        # Each block's bytes are its own, so that a DataNode's disk shows which ones it holds.
        (self.dir / "data").mkdir()
        for name, size in SIZES.items():
            parts = (f"{at}{name}".encode().hex().ljust(BLOCK) for at in range(0, size, BLOCK))
            (self.dir / "data" / name).write_text("".join(parts)[:size])
        self.run("org.apache.hadoop.fs.FsShell", "-put", "data", "/data")

    def blocks_on_disk(self):
        """The block map, from the DataNodes' own files."""
        held = {node: {file.read_bytes() for file in (self.dir / node).rglob("blk_*")}
                for node in NODES}
        found = []
        for name in SIZES:
            content = (self.dir / "data" / name).read_bytes()
            if not content:
                found.append((f"/data/{name}", 0, 0, ""))
            for at in range(0, len(content), BLOCK):
                block = content[at:at + BLOCK]
                nodes = [node for node in NODES if block in held[node]]
                assert len(nodes) == 2
                found.append((f"/data/{name}", at, len(block), ",".join(nodes)))
        return found


@pytest.fixture(scope="module")
def hdfs(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("hdfs"))
    try:
        cluster.start()
        yield cluster
    finally:
        for server in cluster.servers:
            server.kill()
            server.wait()


@pytest.fixture
def webhdfs(sheaf, hdfs):
    sheaf.env["no_proxy"] = "*"
    return "--locality", f"webhdfs,url={hdfs.url},user=alice", "-s", "placement.short_names=yes"


def test_webhdfs_sees_what_the_datanodes_hold(sheaf, hdfs, webhdfs):
    assert blocks(sheaf("locate", *PATHS, *webhdfs).stdout) == hdfs.blocks_on_disk()


def test_fsck_sees_the_same(sheaf, hdfs):
    sheaf.write("saved", hdfs.run(HDFS + "tools.DFSck", "/data", "-files", "-blocks", "-locations"))
    sheaf.write("names", "".join(f"127.0.0.1:{port} {node}\n" for node, port in hdfs.ports.items()))
    done = sheaf("locate", *PATHS, "--locality", "hdfs-fsck,file=saved",
                 "-s", "placement.names=names")
    assert blocks(done.stdout) == hdfs.blocks_on_disk()


def test_a_missing_file_and_a_directory_are_named(sheaf, webhdfs):
    assert sheaf.error("locate", "/data/nope", *webhdfs).startswith("sheaf: /data/nope: ")
    assert "Path is not a file: /data" in sheaf.error("locate", "/data", *webhdfs)


def test_jobs_are_placed_on_their_blocks(sheaf, hdfs, webhdfs):
    holders = [hosts.split(",") for path, _, _, hosts in hdfs.blocks_on_disk()
               if path == "/data/big"]
    # The local copy stands in for a mount of HDFS.
    assert list(job_hosts(sheaf, hdfs.dir / "data/big", "--from", f"splits,size={BLOCK}", *webhdfs,
                          "-s", f"locality.webhdfs.mount={hdfs.dir}").values()) == holders
    votes = Counter(host for hosts in holders for host in hosts)
    sheaf.write("t.csv", "command,inputs\ntrue,/data/big\n")
    assert job_hosts(sheaf, "t.csv", *webhdfs) == {
        "1": [node for node in NODES if votes[node] == max(votes.values())]}
