"""The readers of text, JSONL, wiki dumps and token files."""

import gzip
from contextlib import suppress
from pathlib import Path

from fuzz.targets import KEPT, one_of, saved
from leantok.corpus.readers.lines import check_utf8, decode_documents, document_ends
from leantok.corpus.readers.texts import DOCUMENTS, read_texts
from leantok.corpus.token_files.reading import TokenFile, file_names
from leantok.corpus.wiki.articles import read_wiki
from leantok.corpus.wiki.wikitext import clean_wikitext

TEXT = "ภาษาไทย 中文\r\n\n  second 🙂\n".encode()
RECORDS = '{"text": "ไทย\\ud83d", "id": [1]}\n\n{"text": ""}'.encode()
WIKITEXT = b"== A ==\n'''b''' [[c|d]] {{e|f}}<ref>g</ref> &amp; <nowiki>h</nowiki>\n{|\n|i\n|}\n-{zh-cn:j}- [//k l]"
DUMP = b"<mediawiki><page><title>A</title><ns>0</ns><id>1</id><revision><text>a</text></revision></page></mediawiki>"
BETWEEN_FILES = b"\n--\n"


def lines(data):
    try:
        text = data.decode()
    except UnicodeDecodeError:
        assert check_utf8(data) == -1
        return
    assert check_utf8(data) == text.count("\n")
    for paragraphs in (False, True):
        assert text.startswith("".join(decode_documents(data, document_ends(data, paragraphs))))


def plain_text(data):
    with saved({"a.txt": data}) as path, suppress(ValueError):
        texts = read_texts(path, documents=DOCUMENTS[len(data) % 3], encoding="utf-8")
        assert b"".join(batch.data for batch in texts.batches(7, len)) == data


def jsonl(data):
    with saved({"a.jsonl.gz" if data.startswith(b"\x1f") else "a.jsonl": data}) as path, suppress(ValueError):
        texts = read_texts(path)
        assert list(texts) == [text for shard in texts.shards(16) for text in shard]


def wikitext(data):
    text = clean_wikitext(data.decode(errors="replace"))
    assert "\n\n" not in text
    assert not any(character < " " and character not in "\t\n" for character in text)


def dump(data):
    with saved({"a.xml": data}) as path, suppress(ValueError):
        assert all(article.text for article in read_wiki(path))


def token_file(data):
    files = dict(zip(file_names("tokens.bin"), data.split(BETWEEN_FILES), strict=False))
    with saved(files) as path, suppress(ValueError, FileNotFoundError):
        tokens = TokenFile.open(path, vocab_size=256)
        assert all(tokens.document(index).max(initial=0) < 256 for index in range(len(tokens.offsets) - 1))


def kept_token_file():
    return [BETWEEN_FILES.join(Path(name).read_bytes() for name in file_names(KEPT / "tokens-v1.bin"))]


TARGETS = {
    "corpora": one_of(
        (lines, lambda: [TEXT, TEXT * 9]),
        (plain_text, lambda: [TEXT, TEXT + b"a", TEXT + b"ab"]),
        (jsonl, lambda: [RECORDS, gzip.compress(RECORDS)]),
        (wikitext, lambda: [WIKITEXT]),
        (dump, lambda: [DUMP]),
    ),
    "token-file": (token_file, kept_token_file),
}
