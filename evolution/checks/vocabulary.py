"""The English words that bear on how a calculation is read."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTIONS = words("sqrt sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh exp ln log abs")
GREEK = words("alpha beta gamma delta epsilon theta lambda mu nu rho sigma tau phi varphi psi omega")
SCALES = {"hundred": 10**2, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
NUMBER_WORDS = {
    word: value
    for value, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "  # noqa: SIM905
        "sixteen seventeen eighteen nineteen twenty".split()
    )
} | {
    word: 10 * tens for tens, word in enumerate(("thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"), 3)
}

UNIT_SYMBOLS = words(
    "m cm mm km nm um s ms ns min h hr g kg mg N kN J kJ MJ W kW MW Pa kPa MPa atm Hz kHz MHz V kV mV A mA C nC uC "
    "K T F L mL ml mol eV keV MeV kWh cal kcal rad ohm ft mi lb lbs oz mph"
)
# Written against a number, these are still words and not variables.
SUFFIXES = words("st nd rd th am pm in hrs sec yr yrs kB MB GB")
# In the singular. Two different ones in a calculation mean that it may hide a conversion.
MEASURES = UNIT_SYMBOLS | words(
    "second sec minute hour day week month year inch inche foot feet yard mile meter metre centimeter millimeter "
    "kilometer gram kilogram milligram pound ounce ton liter litre milliliter gallon quart pint cup tablespoon "
    "teaspoon cent dollar penny pennie nickel dime quarter dozen pair percent degree radian newton joule watt volt"
)

# These do arithmetic, so a calculation beside one may be only a part of what was meant.
OPERATIVE = frozenset(SCALES) | words(
    "plus minus times divided multiplied over twice double triple half halves third thirds fourth fourths fifth "
    "fifths squared cubed root power factorial choose than less more mod modulo remainder r negative reciprocal "
    "thousands millions hundreds tens tenths hundredths"
)
# "A total of 3 + 4" is 3 + 4; "the square of 3 + 4" is not.
AMOUNTS = words("total cost price profit distance value rate speed length area time weight balance amount")
# These start a new thought, so they never name what a number counts.
LINKS = words(
    "and or so then but which that is are was were be equals gives giving makes because since if when where while "
    "thus therefore hence we he she they it has have had get gets to as with not"
)
CONNECTIVES = words(
    "so then thus therefore hence now next first second finally and let let's us we have get obtain gives calculate "
    "calculating compute computing evaluate evaluating simplify simplifying expand expanding factor factoring "
    "substituting the this final equation expression can be written rewritten as where is note that step"
)
# After one of these a relation is a trial, not an assertion.
SUPPOSING = words("suppose supposing assume assuming try trying test testing whether check checking verify")
CONDITIONAL = words("if when case cases either or would")
# A step with one of these may write a false relation in order to reject it.
REJECTING = words(
    "false true contradiction contradicts contradictory impossible incorrect wrong invalid mistake error fails "
    "absurd extraneous inconsistent"
)
NEGATING = words("not no cannot can't doesn't isn't don't never")
DOUBTING = SUPPOSING - {"check", "checking", "verify"} | words("maybe perhaps possibly might could guess unless")
# A value is offered as the result only after one of these, or after one of the next with "to" or "as".
AFFIRMING = words("is are be get gets gives giving obtain have yields leaves makes so thus therefore hence")
EQUATING = words("equal evaluates simplifies reduces expands factors comes written")
REWRITING = words("expand expanding expands expanded factor factoring factors factored identity")
# Under these, 1 cm may well be 5 km.
SCALE_MODELS = words("scale map represents")
DEFINING = words("let where define denote")
# Under these, the signs of arithmetic may not mean what they usually do.
OTHER_ARITHMETIC = words(
    "base bases binary octal hexadecimal mod modulo modular congruent congruence residue operation operator xor bitwise"
)


def is_measure(word: str) -> bool:
    return singular(word) in MEASURES


def singular(word: str) -> str:
    """A crude stem, good enough to tell whether two labels are the same."""
    return word if word in UNIT_SYMBOLS else word.lower().removesuffix("s")
