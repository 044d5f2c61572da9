"""What can be set in the simulated running game, and what is fixed."""

from dataclasses import dataclass

import pandas as pd

START = pd.Timestamp("2025-03-03")  # A Monday, and day 0 of the log.
DAY_SECONDS = 86_400
DAYS_BEFORE = 90  # The game has run for so long when a log with old players begins.
LOYAL_DAYS, CAMPAIGN_DAYS = 10, 10
RELEASE_EVERY_DAYS, ROLLOUT_DAYS = 21, 4
LAST_LEVEL, TESTERS_LEVEL, SAVE_EVERY_LEVELS = 300, 999, 5

CAMPAIGN_SOURCE, CRASHING_PLATFORM, WEAK_COUNTRY = "video", "android", "BR"
LAST_EVENT, EARLY_SIGN, GIFT = "connection_lost", "add_friend", "daily_gift"
INERT_EVENTS = ("open_shop", "use_hint", "view_map", "change_avatar", "open_settings", "share")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Troubles are on by default, and nothing is planted. False or 0 switches a thing off.

    Days are counted from the log's first, which is 0. Keenness is in standard deviations of the
    players. A size "in log odds" is added to the log odds of quitting after each session: 0.2 moves
    day-1 retention by about 3 points.
    """

    seed: int
    installs_per_day: float = 200
    days: int = 70
    extra_days: int = 0  # Play goes on for so many days more, with no further installs.

    # Troubles.
    old_players: bool = True  # Those who came in the DAYS_BEFORE, and have no first_open here.
    weekends: float = 0.25  # So much more installing and playing on Saturday and Sunday.
    daily_luck: float = 0.08  # Spread of a day's installs, its newcomers' keenness, and its play.
    loyal_cohorts: float = 0.6  # Extra keenness of those who came in the log's first LOYAL_DAYS.
    campaign: float = 1.0  # Installs from CAMPAIGN_SOURCE, as a multiple of the usual installs.
    versions: bool = True  # One every RELEASE_EVERY_DAYS, up to `release_day`.
    bad_release: float = 0.25  # Extra crashes a session on CRASHING_PLATFORM in the last version.
    long_first_session: bool = True  # About seven attempts, where others have three.
    save_points: float = 0.5  # The chance to end the session on winning each fifth level.
    hard_level: int = 12  # It is won a third as often, and each loss may be the last.
    dull_level: int = 23  # It is won as often as any, and players quit on winning it.
    adverts: bool = True
    purchases: bool = True
    refunds: float = 0.05  # The share of purchases that are refunded, some days later.
    testers: int = 4  # They never quit, play at TESTERS_LEVEL, and buy a great deal.
    bots: float = 0.005  # Their share of installs. They play long sessions daily, and never pay.
    lapses: float = 0.08  # The chance that one who quits comes back, two weeks or more later.

    # Decoys, which change nobody's play.
    dated_attribute: bool = True  # A column `store_page`, which is "new" more often as days pass.
    gift: bool = True  # The event GIFT, for whoever plays on their day 2.
    late_session_end: bool = False  # The SDK sends `session_end` at the next launch, or never.

    # The dates and sizes of some troubles.
    campaign_day: int = 28
    campaign_keenness: float = -0.8
    release_day: int = 49  # The last version reaches all players in ROLLOUT_DAYS from this one.
    crash_quit: float = 0.4  # The chance to quit at a crash of the bad release. Others do no harm.
    hard_quit: float = 0.08  # The chance to quit at each loss of the hard level.
    dull_quit: float = 0.15  # The chance to quit on winning the dull level.

    # Things to plant.
    last_event: float = 0.0  # The chance to quit at LAST_EVENT, which cuts short 1 session in 25.
    early_sign: float = 0.0  # In log odds, taken off for those with EARLY_SIGN in a first session.
    segment_gap: float = 0.0  # In log odds, added for WEAK_COUNTRY.
    release_gain: float = 0.0  # In log odds, taken off for every session of the last version.
    randomised: bool = False  # A column `arm`: "control" or "treatment", by a fair coin.
    arm_staying: float = 0.0  # In log odds, taken off for the treatment.
    arm_paying: float = 0.0  # The treatment buys so much more often: 0.5 is half as much again.

    @property
    def end_day(self) -> int:
        """The first day that is not played."""
        return self.days + self.extra_days


TROUBLES = (
    "old_players",
    "weekends",
    "daily_luck",
    "loyal_cohorts",
    "campaign",
    "versions",
    "bad_release",
    "long_first_session",
    "save_points",
    "hard_level",
    "dull_level",
    "adverts",
    "purchases",
    "refunds",
    "testers",
    "bots",
    "lapses",
    "dated_attribute",
    "gift",
    "late_session_end",
)
