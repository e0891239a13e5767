"""Text as the words that the index holds and that a prompt asks for."""

import re

from cells.nachos.keys import CJK, fold

MOST_TERMS = 64
PROMPT_CHARS = 20_000

# Words that say nothing of a topic: grammar, and the small talk of a prompt.
STOP_WORDS = frozenset(
    """
    a about above after again against all also am an and any are aren as at be because been before being
    below between both but by can could couldn d did didn do does doesn doing don down during each either
    else few for from further had hadn has hasn have haven having he her here hers herself him himself his
    how i if in into is isn it its itself just let ll m may me might more most much must my myself no nor
    not now of off on once only or other our ours out over own re s same shall she should shouldn so some
    such t than that the their theirs them themselves then there these they this those through to too under
    until up us ve very was wasn we were weren what when where which while who whom whose why will with won
    would wouldn you your yours ahead continue hello hey hi ok okay please sure thank thanks yeah yes
    什么 怎么 如何 我们 你们 他们 可以 一下 一个 这个 那个 是否 请问 谢谢 好的 继续 的 了 是 我 你 吗 呢
    """.split()
)

# The stemmer only cuts endings, so it cannot join these to their verbs.
IRREGULAR = dict(
    pair.split(":")
    for pair in """ate:eat began:begin begun:begin bought:buy broke:break broken:break brought:bring built:build
    came:come caught:catch chose:choose chosen:choose drawn:draw drew:draw driven:drive drove:drive felt:feel
    flew:fly forgot:forget forgotten:forget found:find froze:freeze frozen:freeze gave:give given:give gone:go
    got:get grew:grow heard:hear held:hold hid:hide hidden:hide hung:hang kept:keep knew:know known:know led:lead
    lost:lose made:make meant:mean met:meet paid:pay ran:run said:say saw:see seen:see sent:send shown:show
    sold:sell spent:spend spoke:speak taken:take taught:teach thought:think threw:throw thrown:throw told:tell
    took:take went:go written:write wrote:write""".split()
)


def indexed(text: str) -> str:
    """Text for SQLite's tokenizer, which knows neither C++ nor scripts without spaces."""
    text = re.sub(
        r"(?<=[a-z])(\+\+|#)(?!\w)", lambda sign: "sharp" if sign[0] == "#" else "plusplus", fold(text)
    )
    text = "".join([IRREGULAR.get(piece, piece) for piece in re.split("([a-z]+)", text)])
    return text if text.isascii() else re.sub(f"[{CJK}]+", _bigrams, text)


def query_words(prompt: str) -> list[str]:
    """The prompt's meaningful words in order; of a long prompt, those at its start and end."""
    if len(prompt) > PROMPT_CHARS:
        prompt = f"{prompt[: PROMPT_CHARS // 2]} {prompt[-PROMPT_CHARS // 2 :]}"
    words: list[str] = []
    previous = ""
    for word in re.findall(
        r"[^\s!-/:-@\[-`{-\xbf\u2000-\u206f\u3000-\u303f\uff00-\uff0f\uff1a-\uff20]+", indexed(prompt)
    ):
        run_end = len(word) == 1 and not word.isascii() and len(previous) == 2 and previous.endswith(word)
        grammar = min(word) >= "\u3040" and max(word) <= "\u309f"  # hiragana alone
        if (
            word not in STOP_WORDS
            and not run_end
            and not grammar
            and word.isprintable()
            and word[0].isalnum()
        ):
            words.append(word[:100])
        previous = word
    words = list(dict.fromkeys(words))
    return words if len(words) <= MOST_TERMS else words[: MOST_TERMS // 2] + words[-MOST_TERMS // 2 :]


def is_one_ideograph(word: str) -> bool:
    return len(word) == 1 and not word.isascii() and re.match(f"[{CJK}]", word) is not None


def _bigrams(run: re.Match[str]) -> str:
    text = run[0]
    # The last character stands alone, so that every character starts a token.
    return f" {' '.join([text[i : i + 2] for i in range(len(text))])} "
