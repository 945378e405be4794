import numpy as np

from engine.topics.agreement import complete_agreement
from engine.topics.classifier import TopicClassifier, useful_features
from engine.topics.learning import learn_topic
from engine.topics.topic import Topic
from tests.engine.topics.talk import messages

PLACES = "kitchen garden cellar office garage attic hall porch studio shed".split()  # noqa: SIM905
BEES = [f"the bees in the {place} hive are making honey" for place in PLACES]
TAXES = [f"the invoice for the {place} repairs is overdue" for place in PLACES]
VOTES = list(zip(messages(*BEES, *TAXES), [True] * 10 + [False] * 10, strict=True))


def test_only_unanimous_labels_count():
    assert complete_agreement(
        [("a", True), ("a", True), ("b", True), ("b", False), ("c", False)]
    ) == {"a": True, "c": False}


def test_the_probe_keeps_the_feature_that_matters_and_drops_most():
    vectors = np.random.default_rng(1).normal(size=(200, 384)).astype(np.float32)
    useful = useful_features(vectors, vectors[:, 7] > 0)
    assert useful[7]
    assert useful.mean() < 0.5


def test_a_rare_class_is_not_drowned():
    random = np.random.default_rng(0)
    labels = np.arange(330) < 30
    vectors = random.normal(size=(330, 10)) + 0.7 * labels[:, None]
    classifier = TopicClassifier(vectors, labels, np.ones(330))
    assert (classifier.margins(random.normal(size=(300, 10)) + 0.7) > 0).mean() > 0.6


def test_labels_take_over_from_a_description_that_misleads(meanings, encoder):
    verdict = learn_topic(Topic("project X", "our own thing"), VOTES, meanings)
    assert verdict.learnt_f1 > verdict.described_f1
    new = encoder.encode(
        ["our bees filled the hive with honey", "the bill is unpaid", "nice weather today"]
    )
    assert (verdict.learnt(new) > 0).tolist() == [True, False, False]


def test_a_good_description_or_useless_labels_change_nothing(meanings):
    assert learn_topic(Topic("bees", "hives and honey"), VOTES, meanings).learnt is None
    noise = [(message, bool(n % 2)) for n, (message, _) in enumerate(VOTES)]
    assert learn_topic(Topic("project X", ""), noise, meanings).learnt is None


def test_disputed_labels_do_not_count_toward_the_minimum(meanings):
    objections = [(message, False) for message, _ in VOTES[:3]]
    assert learn_topic(Topic("project X", ""), VOTES + objections, meanings) is None
