"""The search's settings. The defaults were tuned on development sets; docs/background/search.md says what each does."""

import math
from dataclasses import dataclass, replace

from phrasewright.search.planning import Codes


@dataclass(frozen=True)
class Settings:
    beam: int = 4
    model_options: bool = True
    table_options: bool = False
    codes: Codes | None = None  # if the step graph plans

    length_penalty: float = 0.6
    omission_weight: float = 0.5
    # Where the model's options compete, each token of a table's option gets this times the trust in the option.
    table_bonus: float = 4.5
    table_link_weight: float = 0.001  # only enough to decide between two occurrences of a source phrase
    insertions: bool = True  # from the table's list
    table_margin: float = 4.0
    table_omission_weight: float = 3.0
    table_only_link_weight: float = 0.2
    table_items_per_row: int = 28

    # Links of the model's own words.
    links_ahead: bool = False  # a token's link comes from the step that predicts it
    link_threshold: float = 0.2
    link_weight: float = 0.3
    link_floor: float = 0.02  # the attention that an insertion counts as having
    inside_factor: float = 0.9
    unlinked_share: float = 0.3
    repeat_price: float = 2.0

    # Forced options.
    forced_discount: float = 0.25
    leak_allowance: float = 0.25
    leak_price: float = 20.0
    unplaced_price: float = 8.0
    stray_compound_price: float = 4.0  # for a term in a compound whose other part has no source word

    # Pruning, in log-probability below the best.
    margin: float = 1.3
    margin_taper: float = 1.05  # at beam 4, the third row gets 65% of the margin and the fourth 30%
    merges_rows: bool = True  # that have come to the same last tokens
    reserve_margin: float = 7.0
    end_margin: float = math.inf  # with the table alone, an end that is less likely than this is not tried
    item_margin: float = 1.2
    likely_share: float = 0.4  # of the likeliest tag's attention, for a word to move to another
    items_per_row: int | None = 12  # None keeps all, and never merges items that differ in coverage

    careful: bool = False
    # For a length limit.
    most_characters: int = 0  # of the target's pieces. Then every ending within `least_score` is kept.
    least_score: float = -math.inf

    def table_only(self) -> "Settings":
        """The paper's decoder. A row may lead nowhere in the table, so more of them must stay."""
        return replace(
            self,
            model_options=False,
            table_options=True,
            omission_weight=self.table_omission_weight,
            margin=self.table_margin,
            end_margin=2 * self.table_margin,
            margin_taper=0.0,
            item_margin=math.inf,
            items_per_row=self.items_per_row and self.table_items_per_row,
            table_link_weight=self.table_link_weight and self.table_only_link_weight,
        )

    def following_a_draft(self) -> "Settings":
        """What a draft repeats or leaves out is its own affair. Further rows try other places for what it lacks."""
        return replace(
            self, beam=max(self.beam, 4), margin=5.0, merges_rows=False, repeat_price=0.0, omission_weight=0.0
        )

    def within(self, characters: int, score_of_long: float) -> "Settings":
        """For shorter translations than one with that score."""
        least = score_of_long - 2.2
        return replace(
            self,
            most_characters=characters,
            least_score=least,
            beam=12,
            margin=4.0,
            margin_taper=0.0,
            merges_rows=False,
        )

    def second_try(self) -> "Settings":
        """For a sentence in which the pruned search left a tag or a forced word unplaced."""
        return replace(
            self,
            careful=True,
            margin=math.inf,
            reserve_margin=math.inf,
            end_margin=math.inf,
            item_margin=math.inf,
            likely_share=0.0,
            unplaced_price=40.0,
        )

    def normalized(self, score: float, length: int) -> float:
        return score / math.pow(length, self.length_penalty)
