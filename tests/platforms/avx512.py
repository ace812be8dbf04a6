"""Usage: python -m tests.platforms.avx512 [TEXT_FILE], in a checkout that this Python has built.

Runs the kernels on an emulated processor with AVX-512, where their results must equal the portable bodies' here.
QEMU has no AVX-512, so Bochs boots a Linux that holds this Python. It needs Debian's bochs, bochs-term, bochsbios,
vgabios, isolinux, syslinux-common, genisoimage, cpio and busybox-static, and fetches Debian's kernel.
"""

import difflib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.platforms.fingerprint import SAMPLE

WORK = Path("build/avx512").resolve()
UNNEEDED = shutil.ignore_patterns("site-packages", "test", "tests", "idlelib", "config-*", "*.opt-?.pyc", "ensurepip")
DEPENDENCIES = "numpy", "numpy.libs", "filelock", "regex", "tqdm"
TIME_LIMIT = 3600  # seconds; it takes about three minutes

INIT = """#!/bin/busybox sh
/bin/busybox mount -t proc proc /proc
/bin/busybox mount -t devtmpfs dev /dev
cd /tree
{python} -m tests.platforms.fingerprint text.txt 2>&1 | /bin/busybox sed 's/^/RESULT /'
{python} -c 'from leantok._native.simd import levels; print("LEVEL", levels.current())'
/bin/busybox sleep 1
/bin/busybox poweroff -f
"""
BOOT = """default linux
label linux
kernel /vmlinuz
append initrd=/initrd console=ttyS0 quiet mitigations=off clearcpuid=xsaves,xsavec,pku,fsrm
"""
MACHINE = """
cpu: model=corei7_icelake_u, ips=200000000
memory: guest=2048, host=2048
ata0-master: type=cdrom, path=boot.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=console.txt
display_library: term
sound: driver=dummy
log: bochs.log
"""


def linux_kernel():
    if not (WORK / "kernel").exists():
        depends = subprocess.check_output(["apt-cache", "depends", "linux-image-cloud-amd64"], text=True)
        subprocess.run(["apt-get", "download", re.search(r"Depends: (\S+)", depends)[1]], cwd=WORK, check=True)
        subprocess.run(["dpkg", "-x", next(WORK.glob("linux-image*.deb")), WORK / "kernel"], check=True)
    return next(WORK.glob("kernel/boot/vmlinuz-*"))


def fill_root(root, text):
    """Python and the libraries that it loads keep their paths; the packages go to /tree."""
    python = Path(sys.executable).resolve()
    stdlib, site = Path(sysconfig.get_path("stdlib")), Path(sysconfig.get_path("platlib"))
    shutil.copytree(stdlib, root / stdlib.relative_to("/"), ignore=UNNEEDED)
    for folder in Path("leantok"), Path("leantok_train"), *(site / name for name in DEPENDENCIES):
        shutil.copytree(folder, root / "tree" / folder.name, ignore=UNNEEDED)
    shutil.copytree("tests/platforms", root / "tree/tests/platforms")
    shutil.copy(text, root / "tree/text.txt")
    subprocess.run([python, "-m", "compileall", "-qq", root / "tree"], check=True)
    needed = subprocess.run(["ldd", python, *root.rglob("*.so")], capture_output=True, text=True).stdout
    for file in {str(python), "/bin/busybox", *re.findall(r"(/\S+) \(0x", needed)}:
        if not file.startswith(str(root)):
            (root / file[1:]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, root / file[1:])
    for folder in "proc", "dev", "tmp":
        (root / folder).mkdir(exist_ok=True)
    (root / "init").write_text(INIT.format(python=python))
    (root / "init").chmod(0o755)


def make_disc(text):
    root, disc = WORK / "root", WORK / "disc"
    for folder in root, disc:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
    fill_root(root, text)
    subprocess.run("find . | cpio --quiet -o -H newc > ../disc/initrd", shell=True, cwd=root, check=True)
    shutil.copy(linux_kernel(), disc / "vmlinuz")
    shutil.copy("/usr/lib/ISOLINUX/isolinux.bin", disc)
    shutil.copy("/usr/lib/syslinux/modules/bios/ldlinux.c32", disc)
    (disc / "isolinux.cfg").write_text(BOOT)
    bootable = ["-b", "isolinux.bin", "-no-emul-boot", "-boot-load-size", "4", "-boot-info-table"]
    subprocess.run(["genisoimage", "-quiet", "-o", WORK / "boot.iso", *bootable, disc], check=True)


def boot():
    """What the emulated machine prints. Debian's Bochs starts in its debugger, where `c` lets it run."""
    (WORK / "bochsrc").write_text(MACHINE)
    (WORK / "console.txt").write_text("")
    terminal = {**os.environ, "TERM": "vt100"}
    subprocess.run(["bochs", "-q"], input=b"c\n", cwd=WORK, env=terminal, capture_output=True, timeout=TIME_LIMIT)
    return (WORK / "console.txt").read_text(encoding="utf-8", errors="replace")


def main(text=SAMPLE):
    command = [sys.executable, "-m", "tests.platforms.fingerprint", text]
    expected = subprocess.check_output(command, env={**os.environ, "LEANTOK_SIMD": "portable"}, text=True).splitlines()
    make_disc(text)
    console = boot()
    if "LEVEL avx512" not in console:
        sys.exit(f"the emulated machine did not run with AVX-512; see {WORK}/console.txt and bochs.log")
    if differences := list(difflib.unified_diff(expected, re.findall(r"^RESULT (.*)", console, re.M), lineterm="")):
        sys.exit("\n".join(differences))
    print(f"{len(expected)} results with AVX-512 equal the portable bodies'")


if __name__ == "__main__":
    main(*sys.argv[1:])
