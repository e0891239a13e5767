"""Lists of words for ranking. They are English, but for a few Chinese stop words."""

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

# Words that a developer may say of any task. They count for little, unlike stop words, which count for nothing.
COMMON_WORDS = frozenset(
    """
    actually add already always another anything awesome back bad better bit call change check code come commit
    cool correct create current different done double even ever every everything file find fine first fix get
    give go good great help hmm idea implement instead issue keep know last lgtm like look lot make maybe mean
    need never new next nice nope nothing oh old one open part perfect point problem proceed push put quick
    really right run say second see seem show something sorry start still stuff take tell thing think time today
    try two update use wait want way well work wrong yep yet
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
