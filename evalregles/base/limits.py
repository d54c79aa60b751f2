"""The stated limits. docs/inputs.md lists them for users."""

RECORD_BYTES = 64 * 2**20
DEPTH = 100
REPAIRED_CHARACTERS = 250_000
TEXT_CHARACTERS = 1_000_000  # the step `text` leaves a longer one as it is written
ITEMS_TO_PAIR = 5_000
ORDERED_ITEMS_TO_PAIR = 10_000  # when two ordered lists differ throughout
SCALARS_TO_PAIR = 1_000  # beyond, the different scalars of a set are not shown side by side
NESTED_ITEMS_TO_PAIR = 1_000  # items that hold lists are weighed pair by pair
SHEET_CELLS = 50_000_000
FREE_EXPANSION = 256 * 2**20
EXPANSION_RATIO = 300

# For the garbage collector of our own processes: a batch makes many containers, and no cycle.
YOUNG_OBJECTS = 200_000

TOO_LONG = f"the record is longer than the limit of {RECORD_BYTES >> 20} MB"
TOO_DEEP = f"the record is nested deeper than the limit of {DEPTH} levels"
TOO_MANY_DIGITS = "an integer has more than 4,300 digits"  # the limit is Python's
TOO_EXPANDED = (
    f"it expands past the limit of {EXPANSION_RATIO} times its size and {FREE_EXPANSION >> 20} MB. "
    "If the data is real, give it uncompressed"
)


def expands_too_much(packed: int, expanded: int) -> bool:
    return expanded > max(FREE_EXPANSION, packed * EXPANSION_RATIO)
