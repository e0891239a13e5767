"""When two titles are the same."""

import re
import unicodedata

# Han, kana and Hangul, which are written without spaces or searched without them.
CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"

# A mark is punctuation where a sentence would have it. Elsewhere it is part of a word: v1.2, .env, $?, int[].
_BREAKS = r"""(?x)
        (?: [\s;"“”„«»…–—¿¡。、，；：！？（）「」『』【】،؛؟।] | [(\[](?![)\]]) | (?<![(\[])[)\]]
          | (?<!\d), | ,(?!\d) | (?<=[^\s-])-(?!-)
          | (?<=[^\s$*./?!:-])[.:!?-]++(?![^\s,;")\]”»])  # at the end of a word
          | (?<=\s)(?:[:-](?=\s)|[?!](?!\S))                # set off by spaces
        )++"""


def fold(text: str) -> str:
    """Text without its case or its choice of composed and decomposed accents."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", text.casefold())


def slug(title: str) -> str:
    """The key of a title, in any script. C++ and C# keep their signs."""
    folded = fold(title)
    if folded.replace(" ", "").isalnum() and folded.isascii():
        return "-".join(folded.split())
    words = [word for word in re.split(_BREAKS, re.sub("['‘’]", "", folded)) if word]
    key = re.sub("-?([/&|])-?", r"\1", "-".join(words)) or "-".join(folded.split())
    if key.isascii():
        return key
    return re.sub(f"(?<=[{CJK}])-|-(?=[{CJK}])", "", key)


def nodecode_key(title: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", title.lower())) or "untitled"
