"""The little words of languages other than English, which count only in a text of that language.

In English many of them are names: "DES", "ES", "LA", "MIT".
"""

import functools
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from margent_daemon.text import lazy_regex
from margent_daemon.text.words import STOP_WORDS, Term, terms_of

Kind = Literal["asking", "verb", "article", "link"]
LittleWords = dict[str, Kind]

_FEWEST_SIGNS = 3  # different little words; a question word at either end is worth two more
_ALSO_ENGLISH = frozenset(
    "was comment come dove chi co de gi ne wo wat hoe ile kim mana bao que".split()  # noqa: SIM905
)
# Thai, Lao and Khmer words that ask or are polite. No one character of them is a word.
_UNSPACED_ASKING = lazy_regex.regex(
    "(?:คือ)?(?:อะไร|เท่าไหร่|เท่าไร|ใคร)|(?:อยู่)?ที่ไหน|เมื่อไหร่|อย่างไร|ยังไง|ครับ|ค่ะ|หน่อย"
    "|(?:ແມ່ນ)?(?:ຫຍັງ|ເທົ່າໃດ)|(?:គឺ)?(?:ជា)?(?:អ្វី|ប៉ុន្មាន)"
)


class _Language(NamedTuple):
    asking: str
    verb: str  # and pronouns
    article: str
    link: str


_LANGUAGES = {
    "Spanish": _Language(
        "qué cuál cuáles quién quiénes cómo dónde cuándo cuánto cuánta cuántos cuántas",
        "es son está están era hay tiene tenemos usa usamos se me puedes",
        "el la los las un una nuestro nuestra mi este esta",
        "de del en a al para por con y",
    ),
    "Portuguese": _Language(
        "qual quais que quem como onde quando quanto quanta quantos quantas",
        "é são está estão fica tem temos usa usamos se eu você",
        "o a os as um uma nosso nossa meu minha este esta",
        "de do da dos das em na para por com ao",
    ),
    "French": _Language(
        "quel quelle quels quelles que qu quoi qui comment où quand combien",
        "est sont ce c se trouve a avons utilise utilisons on nous je tu vous il",
        "le la les l un une notre nos mon ma cette",
        "de du des d à au aux en dans pour sur par avec et",
    ),
    "Italian": _Language(
        "qual quale quali che cosa chi come dove dov quando quanto quanta quanti quante",
        "è sono ha abbiamo usa usiamo si trova",
        "il lo la l i gli le un una nostro nostra questo questa",
        "di del della dello dell dei delle a al in nel nella per su con da",
    ),
    "German": _Language(
        "was welche welcher welches welchen welchem wer wie wo wann wieviel",
        "ist sind lautet heißt hat haben liegt nutzen verwenden viele wir ich du bitte",
        "der die das den dem des ein eine einen unser unsere mein meine",
        "von vom für in im auf an zu zum zur mit bei und",
    ),
    "Dutch": _Language(
        "wat welk welke wie hoe waar wanneer hoeveel",
        "is zijn heeft hebben staat gebruiken we wij ik je",
        "de het een ons onze mijn",
        "van voor in op aan naar met bij en",
    ),
    "Polish": _Language(
        "jaki jaka jakie jakiego który która które co kto jak gdzie kiedy ile",
        "jest są to ma mamy używamy się",
        "nasz nasza nasze ten ta",
        "w na do dla z od i",
    ),
    "Turkish": _Language("ne nedir hangi hangisi kim kimdir nasıl nerede kaç kaçtır", "", "", ""),
    "Indonesian": _Language(
        "apa berapa siapa mana bagaimana kapan", "adalah kita kami", "yang itu ini", "di untuk dari"
    ),
    "Vietnamese": _Language("gì nào đâu bao nhiêu", "là", "các", "của ở cho"),
    "Ukrainian": _Language(
        "який яка яке які що хто як де коли скільки", "є це ми", "наш наша", "у в на для з до"
    ),
    "Greek": _Language(
        "τι ποιος ποια ποιο πώς πού πότε πόσο", "είναι", "ο η το οι τα", "του της των για σε"
    ),
    "Arabic": _Language("ما ماذا أين كيف متى كم هل", "هو هي", "هذا هذه", "في من على إلى عن"),
    "Hindi": _Language("क्या कौन कहाँ कब कैसे कितना", "है हैं सा", "", "का की के में"),
    "Hebrew": _Language("מה מהו מהי מי איפה איך מתי כמה איזה", "הוא היא זה", "את", "של על עם"),
}


def little_words(terms: Sequence[Term]) -> LittleWords:
    """Returns the little words of a text's language, or none if it may be English."""
    words = {term.word for term in terms}
    ends = {term.word for term in (*terms[:1], *terms[-1:])}

    def signs(little: LittleWords) -> int:
        asks = any(little.get(word) == "asking" and word not in _ALSO_ENGLISH for word in ends)
        against = sum(word.isascii() for word in words & STOP_WORDS - little.keys())
        return len(words & little.keys()) + (2 if asks else 0) - 2 * against

    if words.isdisjoint(_telltales()):
        return {}
    likeliest = max(_tables(), key=signs)
    return likeliest if signs(likeliest) >= _FEWEST_SIGNS else {}


def without_unspaced_asking(text: str) -> str:
    """Takes out the question words that no space sets apart, unless nothing else is left."""
    return text if text.isascii() else _UNSPACED_ASKING.sub(" ", text).strip() or text


@functools.cache
def _tables() -> list[LittleWords]:
    return [
        {
            term.word: kind
            for kind, words in reversed(list(zip(get_args(Kind), language, strict=True)))
            for term in terms_of(words)
        }
        for language in _LANGUAGES.values()
    ]


@functools.cache
def _telltales() -> frozenset[str]:
    return frozenset(word for table in _tables() for word in table) - STOP_WORDS
