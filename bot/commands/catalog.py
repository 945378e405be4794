"""Every command, in the order of the help and of the platforms' menus."""

from bot.commands import (
    about,
    browsing,
    config,
    corrections,
    digest,
    find,
    me,
    privacy,
    questions,
    recap,
    topic,
    voting,
)

COMMANDS = {
    spec.name: spec
    for spec in (
        browsing.THREAD,
        browsing.THREADS,
        browsing.CATCHUP,
        questions.UNANSWERED,
        digest.DIGEST,
        find.FIND,
        recap.RECAP,
        me.ME,
        questions.SOLVED,
        voting.VOTE,
        corrections.LINK,
        corrections.UNLINK,
        privacy.PRIVACY,
        privacy.FORGET,
        privacy.OPTOUT,
        privacy.OPTIN,
        about.HELP,
        config.CONFIG,
        topic.TOPIC,
        about.STATUS,
        about.START,
    )
}
