"""Which encoding a text file was saved in."""

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_SAMPLE_BYTES = 64 * 2**10
_DOUBLE_BYTE = {
    # Each code page, and the lead and trail bytes of the characters in everyday use.
    "cp949": rb"[\xa1\xa3\xb0-\xc8][\xa1-\xfe]",
    "gb18030": rb"[\xa1\xa3\xb0-\xd7][\xa1-\xfe]",
    "cp932": rb"[\x81-\x83\x88-\x98][\x40-\xfc]",
    "cp950": rb"[\xa1\xa4-\xc6][\x40-\xfe]",
}


def unicode_form(head: bytes) -> str | None:
    """From a byte-order mark, or from the zero bytes that UTF-16 gives to digits and separators."""
    if marked := next((form for mark, form in _MARKS if head.startswith(mark)), None):
        return marked
    even, odd = head[0:4096:2], head[1:4096:2]
    for zeros, others, form in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if zeros.count(0) > len(zeros) / 4 and others.count(0) < zeros.count(0) / 4:
            return form
    return None


def is_mostly_utf8(data: bytes) -> bool:
    """A log with a damaged character or two is still UTF-8."""
    if data.isascii():
        return True
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(data)
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return text.count("\ufffd") * 2 < max(1, beyond_ascii)


def code_page(data: bytes) -> str:
    """The likeliest Windows code page of text that is not UTF-8."""
    if declared := _declared(data):
        return declared
    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())[:_SAMPLE_BYTES]
    if _is_latin(sample):
        # Polish and Czech letters land on signs such as ³ and ¹ inside words.
        central = re.search(rb"[A-Za-z][\x8f\x9d\x9f\xa5\xb3\xb9\xbe\xbf\xec][a-z\xf8]", sample)
        return "cp1250" if central else "cp1252"
    fitting = [page for page, common in _DOUBLE_BYTE.items() if _everyday_share(sample, page, common) > 0.9]
    if fitting and not _reads_as_words(sample, "cp1251"):
        return fitting[0]
    return _detected(sample)


def _declared(data: bytes) -> str | None:
    match = re.match(
        rb"""\s*<\?xml[^>]*encoding=["']((?:windows|iso|shift|gb|big|euc|koi|cp)[\w-]*)""", data, re.I
    )
    try:
        return codecs.lookup(match[1].decode()).name if match else None
    except LookupError:
        return None


def _is_latin(sample: bytes) -> bool:
    """Accents and signs come singly or in pairs, where other scripts fill whole words."""
    runs = re.findall(rb"[\x80-\xff]+", sample)
    in_long_runs = sum(len(run) for run in runs if len(run) > 2)
    japanese = len(re.findall(rb"(?:[\x81-\x83\x88-\x98][\x40-\xfc]){3}", sample))
    return not japanese and in_long_runs * 4 <= sum(map(len, runs))


def _everyday_share(sample: bytes, page: str, common: bytes) -> float:
    wide = [char for char in sample.decode(page, "replace") if not char.isascii()]
    return sum(bool(re.fullmatch(common, char.encode(page, "replace"))) for char in wide) / max(1, len(wide))


def _reads_as_words(sample: bytes, page: str) -> bool:
    """Only a word's first letter is a capital, unless all are."""
    words = re.findall(r"[^\x00-\x7f]+", sample.decode(page, "replace"))
    return sum(word.isalpha() and word[1:] == word[1:].lower() for word in words) > 0.8 * len(words)


def _detected(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    pages = [*_DOUBLE_BYTE, "cp1251", "cp1253", "cp1255", "cp1256", "cp874", "cp1250", "cp1252"]
    best = from_bytes(sample, cp_isolation=pages).best()
    if len(sample) < 400 and _reads_as_words(sample, "cp1251"):
        return "cp1251"  # too little text for statistics
    return best.encoding if best else "cp1252"
