"""Reads the pattern language of LTfLL deliverable 5.2, appendix 2."""

import re
from functools import cache, reduce

from lark import Lark, Token, UnexpectedInput, v_args
from lark.exceptions import VisitError
from lark.visitors import Transformer_NonRecursive

from engine.errors import UserError
from engine.i18n import _, ngettext
from engine.patterns.speech_parts import TAGS
from engine.patterns.tree import (
    Expression,
    Filter,
    Gap,
    Glob,
    Joined,
    Operator,
    PartOfSpeech,
    Pattern,
    Repeat,
    Word,
)
from engine.text.vocabulary import tokens_of

MAX_CHARACTERS = 1000
MAX_LEAVES = 60
MAX_DISTANCE = 100  # in messages, for `#[k]` and `<ref[k]>`
USUAL_DISTANCE = 10

# As the paper has it, the three operators bind equally and from left to right.
_GRAMMAR = r"""
start: (definition _BREAK)* search _BREAK?
definition: DEFINED expression
search: expression [DISTANCE expression] [FILTER]

?expression: atom
    | expression atom -> then
    | expression "&" atom -> both
    | expression "|" atom -> either
?atom: WORD -> text
    | QUOTED -> quoted
    | GLOB -> glob
    | "*" -> gap
    | VARIABLE -> variable
    | "<" (LABEL | QUOTED)+ ">" -> tags
    | "(" expression ")"

DEFINED.2: /\$\w+[ \t]*:=/
VARIABLE: /\$\w+/
DISTANCE: /#(\[([0-9]{1,9}|\*)\])?/
FILTER: /@[ \t]*\w*/
LABEL: /[^\s"<>]+/
QUOTED: /"[^"]*"/
GLOB.1: /(?<![\w>)"])(\*\w[\w*]*|\w+\*[\w*]*)(?![\w*<("$])/
WORD: /[^\s"<>()&|#@$*;\[\]]+/
_BREAK: /[;\n][;\s]*/
%ignore /[^\S\n]+/
"""
# Signs that no ordinary search holds: "C#", "#general", "foo()" and "List<int>" are plain words.
_SYNTAX = re.compile(
    r"""["*|]|:=|^\s*\(|(?<!\w)[<&]|&(?!\w)|[\s)>]#(?!\w)|#\[|@\s*m(?:ax|in)(?:_r)?\b"""
)
_REF = re.compile(r"ref(?:\[([0-9]{1,9})\])?")


def is_pattern(query: str) -> bool:
    return _SYNTAX.search(query) is not None


def parse(query: str) -> Pattern:
    if len(query) > MAX_CHARACTERS:
        raise UserError(
            ngettext(
                "A pattern has at most {count} character; shorten it.",
                "A pattern has at most {count} characters; shorten it.",
                MAX_CHARACTERS,
            )
        )
    try:
        return _Builder().transform(_parser().parse(query.strip()))
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        if token is not None and token.type == "$END":
            cause = _("The pattern ends too early; put a sign in quotes to find it.")
        else:
            rest = query.strip()[error.pos_in_stream :]
            cause = _(
                "The pattern makes no sense from {rest} on; put a sign in quotes to find it.",
                rest=repr(rest[:20]),
            )
        # Translators: keep "<S" and the other signs, and translate the three words.
        example = _('A pattern looks like (fix | <S "repair">) * printer')
        raise UserError(f"{cause} {example}") from None
    except VisitError as error:
        raise error.orig_exc from None


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


@v_args(inline=True)
class _Builder(Transformer_NonRecursive[Token, Pattern]):
    def __init__(self) -> None:
        super().__init__()
        self._variables: dict[str, Expression] = {}

    def start(self, *statements: Pattern) -> Pattern:
        return statements[-1]

    def definition(self, defined: str, value: Expression) -> None:
        self._variables[defined.removesuffix(":=").strip()] = value

    def variable(self, name: str) -> Expression:
        if name not in self._variables:
            name = name[:20]
            raise UserError(
                _("{name} is not defined; start with {name} := WORDS and a semicolon.", name=name)
            )
        return self._variables[name]

    def search(
        self, first: Expression, distance: str | None, second: Expression | None, kept: str | None
    ) -> Pattern:
        name = kept[1:].strip() if kept else None
        if name is not None and name not in list(Filter):
            raise UserError(
                _(
                    "After @ comes one of {words}; put other text in quotes.",
                    words=", ".join(Filter),
                )
            )
        chosen = Filter(name) if name else None
        if distance is None or second is None:
            return Pattern((first,), range(0), chosen)
        if distance == "#[*]":
            return Pattern((first, second), range(1, USUAL_DISTANCE + 1), chosen)
        apart = _distance(distance[2:-1] or "1")
        return Pattern((first, second), range(apart, apart + 1), chosen)

    def then(self, left: Expression, right: Expression) -> Expression:
        return _join(Operator.THEN, left, right)

    def both(self, left: Expression, right: Expression) -> Expression:
        return _join(Operator.AND, left, right)

    def either(self, left: Expression, right: Expression) -> Expression:
        return _join(Operator.OR, left, right)

    def text(self, text: str) -> Expression:
        return _phrase(text)

    def quoted(self, text: str) -> Expression:
        return _phrase(text[1:-1])

    def gap(self) -> Expression:
        return Gap()

    def glob(self, text: str) -> Expression:
        """`a*b` is one word, or two with anything between."""
        pieces = [_phrase(piece) for piece in text.split("*") if piece]
        within = Glob("".join(tokens_of(text)))
        if len(pieces) == 1:
            return within
        return self.either(within, reduce(lambda a, b: self.then(self.then(a, Gap()), b), pieces))

    def tags(self, *labels: Token) -> Expression:
        *modifiers, subject = labels
        stem, synonyms = "D" in modifiers, "S" in modifiers
        if set(modifiers) <= {"D", "S"}:
            if repeat := _REF.fullmatch(subject):
                return Repeat(_distance(repeat[1] or str(USUAL_DISTANCE)), stem, synonyms)
            if subject in TAGS and modifiers:
                raise UserError(
                    _(
                        "A word's relatives have no part of speech that I know; write <{tag}>"
                        ' & <D "word"> for a word that is both.',
                        tag=subject,
                    )
                )
            if subject in TAGS:
                return PartOfSpeech(str(subject))
            if modifiers:
                return _phrase(subject.strip('"'), stem, synonyms)
        raise UserError(
            _(
                'There is no tag <{tag}>; use <D "word">, <S "word">, <ref>'
                " or a part of speech such as <NN>.",
                tag=" ".join(labels)[:30],
            )
        )


def _phrase(text: str, stem: bool = False, synonyms: bool = False) -> Expression:
    words: list[Expression] = [Word(token, stem, synonyms) for token in tokens_of(text)]
    if not words:
        raise UserError(_("There is nothing between two quotes; put a word there."))
    return reduce(lambda left, right: _join(Operator.THEN, left, right), words)


def _join(operator: Operator, left: Expression, right: Expression) -> Expression:
    size = sum(each.size if isinstance(each, Joined) else 1 for each in (left, right))
    if size > MAX_LEAVES:
        raise UserError(
            _("A pattern has at most {most} words and tags; shorten it.", most=MAX_LEAVES)
        )
    return Joined(operator, left, right, size)


def _distance(digits: str) -> int:
    if not 1 <= int(digits) <= MAX_DISTANCE:
        raise UserError(
            _(
                "A distance is 1 to {most} messages; change the {given}.",
                most=MAX_DISTANCE,
                given=digits,
            )
        )
    return int(digits)
