"""The six mechanisms: the noise that each needs, and its exact loss on a pair of neighbours."""

from collections.abc import Callable
from math import comb
from typing import Literal

from flint import arb
from msgspec import Struct

Notion = Literal["DP", "GDP", "zCDP"]


class Mechanism(Struct, frozen=True):
    """With sensitivity S and noise of scale b, the loss is at most `factor * (S / b) ** power`.

    The scale of Gaussian noise is its standard deviation; of exponential noise, 1 / rate.
    """

    name: str
    topic: str
    distribution: str
    notion: Notion
    selects: bool
    factor: float
    power: int
    calibration: str
    loss_formula: str


_SELECTION_LOSS = "log(P[item 1 | first matrix] / P[item 1 | second matrix])"

MECHANISMS = {
    mechanism.name: mechanism
    for mechanism in (
        Mechanism(
            name="laplace",
            topic="laplace_mechanism",
            distribution="Lap",
            notion="DP",
            selects=False,
            factor=1,
            power=1,
            calibration="Laplace noise of scale b gives (S/b)-DP",
            loss_formula="change / noise_scale",
        ),
        Mechanism(
            name="gaussian-gdp",
            topic="gaussian_mechanism_GDP",
            distribution="Gaussian",
            notion="GDP",
            selects=False,
            factor=1,
            power=1,
            calibration="Gaussian noise of standard deviation b gives (S/b)-GDP",
            loss_formula="change / noise_scale",
        ),
        Mechanism(
            name="gaussian-zcdp",
            topic="gaussian_mechanism_zCDP",
            distribution="Gaussian",
            notion="zCDP",
            selects=False,
            factor=0.5,
            power=2,
            calibration="Gaussian noise of standard deviation b gives (S^2/(2b^2))-zCDP",
            loss_formula="change^2 / (2 noise_scale^2)",
        ),
        Mechanism(
            name="exponential",
            topic="selection_mechanism_expoMech_pureDP",
            distribution="Gumbel",
            notion="DP",
            selects=True,
            factor=2,
            power=1,
            calibration="The argmax under Gumbel noise of scale b is (2S/b)-DP for every d",
            loss_formula=_SELECTION_LOSS,
        ),
        Mechanism(
            name="report-noisy-max",
            topic="selection_mechanism_LaplaceRNM_pureDP",
            distribution="Lap",
            notion="DP",
            selects=True,
            factor=2,
            power=1,
            calibration="The argmax under Laplace noise of scale b is (2S/b)-DP for every d",
            loss_formula=_SELECTION_LOSS,
        ),
        Mechanism(
            name="permute-and-flip",
            topic="selection_mechanism_PF_pureDP",
            distribution="Exponential",
            notion="DP",
            selects=True,
            factor=2,
            power=1,
            calibration="The argmax under exponential noise of rate 1/b is (2S/b)-DP for every d",
            loss_formula=_SELECTION_LOSS,
        ),
    )
}


def loss_bound(mechanism: Mechanism, shift: arb) -> arb:
    """The calibration, for a change of `shift` noise scales. Exact unless the mechanism selects."""
    return arb(mechanism.factor) * shift**mechanism.power


def selection_loss(mechanism: Mechanism, shift: arb, items: int) -> arb:
    """The loss at item 1 when it goes from `shift` scales above all others to `shift` below.

    As the number of items grows, this rises to the calibration's bound.
    """
    ahead, behind = _WINNING_CHANCES[mechanism.distribution](shift, items)
    return (ahead / behind).log()


def _gumbel_chances(shift: arb, items: int) -> tuple[arb, arb]:
    return 1 / (1 + (items - 1) * (-shift).exp()), 1 / (1 + (items - 1) * shift.exp())


def _exponential_chances(shift: arb, items: int) -> tuple[arb, arb]:
    catch_up = (-shift).exp()
    return (1 - (1 - catch_up) ** items) / (items * catch_up), catch_up / items


# The binomial sum below cancels about 0.6 bits for each item.
_MOST_LAPLACE_ITEMS = 256


def _laplace_chances(shift: arb, items: int) -> tuple[arb, arb]:
    """Integrate density(w - gap) * cdf(w)^rivals over the three stretches between the kinks."""
    if items > _MOST_LAPLACE_ITEMS:
        return arb("nan"), arb("nan")
    rivals, decay, half = items - 1, (-shift).exp(), arb(0.5)
    tail, all_negative = decay / 2, half**items

    def integral(power: int) -> arb:
        return shift if power == -1 else (half ** (power + 1) - tail ** (power + 1)) / (power + 1)

    middle = sum(((-1) ** k * comb(rivals, k) * integral(k - 2) for k in range(items)), arb(0))
    ahead = decay * (all_negative / items + middle / 4) + (1 - (1 - tail) ** items) / decay / items
    between = shift if rivals == 1 else (1 - decay ** (rivals - 1)) / (rivals - 1)
    behind = all_negative * (decay**rivals / items + decay * between)
    return ahead, behind + decay * (1 - all_negative) / items


_WINNING_CHANCES: dict[str, Callable[[arb, int], tuple[arb, arb]]] = {
    "Gumbel": _gumbel_chances,
    "Exponential": _exponential_chances,
    "Lap": _laplace_chances,
}
