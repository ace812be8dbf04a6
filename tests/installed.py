"""The main job on an installed leantok, with nothing but its own dependencies: `python tests/installed.py`."""

import pickle
import tempfile
from pathlib import Path

import numpy

import leantok

SAMPLE = Path(__file__).parent.parent / "demo" / "sample.txt"

assert leantok.segment("ฉันรักภาษาไทย") == ["ฉัน", "รัก", "ภาษาไทย"]
assert leantok.segment("我们喜欢读书") == ["我们", "喜欢", "读书"]
assert "".join(leantok.segment("ฉันรักภาษาไทย 🙂", "th", engine="learned", repair=True)) == "ฉันรักภาษาไทย 🙂"
text = SAMPLE.read_bytes().decode()
tokenizer = leantok.train_bpe(leantok.read_texts(SAMPLE), 600, pattern="marks", words="th", threads=2)
with tempfile.TemporaryDirectory() as folder:
    tokenizer.save(Path(folder, "tokenizer.json"))
    loaded = pickle.loads(pickle.dumps(leantok.Tokenizer.load(Path(folder, "tokenizer.json"))))
    leantok.encode_files(loaded, [SAMPLE], Path(folder, "tokens.bin"))
    ids = numpy.fromfile(Path(folder, "tokens.bin"), "<u2").tolist()
assert ids == tokenizer.encode(text) and loaded.decode(ids) == text
print("leantok", leantok.__version__, "works from", Path(leantok.__file__).parent)
