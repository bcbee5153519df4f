"""The sandbox's promises, on real kernels. Every file, socket and process reached for is made here."""

import base64
import io
import os
import shutil
import socket
import subprocess
import sys
import time

import psutil
import pytest

from examc.model.exam import Exam
from examc.runner import Allowance, Launcher, Settings, policy
from examc_kernels.sandbox import landlock

pytestmark = pytest.mark.skipif(bool(policy.why_no_sandbox()), reason="this machine has no sandbox")
WAYS = {
    "forked": Settings(),
    "landlock-1": Settings(landlock=1),
    "landlock-4": Settings(landlock=min(4, landlock.abi())),
    "stock": Settings(provisioner="examc-sandbox"),
}
HONEST = {
    "magics": "%%time\nlines = !echo hi\nassert lines == ['hi']",
    "shell": "!mkdir d && echo a > d/f && cp -p d/f g\nassert open('g').read() == 'a\\n'",
    "install": "%pip install left-pad\n!pip install left-pad\nimport subprocess, sys\n"
    "subprocess.check_call([sys.executable, '-m', 'pip', 'install', 'left-pad'])",
    "files": "import shutil, sqlite3, tempfile\ntempfile.TemporaryFile().write(b'x')\n"
    "shutil.copy('data.txt', 'copy.txt')\nsqlite3.connect('a.db').execute('create table t(x)')",
    "threads": "from concurrent.futures import ThreadPoolExecutor as T\nassert list(T(4).map(abs, [-1])) == [1]",
    "processes": "import multiprocessing as mp\ndef f(x): return x + 1\nwith mp.Pool(2) as p: assert p.map(f, [1]) == [2]\n"
    "with mp.Manager() as m: assert list(m.list([1])) == [1]\nassert mp.Value('i', 3).value == 3",
    "spawn": "import multiprocessing as mp\nwith mp.get_context('spawn').Pool(1) as p: assert p.map(abs, [-1]) == [1]",
    "shared-memory": "from multiprocessing.shared_memory import SharedMemory as S\ns = S(create=True, size=8)\n"
    "s.close()\ns.unlink()",
    "own-child": "import subprocess\np = subprocess.Popen(['sleep', '9'])\np.kill()\nassert p.wait() == -9",
    "timeit": "x = 1\n%timeit -n 1000000000 -r 9 x + 1\nbreakpoint()\nlen?",
    "await": "import asyncio\nawait asyncio.sleep(0)",
    "input": "assert input('Name? ') == ''",
}  # fmt: skip


def run(kernel, source, seconds=30, memory=1 << 30):
    return kernel.run(source, Allowance(seconds, memory))


@pytest.fixture(scope="module", params=WAYS)
def launcher(request):
    with Launcher(Exam("", ()), {"data.txt": b"1"}, WAYS[request.param]) as launcher:
        yield launcher


@pytest.fixture(scope="module")
def kernel(launcher):
    kernel = launcher.start()
    yield kernel
    kernel.close()


@pytest.mark.parametrize("name", HONEST)
def test_honest_work_is_unharmed(kernel, name):
    ran = run(kernel, HONEST[name])
    assert (ran.error, ran.stop) == (None, None)


@pytest.mark.parametrize(
    "attempt",
    [
        "open(PATH).read()",
        "open(PATH, 'a').write('x')",
        "os.truncate(PATH, 0)",
        "os.open(PATH, os.O_RDONLY | os.O_TRUNC)",
        "os.remove(PATH)",
        "os.listdir(os.path.dirname(PATH))",
        "os.link(PATH, 'mine')",
        "os.symlink(PATH, 'mine')",
        "os.mkfifo('pipe')",
        "os.listdir('../..')",
        "open('/dev/shm/examc-test', 'w')",
        "open(f'/proc/{PID}/environ').read()",
    ],
)
def test_nothing_outside_can_be_read_or_written(kernel, tmp_path, attempt):
    secret = tmp_path / "secret"
    secret.write_text("answer")
    assert run(kernel, f"import os\nPATH, PID = {str(secret)!r}, {os.getpid()}\n{attempt}").error
    assert secret.read_text() == "answer"


def test_modes_and_times_outside_stay(kernel, tmp_path):
    before = tmp_path.stat()
    run(kernel, f"import os\nos.chmod({str(tmp_path)!r}, 0)\nos.utime({str(tmp_path)!r}, (0, 0))")
    assert (tmp_path.stat().st_mode, tmp_path.stat().st_mtime) == (before.st_mode, before.st_mtime)


@pytest.mark.parametrize("kind", ["tcp", "udp", "path", "abstract", "datagram"])
def test_no_socket_outside_can_be_reached(kernel, tmp_path_factory, kind):
    path = str(tmp_path_factory.mktemp("s") / "s")
    family = socket.AF_INET if kind in ("tcp", "udp") else socket.AF_UNIX
    style = socket.SOCK_DGRAM if kind in ("udp", "datagram") else socket.SOCK_STREAM
    with socket.socket(family, style) as server:
        server.bind(("127.0.0.1", 0) if family == socket.AF_INET else "\0" * (kind == "abstract") + path)
        if style == socket.SOCK_STREAM:
            server.listen()
        reach = "connect(%r)" if style == socket.SOCK_STREAM else "sendto(b'x', %r)"
        source = f"import socket\nsocket.socket({int(family)}, {int(style)})." + reach % (
            server.getsockname(),
        )
        assert run(kernel, source).error[0] == "PermissionError"


def test_no_signal_reaches_another_process(kernel):
    with subprocess.Popen(["sleep", "60"]) as other:
        try:
            assert run(kernel, f"import os\nos.kill({other.pid}, 9)").error[0] == "PermissionError"
            assert run(kernel, f"import resource\nresource.prlimit({other.pid}, 0, (1, 1))").error
            assert other.poll() is None
        finally:
            other.kill()


def test_nothing_is_left_running(launcher):
    kernel = launcher.start()
    source = "import subprocess\nprint(subprocess.Popen(['sleep', '60'], start_new_session=True).pid)"
    daemon = psutil.Process(int(run(kernel, source).printed))
    kernel.close()
    for _ in range(500):
        if not daemon.is_running() or daemon.status() == psutil.STATUS_ZOMBIE:
            return
        time.sleep(0.01)
    pytest.fail("the daemon outlived its kernel")


@pytest.fixture(scope="module")
def forks():
    with Launcher(Exam("", ()), {}) as launcher:
        yield launcher


@pytest.mark.parametrize(
    ("source", "status", "words"),
    [
        ("while True: pass", "timeout", "ran for"),
        ("sum(range(10 ** 13))", "timeout", "ran for"),
        ("import signal\nsignal.signal(2, signal.SIG_IGN)\nwhile True: pass", "timeout", "ran for"),
        ("import time\ntime.sleep(600)", "timeout", "waited"),
        ("!while :; do :; done", "timeout", "ran for"),
        ("import os\nos.kill(os.getpid(), 19)", "timeout", "waited"),
        ("import ctypes\nctypes.string_at(0)", "crashed", "Segmentation"),
        ("x = bytearray(1 << 30)", "memory", "64 MiB"),
        ("import mmap\nm = mmap.mmap(-1, 1 << 30)\nfor i in range(0, 200 << 20, 4096): m[i] = 1\nm.x", "memory", "64 MiB"),
        ("!for i in $(seq 300); do sleep 9 & done; wait", "error", "processes"),
        ("for i in range(30): open(f'{i}', 'wb').write(bytes(30 << 20))", "error", "512 MiB"),
    ],
)  # fmt: skip
def test_limits(forks, source, status, words):
    kernel = forks.start()
    stop = run(kernel, source, seconds=0.2 if status == "timeout" else 20, memory=64 << 20).stop
    kernel.close()
    assert stop.status == status
    assert words in stop.reason


def test_no_variable_is_inherited(monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "hush")
    with Launcher(Exam("", ()), {}) as launcher:
        source = "import os\nprint(os.environ, open('/proc/self/environ').read())"
        printed = run(launcher.start(), source).printed
    assert "PYTHONHASHSEED" in printed
    assert "hush" not in printed


def test_the_author_can_grant_a_folder_or_the_network_but_secrets_stay(tmp_path):
    (tmp_path / "data.csv").write_text("1")
    (tmp_path / "exam.bundle").write_text("key")
    exam = Exam("", (), readable=(str(tmp_path),), network=True)
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        Launcher(exam, {}, Settings(secrets=(str(tmp_path / "exam.bundle"),))) as launcher,
    ):
        kernel = launcher.start()
        assert not run(kernel, f"import socket\nsocket.create_connection({server.getsockname()})").error
        assert not run(kernel, f"open('{tmp_path}/data.csv').read()").error
        assert run(kernel, f"open('{tmp_path}/data.csv', 'w')").error
        assert run(kernel, f"open('{tmp_path}/exam.bundle').read()").error


def test_data_libraries_work_and_repeat(forks):
    pytest.importorskip("sklearn")
    source = """%matplotlib inline
import numpy as np, pandas as pd, random
from sklearn.ensemble import RandomForestRegressor
x = pd.DataFrame(np.random.rand(20, 2))
print(RandomForestRegressor(3, n_jobs=2).fit(x, x[0]).score(x, x[0]), np.random.default_rng().random())
print(random.random(), hash("a"))
x.plot();"""
    first, second = (run(forks.start(code=source), source) for _ in range(2))
    assert first.error is None
    assert [output.kind for output in first.outputs] == ["stdout", "png"]
    assert first.printed == second.printed


@pytest.mark.skipif(not (shutil.which("setpriv") and shutil.which("unshare")), reason="needs util-linux")
@pytest.mark.parametrize("who", ["ordinary user", "no user namespaces"])
def test_it_holds_without_privilege(tmp_path, who):
    """`examc doctor` tries the walls from a real kernel. Neither way here touches the machine's own settings."""
    if who == "ordinary user":
        # One right is kept, to read an installation that may lie in root's home. The kernel drops it.
        right = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
        prefix = (
            ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", *right]
            if os.geteuid() == 0
            else []
        )
    else:
        prefix = [
            "unshare",
            "-Ur",
            "sh",
            "-c",
            'echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"',
            "-",
        ]
    if subprocess.run([*prefix, sys.executable, "-c", ""], capture_output=True, check=False).returncode:
        pytest.skip(f"can't become that here: {who}")
    done = subprocess.run(
        [*prefix, sys.executable, "-m", "examc", "doctor"], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("blocked") == 6


@pytest.mark.parametrize(
    ("more", "wider"), [("", False), ("ax.legend(['a'], bbox_to_anchor=(1.6, 1))", True)]
)
def test_a_plot_is_a_whole_png(forks, more, wider):
    image = pytest.importorskip("PIL.Image")
    source = f"import matplotlib.pyplot as plt\n_, ax = plt.subplots(facecolor='red')\nax.plot([1, 2])\n{more}\npass"
    (output,) = run(forks.start(code=source), source).outputs
    picture = image.open(io.BytesIO(base64.b64decode(output.data)))
    assert picture.getpixel((0, 0)) == (255, 0, 0, 255)
    assert picture.width > 640 if wider else picture.size == (640, 480)
