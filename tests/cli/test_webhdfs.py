"""The webhdfs plugin, against a loopback server that replays a real NameNode's replies."""

import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest
from support.data import LOCALITY, blocks, paths_of, rows

REAL = LOCALITY / "hdfs-2.7.3"
COMPOSED = LOCALITY / "composed"
RECORDED = {}
for row in rows((REAL / "requests.tsv").read_text()):
    RECORDED.setdefault(unquote(row["request"]),
                        (int(row["status"]), (REAL / row["file"]).read_bytes()))
BLOCKS = 200, (COMPOSED / "blocklocations-three.json").read_bytes()
STANDBY = 403, (COMPOSED / "error-standby.json").read_bytes()
STALL, HANG_UP = "stall", "hang up"


def hadoop_2(request):
    if "op=GETFILEBLOCKLOCATIONS" in request:
        return 400, (REAL / "error-unknown-op.json").read_bytes()
    return RECORDED[unquote(request)]


def in_turn(*replies):
    queue = list(replies)
    return lambda request: queue.pop(0)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.clients.add(self.client_address)
        reply = self.server.answer(self.path)
        status, body = BLOCKS if reply in (STALL, HANG_UP) else reply
        self.send_response(status)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for at in range(0, len(body), 500):
            chunk = body[at:at + 500]
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
            if reply == STALL:
                self.rfile.read()
            if reply in (STALL, HANG_UP):
                self.close_connection = True
                return
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(sheaf):
    """Starts a server whose answer(request) gives (status, body), STALL or HANG_UP."""
    sheaf.env["no_proxy"] = "*"
    servers = []

    def start(answer, tls=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.answer, server.requests, server.clients = answer, [], set()
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def refusing_url():
    """A port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def ask(url, options=""):
    return "--locality", f"webhdfs,url={url}{options}"


def test_an_old_server_is_asked_the_new_way_only_once(sheaf, serve):
    server = serve(hadoop_2)
    wanted = [block for block in blocks((REAL / "healthy.expected.tsv").read_text())
              if block[0] != "/data/under.bin"]
    done = sheaf("locate", *paths_of(wanted), "/data/empty", *ask(server.url, ",user=alice"))
    assert blocks(done.stdout) == [*wanted, ("/data/empty", 0, 0, "")]
    assert ["GETFILE" in request for request in server.requests] == [True] + [False] * 4


@pytest.mark.parametrize("name", ["three", "over-4g", "missing", "empty"])
def test_a_new_servers_replies(sheaf, serve, name):
    server = serve(in_turn((200, (COMPOSED / f"blocklocations-{name}.json").read_bytes())))
    wanted = blocks((COMPOSED / f"blocklocations-{name}.expected.tsv").read_text())
    wanted = wanted or [("/data/empty", 0, 0, "")]
    (path,) = paths_of(wanted)
    assert blocks(sheaf("locate", path, *ask(server.url + "/webhdfs/v1/")).stdout) == wanted
    assert server.requests == [f"/webhdfs/v1{path}?op=GETFILEBLOCKLOCATIONS"]


def test_a_bare_400_brings_the_fallback_and_a_lost_block_has_no_hosts(sheaf, serve):
    server = serve(in_turn((400, b""), (200, (REAL / "located-missing.json").read_bytes())))
    assert blocks(sheaf("locate", "/a", *ask(server.url)).stdout) == [("/a", 0, 5, "")]


def test_paths_and_users_stay_text_in_the_url(sheaf, serve):
    server = serve(lambda request: BLOCKS)
    sheaf("locate", "hdfs://nn:8020/a/../../b?op=DELETE&x#%2F", "mnt/c",
          *ask(server.url, ",user=u&op=x,mount=mnt"))
    assert server.requests == [f"/webhdfs/v1/{path}?op=GETFILEBLOCKLOCATIONS&user.name=u%26op%3Dx"
                               for path in ("b%3Fop%3DDELETE%26x%23%252F", "c")]


def test_requests_go_several_at_once_over_few_connections(sheaf, serve):
    four_at_once = threading.Barrier(4, timeout=60)

    def answer(request):
        if "/f0?" not in request:
            four_at_once.wait()
        return BLOCKS

    server = serve(answer)
    paths = [f"/f{i}" for i in range(41)]
    done = sheaf("locate", *paths, *ask(server.url, ",connections=4,retries=0"))
    assert paths_of(blocks(done.stdout)) == paths
    assert len(server.requests) == 41 and len(server.clients) == 4


@pytest.mark.parametrize("path, user, cause", [
    ("/nope", "alice", '/nope: locality "webhdfs" knows no such file'),
    ("/data", "alice", "HTTP 404: Path is not a file: /data"),
    ("/private/x", "bob", "HTTP 403: Permission denied: user=bob"),
])
def test_real_refusals_are_not_repeated(sheaf, serve, path, user, cause):
    server = serve(hadoop_2)
    line = sheaf.error("locate", path, *ask(server.url, f",user={user}"))
    assert line.startswith(f"sheaf: {path}: ") and cause in line
    assert len(server.requests) == 2


@pytest.mark.parametrize("reply, cause", [
    ((200, b"<html>Welcome</html>"), "not a list of blocks"),
    ((200, (REAL / "filestatus-big.json").read_bytes()), "not a list of blocks"),
    ((200, BLOCKS[1][:-9]), "not a list of blocks"),
    ((200, BLOCKS[1].replace(b'"offset"', b'"other"')), "not a list of blocks"),
    ((200, b"[" * 1000), "not a list of blocks"),
    ((404, b"no such page"), "answered HTTP 404"),
    ((400, b""), "answered HTTP 400"),
], ids=["html", "status", "cut short", "no offset", "deep", "404", "400"])
def test_strange_replies(sheaf, serve, reply, cause):
    assert cause in sheaf.error("locate", "/a", *ask(serve(lambda request: reply).url))


def test_passing_trouble_is_retried_and_half_a_reply_dropped(sheaf, serve):
    server = serve(in_turn((503, b""), HANG_UP, BLOCKS))
    done = sheaf("locate", "/data/a", *ask(server.url, ",retries=2"))
    wanted = (COMPOSED / "blocklocations-three.expected.tsv").read_text()
    assert blocks(done.stdout) == blocks(wanted)


def test_a_stall_times_out(sheaf, serve):
    url = serve(lambda request: STALL).url.replace("//", "//me:secret@")
    line = sheaf.error("locate", "/a", *ask(url, ",timeout=0.2,retries=1"), status=3)
    assert "is down" in line and "timed out" in line.lower() and "secret" not in line


def test_retries_are_bounded(sheaf, serve):
    server = serve(lambda request: STANDBY)
    line = sheaf.error("locate", "/a", "/b", *ask(server.url, ",retries=1"), status=3)
    assert "state standby" in line and len(server.requests) == 2


def test_failover_finds_the_active_server_and_keeps_to_it(sheaf, serve, refusing_url):
    standby, active = serve(lambda request: STANDBY), serve(lambda request: BLOCKS)
    urls = f"{refusing_url} {standby.url} {active.url}"
    sheaf("locate", "/a", "/b", "/c", *ask(urls, ",retries=0"))
    assert (len(standby.requests), len(active.requests)) == (1, 3)


def test_planning_stops_or_goes_on_when_the_service_is_down(sheaf, serve, refusing_url):
    sheaf.write("t.csv", "command,inputs\ntrue,/a\n")
    plan = "plan", "t.csv", *ask(refusing_url, ",retries=0")
    line = sheaf.error(*plan, status=3)
    assert "is down" in line and "placement.if_down=ignore" in line
    assert sheaf.json(*plan, "-s", "placement.if_down=ignore")["jobs"][0]["hosts"] == []


def test_only_http_is_spoken(sheaf):
    assert "expected http://" in sheaf.error("locate", "/a", *ask(f"file://{sheaf.dir}"))


@pytest.mark.parametrize("subject, trusted, accepted", [
    ("IP:127.0.0.1", True, True),
    ("IP:127.0.0.1", False, False),
    ("DNS:other.example", True, False),
])
def test_certificates_are_verified(sheaf, serve, subject, trusted, accepted):
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-nodes", "-subj", "/CN=test",
                    "-pkeyopt", "ec_paramgen_curve:P-256", "-addext", f"subjectAltName={subject}",
                    "-keyout", "key.pem", "-out", "cert.pem"],
                   cwd=sheaf.dir, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(sheaf.dir / "cert.pem", sheaf.dir / "key.pem")
    server = serve(lambda request: BLOCKS, tls)
    done = sheaf("locate", "/a", *ask(server.url, ",ca_file=cert.pem" if trusted else ""),
                 status=0 if accepted else 2)
    assert ("cannot verify the certificate" in done.stderr) != accepted
    assert len(server.requests) == accepted
