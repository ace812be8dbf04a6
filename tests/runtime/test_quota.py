import pytest

from leantok._runtime import quota
from leantok._runtime.threads import thread_count

VERSION_1 = "5:cpuset:/other\n4:cpu,cpuacct:/docker/1f3a\n0::/\n"


@pytest.mark.parametrize(
    ("groups", "files", "cpus"),
    [
        ("0::/\n", {"cpu.max": "150000 100000\n"}, 2),
        ("0::/\n", {"cpu.max": "10000 100000\n"}, 1),
        ("0::/\n", {"cpu.max": "max 100000\n"}, None),
        ("0::/pod/app\n", {"pod/cpu.max": "300000 100000", "pod/app/cpu.max": "800000 100000"}, 3),
        ("0::/pod/app\n", {"other/cpu.max": "100000 100000"}, None),
        (VERSION_1, {"cpu/cpu.cfs_quota_us": "200000\n", "cpu/cpu.cfs_period_us": "50000\n"}, 4),
        (VERSION_1, {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, None),
        ("", {}, None),
    ],
)
def test_the_tightest_quota_counts(tmp_path, groups, files, cpus):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()} | {"proc/self/cgroup": groups}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert quota.cpu_quota(str(tmp_path)) == cpus


def test_the_quota_caps_only_the_default(monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    for cpus, expected in (3, 3), (100, 64), (None, 64):
        monkeypatch.setattr(quota, "cpu_quota", lambda cpus=cpus: cpus)
        assert (thread_count(None), thread_count(8)) == (expected, 8)
