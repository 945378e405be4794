"""Tells a word that can name a subject from filler, in any of the encoder's languages.

The encoder puts a word near its translations, so English examples of each kind are enough.
"""

import numpy as np
from numpy.typing import NDArray

from engine.topics.meanings import Meanings, Vectors

SUBJECTS = """
printer antenna battery firmware database router keyboard camera laptop password invoice tariffs
salary interview conference meetup hackathon election football guitar recipe garden bicycle rent
visa insurance vaccine homework exam podcast translation documentation licence shipping donations
moderation spam backup encryption bluetooth wifi proxy cache compiler browser notifications map
dashboard sensor coverage latency monitoring memory plugin theme login calendar weather coffee
movies books jobs courses taxes music games dogs travel certificates regex recursion animation
Linux Python Docker Kubernetes GitHub Android iPhone Excel Photoshop Minecraft Bitcoin Amazon
nginx mysql npm ffmpeg grub ssh API CSS USB GPS PDF ESP32 Berlin Brazil Oakland Christmas
""".split()  # noqa: SIM905
FILLER = """
do does did make made get got give take put go going went come came see saw look looks say said
tell told think thought know knew want need try tried use using used work works working run
running add added set setting change changed check watch find found start started stop keep send
sent write wrote read show open close create build buy bought learn understand mean seems happens
wait help ask answer call move turn leave remember forgot manage try fix fixed connect install
be will would could should must can cannot have had is was am it this that something nothing
anything everyone someone people guys folks man friend we you they my your their myself other
good better best bad great nice cool big small little long short high low new old same different
simple hard whole full first last next current actual possible normal real right wrong ready
interesting important sure similar certain several many few more less enough both two hundred
very really just maybe probably usually always never already still again almost quite rather
exactly actually basically anyway also only then now later soon before after here there inside
because although however unless while therefore about between through without according
thing things stuff way case kind type part point side end place problem question idea example
reason result option version number name value list item information matter fact situation
time day week month year hour minute moment today tomorrow yesterday morning evening Monday
yes no ok okay thanks sorry please hello hi bye welcome wow oh hmm haha yeah well damn dude
""".split()  # noqa: SIM905
# Nouns, yet true of almost any talk.
VAGUE = """
app application program file code data system settings command tool project page site link field
function variable string message chat channel group user device unit service request error test
script learning comment text line language feature feedback button software
""".split()  # noqa: SIM905
RIDGE = 1.0
SAME_WORD = 0.86  # the cosine from which a word is one of those, or its translation


def subject_scores(vectors: Vectors, meanings: Meanings) -> Vectors:
    """For each phrase's vector: about 1 if it is like a subject's, and about -1 for filler."""
    subjects, filler = map(meanings.of_constants, (SUBJECTS, FILLER))
    centre = (subjects.mean(axis=0) + filler.mean(axis=0)) / 2
    known = np.vstack([subjects, filler]) - centre
    signs = np.repeat([1.0, -1.0], [len(subjects), len(filler)])
    weights = np.linalg.solve(known @ known.T + RIDGE * np.eye(len(known)), signs) @ known
    return np.asarray((vectors - centre) @ weights, np.float32)


def is_vague(vectors: Vectors, meanings: Meanings) -> NDArray[np.bool_]:
    """Whether each word is one of the vague ones or of the examples of filler."""
    listed = np.vstack([meanings.of_constants(VAGUE), meanings.of_constants(FILLER)])
    return np.asarray((vectors @ listed.T).max(axis=1) >= SAME_WORD)
