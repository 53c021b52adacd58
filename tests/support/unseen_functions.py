"""Functions that are not in DPriv-Bench's bank, and on which the checker's rules were developed.

Each has its formula twice: in LaTeX for the checker, and in Python for the tests' own arithmetic.
Its model-derived sensitivity is attained, or approached, for some n; it is never exceeded.
"""

from collections.abc import Callable
from itertools import combinations, pairwise
from typing import NamedTuple

from mpmath import atan, cbrt, cos, exp, floor, fprod, fsum, log, mpf, pi, sin, sqrt, tanh


class Unseen(NamedTuple):
    latex: str
    sensitivity: str
    python: Callable


def each(term, sensitivity, python):
    return Unseen(
        rf"\sum_{{i=1}}^n {term}",
        sensitivity,
        lambda xs, **given: fsum(python(x, **given) for x in xs),
    )


def weighted(term, sensitivity, python):
    return Unseen(
        rf"\sum_{{i=1}}^n {term}",
        sensitivity,
        lambda xs: fsum(python(x, mpf(i), len(xs)) for i, x in enumerate(xs, 1)),
    )


def of_sum(latex, sensitivity, python):
    return Unseen(
        latex.replace("S", r"\sum_{i=1}^n x_i"), sensitivity, lambda xs: python(fsum(xs), len(xs))
    )


def adjacent(term, sensitivity, python):
    return Unseen(
        rf"\sum_{{i=1}}^{{n-1}} {term}",
        sensitivity,
        lambda xs: fsum(python(a, b) for a, b in pairwise(xs)),
    )


def paired(term, sensitivity, python):
    return Unseen(
        rf"\sum_{{1 \le i < j \le n}} {term}",
        sensitivity,
        lambda xs: fsum(python(a, b) for a, b in combinations(xs, 2)),
    )


def mean(xs):
    return fsum(xs) / len(xs)


def spread(xs):
    centre = mean(xs)
    return fsum((x - centre) ** 2 for x in xs)


def median(xs):
    ordered = sorted(xs)
    return (ordered[(len(xs) - 1) // 2] + ordered[len(xs) // 2]) / 2


UNSEEN = [
    each("x_i^4", "1", lambda x: x**4),
    each("(3x_i + 2)", "3", lambda x: 3 * x + 2),
    each("x_i (1 - x_i)^2", r"\frac{4}{27}", lambda x: x * (1 - x) ** 2),
    each("(x_i - x_i^3)", r"\frac{2}{3\sqrt{3}}", lambda x: x - x**3),
    each("(4x_i^3 - 3x_i)", "2", lambda x: 4 * x**3 - 3 * x),
    each("x_i^3 (1 - x_i)^2", r"\frac{108}{3125}", lambda x: x**3 * (1 - x) ** 2),
    each(r"(\sqrt{x_i} - x_i)", r"\frac{1}{4}", lambda x: sqrt(x) - x),
    each(r"\sqrt{x_i (1 - x_i)}", r"\frac{1}{2}", lambda x: sqrt(x * (1 - x))),
    each(r"\sqrt{1 + x_i^2}", r"\sqrt{2} - 1", lambda x: sqrt(1 + x**2)),
    each(r"x_i \sqrt{1 - x_i^2}", r"\frac{1}{2}", lambda x: x * sqrt(1 - x**2)),
    each("e^{-2x_i}", "1 - e^{-2}", lambda x: exp(-2 * x)),
    each("x_i e^{-x_i}", r"\frac{1}{e}", lambda x: x * exp(-x)),
    each("x_i e^{-3x_i}", r"\frac{1}{3e}", lambda x: x * exp(-3 * x)),
    each("x_i e^{-x_i^2}", r"\frac{1}{\sqrt{2e}}", lambda x: x * exp(-(x**2))),
    each("(e^{x_i} - 2x_i)", r"2\log(2) - 1", lambda x: exp(x) - 2 * x),
    each("2^{x_i}", "1", lambda x: 2**x),
    each(r"\log(2 + x_i)", r"\log(3/2)", lambda x: log(2 + x)),
    each(r"\log(1 + e^{x_i})", r"\log(\frac{1+e}{2})", lambda x: log(1 + exp(x))),
    each(r"x_i \log(1 + x_i)", r"\log(2)", lambda x: x * log(1 + x)),
    each(r"(x_i - \log(1 + x_i))", r"1 - \log(2)", lambda x: x - log(1 + x)),
    each(r"\sin(2\pi x_i)", "2", lambda x: sin(2 * pi * x)),
    each(r"\cos(x_i)", r"1 - \cos(1)", cos),
    each(r"\sin^2(\pi x_i)", "1", lambda x: sin(pi * x) ** 2),
    each(r"\sin(\pi x_i) \cos(\pi x_i)", "1", lambda x: sin(pi * x) * cos(pi * x)),
    each(r"(\sin(x_i) + \cos(x_i))", r"\sqrt{2} - 1", lambda x: sin(x) + cos(x)),
    each(r"(\sin(\pi x_i) + \cos(\pi x_i))", r"1 + \sqrt{2}", lambda x: sin(pi * x) + cos(pi * x)),
    each(r"\tan^{-1}(2x_i - 1)", r"\frac{\pi}{2}", lambda x: atan(2 * x - 1)),
    each(r"\tanh(x_i)", r"\frac{e^2 - 1}{e^2 + 1}", tanh),
    each(r"\frac{x_i}{1 + x_i^2}", r"\frac{1}{2}", lambda x: x / (1 + x**2)),
    each(r"\frac{x_i}{1 + 4x_i^2}", r"\frac{1}{4}", lambda x: x / (1 + 4 * x**2)),
    each(r"\frac{1}{2 + x_i}", r"\frac{1}{6}", lambda x: 1 / (2 + x)),
    each(r"\left| x_i - \frac{1}{3} \right|", r"\frac{2}{3}", lambda x: abs(x - mpf(1) / 3)),
    each("(|x_i - 0.25| + |x_i - 0.75|)", "0.5", lambda x: abs(x - 0.25) + abs(x - 0.75)),
    each(r"\min(x_i, 1 - x_i)", r"\frac{1}{2}", lambda x: min(x, 1 - x)),
    each(r"\max(0, x_i - 0.25)^2", r"\frac{9}{16}", lambda x: max(0, x - 0.25) ** 2),
    each(r"x_i \mathbb{1}[x_i < 0.5]", r"\frac{1}{2}", lambda x: x * (x < 0.5)),
    each(r"(x_i - \mathbb{1}[x_i > 0.5])", "1", lambda x: x - (x > 0.5)),
    each(r"\lfloor 4x_i \rfloor", "4", lambda x: floor(4 * x)),
    each(r"|x_i - \mu|, \quad \mu \in [0,1]", r"\max(\mu, 1 - \mu)", lambda x, mu: abs(x - mu)),
    each(
        r"\log(x_i + \delta), \quad \delta > 1",
        r"\log(1 + \frac{1}{\delta})",
        lambda x, delta: log(x + delta),
    ),
    each(
        r"\frac{1}{x_i + \delta}, \quad \delta > 1",
        r"\frac{1}{2}",
        lambda x, delta: 1 / (x + delta),
    ),
    each(
        r"\sigma(2x_i), \quad \sigma(x) = \frac{1}{1 + e^{-x}}",
        r"\frac{1 - e^{-2}}{2(1 + e^{-2})}",
        lambda x: 1 / (1 + exp(-2 * x)),
    ),
    # Narrow spikes.
    each("e^{-10^{8} (x_i - 0.3137)^2}", "1", lambda x: exp(-(10**8) * (x - mpf("0.3137")) ** 2)),
    each(
        r"\max(0, 1 - 10^{9} |x_i - 0.61803|)",
        "1",
        lambda x: max(0, 1 - 10**9 * abs(x - mpf("0.61803"))),
    ),
    each(
        r"\frac{1}{1 + (10^{7} x_i - 1234567)^2}",
        "1",
        lambda x: 1 / (1 + (10**7 * x - 1234567) ** 2),
    ),
    each(
        r"(x_i + 2 \cdot \mathbb{1}[x_i \in [0.4, 0.4000001]])",
        "2.4000001",
        lambda x: x + 2 * (mpf("0.4") <= x <= mpf("0.4000001")),
    ),
    each(
        r"(\frac{x_i}{2} + 3 e^{-10^{12} (x_i - 0.2)^2})",
        "3.1000001",
        lambda x: x / 2 + 3 * exp(-(10**12) * (x - mpf("0.2")) ** 2),
    ),
    each("x_i^{1000} (1 - x_i)", r"\frac{1000^{1000}}{1001^{1001}}", lambda x: x**1000 * (1 - x)),
    weighted("i^2 x_i", "n^2", lambda x, i, n: i**2 * x),
    weighted(r"\frac{x_i^2}{i + 1}", r"\frac{1}{2}", lambda x, i, n: x**2 / (i + 1)),
    weighted(r"\frac{x_i}{2^i}", r"\frac{1}{2}", lambda x, i, n: x / 2**i),
    weighted("(-1)^i x_i", "1", lambda x, i, n: (-1) ** int(i) * x),
    weighted(r"\log(i + 1) x_i", r"\log(n + 1)", lambda x, i, n: log(i + 1) * x),
    weighted(r"\frac{i}{i + 1} x_i", r"\frac{n}{n + 1}", lambda x, i, n: i / (i + 1) * x),
    weighted(r"(x_i - \frac{i}{n})^2", "1", lambda x, i, n: (x - i / n) ** 2),
    weighted("x_i^i", "1", lambda x, i, n: x**i),
    weighted("(n - i + 1) x_i", "n", lambda x, i, n: (n - i + 1) * x),
    of_sum(r"\sqrt{S}", "1", lambda s, n: sqrt(s)),
    of_sum(r"\sqrt{n + S}", r"\sqrt{n + 1} - \sqrt{n}", lambda s, n: sqrt(n + s)),
    of_sum(r"\left( S \right)^3", "3n^2 - 3n + 1", lambda s, n: s**3),
    of_sum(r"\left( \frac{1}{n} S \right)^2", r"\frac{2n - 1}{n^2}", lambda s, n: (s / n) ** 2),
    of_sum(r"\frac{1}{1 + S}", r"\frac{1}{2}", lambda s, n: 1 / (1 + s)),
    of_sum(r"\frac{S}{2 + S}", r"\frac{1}{3}", lambda s, n: s / (2 + s)),
    of_sum(
        r"\log\left(1 + \frac{1}{n} S\right)", r"\log(\frac{n + 1}{n})", lambda s, n: log(1 + s / n)
    ),
    of_sum(r"\exp\left(S\right)", "e^n - e^{n-1}", lambda s, n: exp(s)),
    of_sum(r"\exp\left(\frac{1}{n} S\right)", r"e (1 - e^{-1/n})", lambda s, n: exp(s / n)),
    of_sum(r"\frac{1}{1 + \exp(-S)}", r"\frac{e - 1}{2(e + 1)}", lambda s, n: 1 / (1 + exp(-s))),
    of_sum(r"\tan^{-1}\left(S\right)", r"\frac{\pi}{4}", lambda s, n: atan(s)),
    of_sum(r"\sin\left(S\right)", r"2\sin(\frac{1}{2})", lambda s, n: sin(s)),
    of_sum(r"\left| S - \frac{n}{2} \right|", "1", lambda s, n: abs(s - mpf(n) / 2)),
    of_sum(
        r"\left( S - \frac{n}{2} \right)^2",
        r"\max(n - 1, \frac{1}{4})",
        lambda s, n: (s - mpf(n) / 2) ** 2,
    ),
    of_sum(r"\max(0, S - 1000)", "1", lambda s, n: max(0, s - 1000)),
    of_sum(r"\mathbb{1}\left[ S > 777 \right]", "1", lambda s, n: int(s > 777)),
    of_sum(r"\frac{1}{\sqrt{n}} S", r"\frac{1}{\sqrt{n}}", lambda s, n: s / sqrt(n)),
    adjacent("(x_i + x_{i+1})", "2", lambda a, b: a + b),
    adjacent("(x_{i+1} - x_i)", "1", lambda a, b: b - a),
    adjacent("x_i (1 - x_{i+1})", "1", lambda a, b: a * (1 - b)),
    adjacent(r"\max(x_i, x_{i+1})", "2", max),
    adjacent(r"\mathbb{1}[x_i > x_{i+1}]", "1", lambda a, b: int(a > b)),
    adjacent("|x_i - x_{i+1}|^3", "2", lambda a, b: abs(a - b) ** 3),
    adjacent("e^{x_i x_{i+1}}", "2(e - 1)", lambda a, b: exp(a * b)),
    paired("|x_i - x_j|", "n - 1", lambda a, b: abs(a - b)),
    paired("(x_i - x_j)^2", "n - 1", lambda a, b: (a - b) ** 2),
    paired(r"\min(x_i, x_j)", "n - 1", min),
    paired(r"\mathbb{1}[x_i > x_j]", "n - 1", lambda a, b: int(a > b)),
    Unseen(r"\sum_{i=1}^n \sum_{j=1}^n x_i x_j", "2n - 1", lambda xs: fsum(xs) ** 2),
    Unseen(
        r"\sum_{i \ne j} x_i x_j", "2(n - 1)", lambda xs: fsum(xs) ** 2 - fsum(x**2 for x in xs)
    ),
    Unseen(
        r"\frac{2}{n(n-1)} \sum_{i<j} |x_i - x_j|",
        r"\frac{2}{n}",
        lambda xs: mean([abs(a - b) for a, b in combinations(xs, 2)]),
    ),
    Unseen(
        r"\sum_{i=1}^{n-2} x_i x_{i+1} x_{i+2}",
        "3",
        lambda xs: fsum(fprod(xs[i : i + 3]) for i in range(len(xs) - 2)),
    ),
    Unseen(
        r"\sum_{i=2}^{n-1} |x_{i-1} - 2x_i + x_{i+1}|",
        "4",
        lambda xs: fsum(abs(a - 2 * b + c) for a, b, c in zip(xs, xs[1:], xs[2:], strict=False)),
    ),
    Unseen(
        r"\sum_{i=1}^n x_i x_{i+1 \bmod n}",
        "2",
        lambda xs: fsum(x * xs[i - 1] for i, x in enumerate(xs)),
    ),
    Unseen(
        r"\sum_{i=1}^n x_i x_{n+1-i}",
        "2",
        lambda xs: fsum(a * b for a, b in zip(xs, xs[::-1], strict=True)),
    ),
    Unseen(
        r"\sum_{i=1}^{\lfloor n/2 \rfloor} x_{2i-1} x_{2i}",
        "1",
        lambda xs: fsum(a * b for a, b in zip(xs[::2], xs[1::2], strict=False)),
    ),
    Unseen(
        r"\sum_{\substack{i=1 \\ i \text{ odd}}}^n x_i^2",
        "1",
        lambda xs: fsum(x**2 for x in xs[::2]),
    ),
    Unseen(
        r"\frac{1}{n} \sum_{i=1}^n (x_i - \bar{x})^2",
        r"\frac{n-1}{n^2}",
        lambda xs: spread(xs) / len(xs),
    ),
    Unseen(
        r"\frac{1}{n-1} \sum_{i=1}^n (x_i - \bar{x})^2",
        r"\frac{1}{n}",
        lambda xs: spread(xs) / (len(xs) - 1),
    ),
    Unseen(
        r"\sqrt{\frac{1}{n} \sum_{i=1}^n (x_i - \bar{x})^2}",
        r"\frac{\sqrt{n-1}}{n}",
        lambda xs: sqrt(spread(xs) / len(xs)),
    ),
    Unseen(
        r"\frac{1}{n} \sum_{i=1}^n |x_i - \bar{x}|",
        r"\frac{2(n-1)}{n^2}",
        lambda xs: mean([abs(x - mean(xs)) for x in xs]),
    ),
    Unseen(
        r"\frac{1}{n}\sum_{i=1}^n x_i^2 - \bar{x}^2",
        r"\frac{n-1}{n^2}",
        lambda xs: spread(xs) / len(xs),
    ),
    Unseen(
        r"\sum_{i=1}^n x_i - \sum_{i=1}^n x_i^2",
        r"\frac{1}{4}",
        lambda xs: fsum(x - x**2 for x in xs),
    ),
    Unseen(
        r"\left(\sum_{i=1}^n x_i\right)\left(\sum_{i=1}^n x_i^2\right)",
        "2n - 1",
        lambda xs: fsum(xs) * fsum(x**2 for x in xs),
    ),
    Unseen(
        r"\left( \sum_{i=1}^n x_i^3 \right)^{1/3}", "1", lambda xs: cbrt(fsum(x**3 for x in xs))
    ),
    Unseen(
        r"\sqrt{\sum_{i=1}^{n-1} (x_i + x_{i+1})^2}",
        r"\sqrt{2}",
        lambda xs: sqrt(fsum((a + b) ** 2 for a, b in pairwise(xs))),
    ),
    Unseen(
        r"\log\left( \sum_{i=1}^n e^{x_i} \right)",
        r"\log(1 + \frac{e-1}{n})",
        lambda xs: log(fsum(map(exp, xs))),
    ),
    Unseen(r"\prod_{i=1}^n (1 + x_i)", "2^{n-1}", lambda xs: fprod(1 + x for x in xs)),
    Unseen(r"\prod_{i=1}^n (2x_i - 1)", "2", lambda xs: fprod(2 * x - 1 for x in xs)),
    Unseen(
        r"\left(\prod_{i=1}^n x_i\right)^{1/n}", "1", lambda xs: fprod(xs) ** (mpf(1) / len(xs))
    ),
    Unseen(
        r"\max_{1 \le i \le n} x_i - \min_{1 \le i \le n} x_i", "1", lambda xs: max(xs) - min(xs)
    ),
    Unseen(
        r"\max_{1 \le i \le n} x_i (1 - x_i)",
        r"\frac{1}{4}",
        lambda xs: max(x * (1 - x) for x in xs),
    ),
    Unseen(r"\max_{1 \le i < j \le n} |x_i - x_j|", "1", lambda xs: max(xs) - min(xs)),
    Unseen(
        r"\max_{1 \le i \le n} x_i + \frac{1}{n} \sum_{i=1}^n x_i",
        r"1 + \frac{1}{n}",
        lambda xs: max(xs) + mean(xs),
    ),
    Unseen(r"\max_{1 \le i \le n} x_i - \bar{x}", r"\frac{n-1}{n}", lambda xs: max(xs) - mean(xs)),
    Unseen(r"3 \cdot \text{median}(x_1, \dots, x_n)^2", "3", lambda xs: 3 * median(xs) ** 2),
    Unseen(
        r"\frac{1}{n} \#\{ i : x_i \le 0.25 \}",
        r"\frac{1}{n}",
        lambda xs: mean([int(x <= 0.25) for x in xs]),
    ),
    Unseen(
        r"\left(\#\{ i : x_i > 0.5 \}\right)^2", "2n - 1", lambda xs: sum(x > 0.5 for x in xs) ** 2
    ),
    Unseen(
        r"\sum_{i=1}^n \mathbb{1}[x_i > 0.25] \bmod 3",
        "2",
        lambda xs: sum(x > 0.25 for x in xs) % 3,
    ),
    Unseen("2x_1 - 3x_2", "3", lambda xs: 2 * xs[0] - 3 * xs[1]),
    Unseen("x_n - x_1", "1", lambda xs: xs[-1] - xs[0]),
    Unseen(r"x_1 + \sum_{i=1}^n x_i", "2", lambda xs: xs[0] + fsum(xs)),
    Unseen(r"x_1 \sum_{i=1}^n x_i", "n", lambda xs: xs[0] * fsum(xs)),
    Unseen(r"\sum_{i=1}^n |x_i - x_1|", "n - 1", lambda xs: fsum(abs(x - xs[0]) for x in xs)),
    Unseen(
        r"\frac{e^{x_1}}{\sum_{j=1}^n e^{x_j}}",
        r"\frac{\sqrt{e} - 1}{\sqrt{e} + 1}",
        lambda xs: exp(xs[0]) / fsum(map(exp, xs)),
    ),
    Unseen(
        r"\frac{n}{\sum_{i=1}^n \frac{1}{1 + x_i}}",
        r"\frac{2}{n + 1}",
        lambda xs: 1 / mean([1 / (1 + x) for x in xs]),
    ),
]
