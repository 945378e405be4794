import pytest

from engine.answers.questions import Answer, Question
from engine.links.stretches import Conversation, Stretch
from engine.summaries.brief import make_brief
from engine.summaries.grading import grade, graded_texts
from engine.summaries.highlights import candidates_of, highlights_of
from engine.summaries.key_sentences import key_sentences
from engine.summaries.measures import Listed, score_briefs
from engine.summaries.outcomes import Ending, Entry, Outcome, outcome_of
from engine.summaries.passages import Extract
from engine.summaries.ranking import Attention
from engine.summaries.shared_links import discussed_links
from engine.text.sentences import SentenceEncoder
from engine.topics.meanings import Meanings
from tests.engine.topics.talk import messages, talk

LASER = [
    ("Why does the laser cutter scorch the edges of 4 mm plywood?", None, "lena"),
    ("My parrot ate seven biscuits and a slipper today.", 0, "sam"),
    ("Clean the laser lens with the wipes and raise the speed.", 0, "omar"),
]
KILN = ("How long does the kiln take to cool after a glaze firing?", None, "ines")
LATHE = ("How long does the lathe take to warm up on a cold morning?", None, "tom")


def asked(placed, at, *answers):
    found = tuple(Answer(placed[n].message, 0.9) for n in answers)
    return Question(placed[at].message, 0.9, not answers, found)


def ending(briefer, placed, *questions):
    [item] = make_brief(placed, briefer)
    outcome = outcome_of(item, {each.message.id: each for each in questions})
    return outcome and (outcome.ending, outcome.quote and outcome.quote.message.id)


def test_a_lone_warning_comes_first_and_small_talk_last(briefer):
    warning = "A vulnerability was found in the door controller. Update the app today."
    items = make_brief(talk(*LASER, "good morning all", ("morning!", 3), warning), briefer)
    assert [(each.thread, each.score.small_talk) for each in items] == [
        ("5", False),
        ("0", False),
        ("3", True),
    ]


@pytest.mark.parametrize("liked", ["0", "1"])
def test_reactions_and_pins_raise_a_thread(briefer, liked):
    for attention in (Attention({liked: 6}), Attention(pinned=frozenset({liked}))):
        assert make_brief(talk(KILN, LATHE), briefer, (), attention)[0].thread == liked


def test_a_thread_that_goes_on_keeps_its_title_and_counts_only_what_is_new(briefer):
    placed = talk(*LASER)
    [whole], [later] = make_brief(placed, briefer), make_brief(placed[2:], briefer, placed[:2])
    assert later.title == whole.title
    assert (len(later.new), later.continued, whole.continued) == (1, True, False)


def test_a_question_ends_with_its_answer_or_stays_open(briefer):
    placed = talk(*LASER)
    assert ending(briefer, placed, asked(placed, 0, 2)) == (Ending.ANSWERED, "2")
    assert ending(briefer, placed[:1], asked(placed, 0)) == (Ending.OPEN, None)


def test_the_askers_own_solution_outranks_a_guess(briefer):
    placed = talk(*LASER, ("It turned out the air pump of the laser was unplugged.", 2, "lena"))
    assert ending(briefer, placed, asked(placed, 0, 2)) == (Ending.SETTLED, "3")


def test_the_reply_that_worked_is_quoted_and_never_one_that_failed(briefer):
    failed = [*LASER, ("I tried that, no luck", 2, "lena")]
    placed = talk(*failed)
    assert ending(briefer, placed, asked(placed, 0, 2)) is None
    better = ("Then switch on the air pump behind the machine.", 3, "ines")
    placed = talk(*failed, better, ("That worked!", 4, "lena"))
    assert ending(briefer, placed, asked(placed, 0, 2)) == (Ending.ANSWERED, "4")


def test_a_marked_solution_is_quoted_however_far_down_it_is(briefer):
    guesses = [(f"Try the laser at speed {n} on the plywood.", 0, "omar") for n in range(25)]
    placed = talk(LASER[0], *guesses, ("masking tape", 0, "ines"), *guesses)
    question = Question(placed[0].message, 0.9, False, (Answer(placed[26].message, 1.0),))
    assert ending(briefer, placed, question) == (Ending.ANSWERED, "26")


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("```\nlaser --speed=40\n```", "laser --speed=40"),
        ("Is the air pump on?", "Is the air pump on?"),
        ("", "(no text)"),
    ],
)
def test_a_marked_solution_without_a_statement_still_beats_other_replies(briefer, said, shown):
    placed = talk(*LASER, (said, 0, "ines"))
    answers = Answer(placed[3].message, 1.0), Answer(placed[2].message, 0.9)
    [item] = make_brief(placed, briefer)
    outcome = outcome_of(item, {"0": Question(placed[0].message, 0.9, False, answers)})
    assert (outcome.ending, outcome.quote) == (Ending.ANSWERED, (placed[3].message, shown))


def test_a_question_that_was_taken_back_is_not_open(briefer, highlights):
    placed = talk((f"{KILN[0]} Edit: never mind", None, "ines"))
    assert ending(briefer, placed, asked(placed, 0)) is None
    assert highlights(placed, [asked(placed, 0)]).questions == []


def test_a_digest_tells_of_an_old_thread_for_its_answer_but_not_for_a_remark(briefer):
    placed = talk(*LASER)
    items = make_brief(placed[2:], briefer, placed[:2])
    quote = Extract(placed[2].message, LASER[2][0])

    def told(ending):
        return highlights_of(items, [], [(Entry(items[0], Outcome(ending, quote)), 2)]).threads

    assert told(Ending.ANSWERED) and not told(Ending.REPLIED)


@pytest.mark.parametrize("address", ["@lena", "Lena,"])
def test_a_quotation_is_the_answer_without_its_address_or_a_question(briefer, address):
    reply = f"{address} {LASER[2][0]} Which speed do you use?"
    placed = talk(LASER[0], (reply, 0, "omar"))
    [item] = make_brief(placed, briefer)
    assert outcome_of(item, {"0": asked(placed, 0, 1)}).quote.text == LASER[2][0]


def test_past_the_first_page_an_outdated_release_gives_way(briefer):
    releases = [(f"Version 0.{n} of the app is out.", None, "ada") for n in range(7)]
    threads = [each.thread for each in make_brief(talk(*LASER, *releases), briefer)]
    assert set(threads[-1:]) < set("345678") and threads.index("0") < len(threads) - 1


def test_talk_that_wandered_off_is_not_quoted_under_the_title(briefer):
    placed = talk(LASER[0], ("no idea", 0, "sam"), (LASER[1][0], 1, "ines"))
    assert ending(briefer, placed) is None


@pytest.fixture(scope="module")
def highlights(briefer):
    encoder = SentenceEncoder()

    def highlights(placed, questions=(), newcomers=()):
        items = make_brief(placed, briefer)
        entries = candidates_of(items, questions)
        graded = grade(entries, encoder.encode(graded_texts(entries)), briefer.weights)
        return highlights_of(items, questions, graded, newcomers)

    return highlights


def test_a_digest_leaves_out_what_was_said_to_one_member(highlights):
    private = [
        ("did you get my message yesterday about your sister's place?", None, "bo"),
        ("yes sorry, I was working on my car all day", 3, "cy"),
        ("no worries, talk to you tomorrow then", 4, "bo"),
    ]
    placed = talk(*LASER, *private)
    assert [each.item.thread for each in highlights(placed, [asked(placed, 0, 2)]).threads] == ["0"]


def test_an_answer_that_is_only_a_link_is_shown(briefer):
    placed = talk(LASER[0], ("https://example.org/laser-settings?ref=1", 0, "ines"))
    [item] = make_brief(placed, briefer)
    outcome = outcome_of(item, {"0": asked(placed, 0, 1)})
    assert outcome.quote.text == "example.org/laser-settings"


def test_a_listed_thread_is_never_among_the_open_questions(highlights):
    placed = talk(*LASER, ("Where are the wipes for the laser lens kept?", 2, "sam"), KILN, LATHE)
    questions = [asked(placed, 0, 2), *(asked(placed, n) for n in (3, 4, 5))]
    found = highlights(placed, questions, newcomers={"tom"})
    assert [each.item.thread for each in found.threads] == ["0"]
    assert [(q.item.title.message.id, q.by_newcomer) for q in found.questions] == [
        ("5", True),
        ("4", False),
    ]


def test_of_one_members_releases_a_digest_tells_the_newest(highlights):
    releases = [(f"Version {n} of the app is out.", None, "ada") for n in ("0.9.2", "0.10.0")]
    [told] = highlights(talk(*releases), []).threads
    assert told.item.thread == "1"


@pytest.mark.parametrize(
    ("said", "told"),
    [
        ("Which idiot set the laser cutter to scorch plywood?", False),
        ("You are so rude, why does the laser cutter scorch plywood for you too?", False),
        ("Are the fumes toxic when the laser cutter scorches plywood?", True),
    ],
)
def test_a_digest_does_not_repeat_an_insult(highlights, said, told):
    placed = talk((said, None, "lena"), *LASER[1:])
    assert bool(highlights(placed, [asked(placed, 0, 2)]).threads) is told


def test_a_week_of_idle_remarks_gets_no_line(highlights):
    placed = talk("Today was another long soup day.", ("same here, with bread", 0), ("lucky", 1))
    assert highlights(placed).threads == []


def test_a_release_inside_another_talk_leads_a_digest(highlights):
    asides = [("The wipes for the laser lens are in the blue drawer under the bench.", 2)] * 3
    placed = talk(*LASER, *asides, ("I just released 2.2.4 of the booking app.", 3, "ada"))
    told = highlights(placed, [asked(placed, 0, 2)]).threads
    assert told[0].item.title.text == "I just released 2.2.4 of the booking app."


def test_a_link_counts_once_members_talk_about_it(briefer):
    placed = talk(
        "A thorough guide to kiln firing schedules: https://example.org/kilns?utm=1",
        ("The table of cones in that guide is useful", 0),
        ("I fired by that schedule last week", 1),
        ("So did I", 1),
        "Cheap watches and sunglasses for sale at https://example.net/watches",
        "The crack in my bowl after the glaze firing https://example.org/bowl.jpg",
        ("That bowl cooled too fast", 5),
        ("Or the glaze does not fit the clay", 5),
        ("Or both", 5),
    )
    [link] = discussed_links(make_brief(placed, briefer))
    assert (link.message.id, link.address, link.people) == ("0", "example.org/kilns", 3)


def test_the_measures_count_a_conversation_once_and_skip_the_untitled():
    conversations = [
        Conversation(("0", "1"), "Laser scorches plywood", 2),
        Conversation(("2",), "Kiln outage", 2),
        Conversation(("3",), "", 0),
    ]
    listed = [Listed("my lasers scorch", ["0"]), Listed("a laser", ["1"]), Listed("hi", ["3"])]
    assert score_briefs([(Stretch("room", [], conversations, {}, {}), listed)]) == (50, 50)


def test_key_sentences_are_on_the_subject_and_not_quoted_from_others():
    thread = messages(
        "Why does my laser cutter scorch plywood?",
        "> the laser cutter lens and plywood and laser focus\nno idea",
        "Unrelated, my parrot ate seven biscuits. Clean the laser lens before cutting plywood.",
        "ok",
    )
    title = Extract(thread[0], thread[0].text)
    [quote] = key_sentences(thread, 1, Meanings(SentenceEncoder()), title)
    assert (quote.message.id, quote.text) == ("2", "Clean the laser lens before cutting plywood.")


@pytest.mark.parametrize(
    ("notes", "detail"),
    [
        ("Sorry that this one took so very long.\n\n## What's new\n- Dark mode\n- Faster sync",
         "Dark mode; Faster sync"),
        ("What's ChangedBookings: the kiln can be booked. The lathe too.",
         "Bookings: the kiln can be booked. The lathe too."),
        ("Enjoy!\n\nChanges to bookings need a restart of the door controller.",
         "Changes to bookings need a restart of the door controller."),
    ],
)  # fmt: skip
def test_under_a_release_stand_its_changes_without_their_heading(briefer, notes, detail):
    [item] = make_brief(talk(f"Version 2.1 of the booking app is out!\n\n{notes}"), briefer)
    assert outcome_of(item, {}).quote.text == detail


@pytest.mark.parametrize(("earlier", "told"), [(2, True), (15, False)])
def test_a_digest_does_not_repeat_the_bare_title_of_a_long_talk(briefer, earlier, told):
    placed = talk(LASER[0], *[(f"Speed {n} scorched mine as well.", n) for n in range(29)])
    items = make_brief(placed[earlier:], briefer, placed[:earlier])
    assert bool(highlights_of(items, [], [(Entry(items[0], None), 2)]).threads) is told


def test_a_digest_doubts_a_reply_on_another_subject_unless_the_asker_marked_it(briefer):
    placed = talk(*LASER)
    [item] = make_brief(placed, briefer)
    aside, answer = (Extract(placed[n].message, LASER[n][0]) for n in (1, 2))
    said = [(aside, 0.8), (answer, 0.8), (aside, 1.0)]
    entries = [Entry(item, Outcome(Ending.ANSWERED, *each)) for each in said]
    vectors = SentenceEncoder().encode(graded_texts(entries))

    def quoted(vectors):
        graded = grade(entries, vectors, briefer.weights)
        shown = (highlights_of([item], [], [(entry, 2)]).threads[0] for entry, _ in graded)
        return [each.outcome is not None for each in shown]

    assert quoted(vectors) == [False, True, True]
    assert quoted(0 * vectors) == [True, True, True]  # the encoder had no time


@pytest.mark.parametrize(("mark", "listed"), [("?", True), (".", False)])
def test_a_doubtful_question_is_called_open_only_with_a_question_mark(briefer, mark, listed):
    placed = talk(KILN[0].replace("?", mark))
    doubtful = Question(placed[0].message, 0.65, True, ())
    entries = candidates_of(make_brief(placed, briefer), [doubtful])
    assert any(each.outcome == Outcome(Ending.OPEN) for each in entries) is listed
