"""English words that name nothing in particular. Each list stands for its inflections too."""

import functools
import re

from margent_daemon.text.words import STOP_WORDS

# No concept holds one of these.
_FILLER = """
able absent across actual additional ago ahead almost alone along already although always among
another anymore anyone anyway anywhere appropriate around available away back bad bar basic baz
behind below besides best better beyond big blah broken careful certain clear common complete
comprehensive convenient cool correct couple current def despite different done down due during
earlier earliest easier easy eight else empty enough entire equivalent especially etc even ever
every everyone everything exact except extra false far fast faster few fine first five foo former
four further general given good great happy hard hello hence here hey hi hmm however huge important
inside instead large larger last later latest latter least less like likely little lol long longer
lot main maybe missing multiple myself near nearest necessary neither never new newer next nice nine
nobody none nope normal nothing null obvious often oh ok okay old older optional others otherwise
ourselves outside particular past per perfect perhaps plus possible present pretty previous prior
proper quick quite rather ready real reasonable recent redacted regardless relevant right second
self seven several similar simple since single six slow small smaller someone sometimes soon sorry
specific still stuff suitable sure ten thank themselves therefore thing third though three
throughout thus today together tomorrow toward true twice two unique unless unlike useful usual
various versus via vs well whereas whichever whole without worse wrong yeah yep yesterday yourself
"""
_VERBS = """
accept achieve adapt add adjust affect agree allow appear apply ask assume avoid became become begin
begun believe belong break bring broke brought built came carry cause choose chose chosen come
confirm consider consist contain continue convert create decide define delete depend describe
determine differ disable discuss enable ensure examine exceed exist expect expire explain fail fall
feel find finish fix follow forget found gave generate get give go goes gone got guess handle happen
hear held help hold identify ignore implement improve include indicate inspect install introduce
investigate involve keep kept knew know known lead learn leave left let live look lose made make
mean meant mention modify move need occur omit override pass perform pick prefer prevent proceed
produce provide put raise ran reach read receive recommend reduce refer refuse rely remain remember
remove rename replace represent require retrieve return run said saw say see seem seen send sent
serve set show shown sit sound speak specify start stay stop suggest supersede suppose take taken
talk tell think thought told took try turn understand use verify wait want went wish work write
written wrote
"""
# These may be part of a concept, but are none alone.
_VAGUE = """
access action advantage alternative amount answer approach area argument attempt base behavior
behaviour bit bottom bug call case change check choice class code command consequence content copy
count course data date day default detail difference directory edit effect end entry error example
fact feature file folder form format full function goal half hand high hour id idea information
input instance issue item job key kind level limit line link list load local low matter method mind
minute moment month morning name need note number object open option output page part path people
person piece place plan point problem process project purpose quarter question reason rest result
rule section sense short side situation size solution sort source state step string summary support
system task term test text time todo top total type update usage user value version way week word
world year
"""
# Every software project has these, so a name made of them alone is none of its own.
_TRADE = """
analysis api app architecture array assertion backend backward block boolean branch bugfix build
button changelog ci clean cli column comment commit compatibility compile compiler component config
configuration conflict const constant context core coverage critical css debug decision dependency
design dev diff doc document documentation dr edge element excellent existing exit export failure
field final finding fix flag flow formatting frontend git github handler header helper highest html
http implementation import improvement index initial insight integration interface json lint linter
log logic loop major manual markdown master md medium merge message minor mode module outcome
overview package parallel parameter pattern phase picture pr pre priority progress prop property
pull push quality readme recommendation refactor reference regression repo repository request
response review risk root round row scenario script setup severity signature simplest site smart
snippet source spec standard status structure style successful suggestion suite table thorough tl
tree typecheck ui unit url util utility variable verdict verification warning worth yaml
"""
_NOUNS_LIKE_ADVERBS = "assembly anomaly family reply supply tally"
_NOUNS_LIKE_PARTICIPLES = "feed seed speed embed"

DETERMINERS = frozenset("a an the each every our your their its my".split())  # noqa: SIM905
BEFORE_NOUNS = DETERMINERS | {"about", "for", "from", "in", "of", "on", "with"}
# After one of these comes a verb.
BEFORE_VERBS = frozenset(
    """to i we you they he she it who which that can cannot could will would should must may might
    shall not never always please then also don't doesn't didn't won't can't let's i'll we'll you'll
    i'm we're you're it's""".split()  # noqa: SIM905
)


def _inflected(words: str, *endings: str) -> frozenset[str]:
    def forms(word: str) -> list[str]:
        bases = (word, word.removesuffix("e"), word + word[-1])
        plurals = [word + "s", word + "es", word[:-1] + "ies"]
        return [word, *plurals, *(base + ending for base in bases for ending in endings)]

    return frozenset(form for word in words.split() for form in forms(word))


_JUNK = (STOP_WORDS | _inflected(_FILLER) | _inflected(_VERBS, "ing")) - {"settings", "setting"}
_EXCEPTIONS = _inflected(f"{_NOUNS_LIKE_ADVERBS} {_NOUNS_LIKE_PARTICIPLES}")
VAGUE = _inflected(_VAGUE)
_GENERIC = _JUNK | _inflected(f"{_VAGUE} {_TRADE}", "ing")


def is_generic(name: str) -> bool:
    """Whether any project might use a name, such as "test files" or "index.ts"."""
    return _GENERIC.issuperset(re.sub(r"\.\w{1,4}$", "", name).lower().replace("-", " ").split())


@functools.lru_cache(maxsize=20_000)
def is_junk(word: str) -> bool:
    """Whether a word in lower case names nothing in particular."""
    if word in _JUNK or "'" in word or not 1 < len(word) <= 40:
        return True
    if word.lstrip("v")[:1].isdigit() or sum(map(str.isdigit, word)) > 3 or len(set(word)) == 1:
        return True
    return len(word) > 3 and word.endswith(("ly", "ed")) and word not in _EXCEPTIONS
