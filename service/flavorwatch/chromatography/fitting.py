"""Fitting peak shapes to all the ions of a window at once.

The counts are a sum of shapes times spectra, on a straight background for each ion. For given
shapes the spectra follow by least squares, so only the shapes are searched (variable projection,
with Kaufman's approximation). A spectrum gets an ion only where that is clear of its error. Ions
that belong to one compound alone then fix its shape, as the model ions of AMDIS do (Stein 1999).

Counts come here as `levelled` and in units of their noise, a row a scan and a column an ion.
"""

import math

import numpy as np

from flavorwatch.arrays import Floats, Ints
from flavorwatch.chromatography.algebra import eliminate, product, transposed
from flavorwatch.chromatography.profiles import LOG_SIGMA, TERMS, profiles_and_slopes
from flavorwatch.jit import kernel

# An ion enters a spectrum at this many standard errors, and costs the fit the square of that.
_CLEAR = 2.0
_ITERATIONS = 20
# Steps that gain little beside a chi-square of more than this are not worth their time.
_LARGE_MISFIT = 150.0
_HEADROOM = 0.12
# For each term of a shape: how far it differs between neighbours, and its longest step.
_ALIKE = (1e3, 0.05, 0.15, 0.03)
_LONGEST_STEP = (0.4, 0.3, 0.4, 0.1)


@kernel
def levelled(rows: Floats, frame: Floats) -> Floats:
    """Weight rows of scans by `frame[0]`, and take out the orthonormal backgrounds that follow."""
    out = np.empty(rows.shape)
    for row in range(len(rows)):
        level = slope = 0.0
        for i in range(rows.shape[1]):
            out[row, i] = rows[row, i] * frame[0, i]
            level += out[row, i] * frame[1, i]
            slope += out[row, i] * frame[2, i]
        for i in range(rows.shape[1]):
            out[row, i] -= level * frame[1, i] + slope * frame[2, i]
    return out


@kernel
def refine(
    counts: Floats, times: Floats, frame: Floats, shapes: Floats, priors: Floats, settled: float
) -> tuple[float, Floats, Floats, Floats]:
    """Improve the shapes (Levenberg-Marquardt), until a step gains less than `settled`.

    `priors` holds each term's expected value, standard deviation, least and most, in four arrays
    like `shapes`. Returns the gain in chi-square over no peaks at all, the shapes, their spectra,
    and the normal equations of the shapes' terms.
    """
    count, size = len(shapes), shapes.size
    by_ion, squares = transposed(counts), 0.0
    for scan in counts:
        for score in scan:
            squares += score * score
    best, spectra = shapes, np.zeros((count, counts.shape[1]))
    normal, best_gain, damping = np.zeros((size, size + 1)), -math.inf, 0.01
    for _ in range(_ITERATIONS):
        rows = levelled(profiles_and_slopes(shapes, times), frame)
        gram = product(rows, transposed(rows))
        gain, found, sets, inverses = _spectra(gram, product(rows[:count], counts))
        trial = np.zeros((size, size + 1))
        gain -= _add_priors(shapes, priors, trial)
        if gain > best_gain:
            _add_slopes(rows, gram, product(found, by_ion), found, sets, inverses, trial)
            done = gain < best_gain + settled * max((squares - gain) / _LARGE_MISFIT, 1.0)
            best, spectra, normal, best_gain, damping = shapes, found, trial, gain, damping / 4
            if done:
                break
        elif damping > 1:
            break
        else:
            damping = max(10 * damping, 0.01)
        shapes = _stepped(best, normal, damping, priors)
    return best_gain, best, spectra, normal


@kernel
def _stepped(shapes: Floats, normal: Floats, damping: float, priors: Floats) -> Floats:
    size, system, moved = shapes.size, normal.copy(), shapes.copy()
    for i in range(size):
        k, term = divmod(i, TERMS)
        pinned = shapes[k, term] == priors[3 if system[i, size] > 0 else 2, k, term]
        system[i, i] *= 1e9 if pinned else 1 + damping
    eliminate(system)
    excess = 1.0
    for i in range(size):
        excess = max(excess, abs(system[i, size]) / _LONGEST_STEP[i % TERMS])
    for i in range(size):
        k, term = divmod(i, TERMS)
        value = shapes[k, term] + system[i, size] / excess
        moved[k, term] = min(max(value, priors[2, k, term]), priors[3, k, term])
    return moved


@kernel
def _spectra(gram: Floats, overlaps: Floats) -> tuple[float, Floats, Ints, Floats]:
    """Share each ion among the peaks, dropping the least clear share until all are clear.

    Returns the gain, the spectra, each ion's set of peaks as bits, and each set's inverse.
    """
    count, ions = overlaps.shape
    spectra, sets = np.zeros((count, ions)), np.zeros(ions, np.int64)
    inverses, known = np.empty((1 << count, count, count)), np.zeros(1 << count, np.int64)
    gain = 0.0
    for ion in range(ions):
        members = (1 << count) - 1
        while True:
            if not known[members]:
                known[members] = 1
                _invert(gram, members, inverses[members])
            weakest, least, own = -1, _CLEAR**2, 0.0
            for k in range(count):
                share = 0.0
                if members >> k & 1:
                    for other in range(count):
                        share += inverses[members, k, other] * overlaps[other, ion]
                    own += share * overlaps[k, ion] - _CLEAR**2
                    if share * abs(share) < least * inverses[members, k, k]:
                        weakest, least = k, share * abs(share) / inverses[members, k, k]
                spectra[k, ion] = share
            if weakest < 0:
                break
            members -= 1 << weakest
        gain += own
        sets[ion] = members
    return gain, spectra, sets, inverses


@kernel
def _invert(gram: Floats, members: int, inverse: Floats) -> None:
    """Invert the part of a Gram matrix that a set of peaks spans. The rest is zero."""
    count = len(inverse)
    system = np.zeros((count, 2 * count))
    for k in range(count):
        system[k, k] = 1e-9
        if members >> k & 1:
            system[k, count + k] = 1.0
            for other in range(count):
                system[k, other] += gram[k, other] * (members >> other & 1)
    eliminate(system)
    for k in range(count):
        for other in range(count):
            inverse[k, other] = system[k, count + other]


@kernel
def _add_priors(shapes: Floats, priors: Floats, normal: Floats) -> float:
    """Hold each term near its expected value and its neighbours', and return what that costs."""
    count, size, cost = len(shapes), shapes.size, 0.0
    for i in range(size):
        k, term = divmod(i, TERMS)
        off, weight = shapes[k, term] - priors[0, k, term], priors[1, k, term] ** -2.0
        cost += weight * off * off
        normal[i, i] += weight
        normal[i, size] -= weight * off
        weight = 1 / (count * _ALIKE[term] ** 2)
        for other in range(count):
            off = shapes[k, term] - shapes[other, term]
            cost += weight * off * off / 2
            normal[i, i] += weight
            normal[i, TERMS * other + term] -= weight
            normal[i, size] -= weight * off
    return cost


@kernel
def _add_slopes(
    rows: Floats,
    gram: Floats,
    traces: Floats,
    spectra: Floats,
    sets: Ints,
    inverses: Floats,
    normal: Floats,
) -> None:
    """Add the counts' part of the normal equations. Ions with one set of peaks share the work."""
    count, size = len(spectra), len(normal)
    moments = np.zeros(inverses.shape)
    for ion in range(sets.size):
        for k in range(count):
            for other in range(count):
                moments[sets[ion], k, other] += spectra[k, ion] * spectra[other, ion]
    for i in range(size):
        for scan in range(rows.shape[1]):
            normal[i, size] += rows[count + i, scan] * traces[i // TERMS, scan]
    for members in range(1, len(moments)):
        _add_set(gram, moments[members], inverses[members], normal)


@kernel
def _add_set(gram: Floats, moments: Floats, inverse: Floats, normal: Floats) -> None:
    """Add what the slopes have beyond one set's profiles, weighted by that set's ions."""
    count, size = len(moments), len(normal)
    for i in range(size):
        k = i // TERMS
        if moments[k, k] == 0:
            continue
        for a in range(count):
            normal[i, size] -= moments[k, a] * gram[count + i, a]
            taken = 0.0
            for b in range(count):
                taken += inverse[a, b] * gram[count + i, b]
            if taken != 0:
                for j in range(size):
                    normal[i, j] -= moments[k, j // TERMS] * taken * gram[a, count + j]
        for j in range(size):
            normal[i, j] += moments[k, j // TERMS] * gram[count + i, count + j]


@kernel
def best_addition(
    counts: Floats, times: Floats, frame: Floats, shapes: Floats, trials: Floats
) -> tuple[float, int]:
    """Return the most that one of the levelled `trials` would gain, and which one it is."""
    count = len(shapes)
    rows = levelled(profiles_and_slopes(shapes, times)[:count], frame)
    columns = transposed(rows)
    inverse = np.empty((count, count))
    _invert(product(rows, columns), (1 << count) - 1, inverse)
    explained = product(product(product(trials, columns), inverse), rows)
    news = np.empty(trials.shape)
    for trial in range(len(trials)):
        length = 1e-9
        for i in range(times.size):
            news[trial, i] = trials[trial, i] - explained[trial, i]
            length += news[trial, i] ** 2
        for i in range(times.size):
            news[trial, i] /= math.sqrt(length)
    scores = product(news, counts)
    most, best = 0.0, 0
    for trial in range(len(trials)):
        gain = 0.0
        for score in scores[trial]:
            gain += max(score * abs(score) - _CLEAR**2, 0.0)
        if gain > most:
            most, best = gain, trial
    return most, best


@kernel
def overshoots(scores: Floats, profiles: Floats, spectra: Floats) -> bool:
    """Say whether the peaks pass the unlevelled `scores`, a row an ion, on any peak's own ions."""
    overlaps = product(spectra, transposed(spectra))
    seen, fitted = product(spectra, scores), product(overlaps, profiles)
    for k in range(len(spectra)):
        top = excess = 0.0
        for i in range(seen.shape[1]):
            top, excess = max(top, seen[k, i]), max(excess, fitted[k, i] - seen[k, i])
        if excess > _HEADROOM * top + 3 * _CLEAR * math.sqrt(overlaps[k, k]):
            return True
    return False


@kernel
def area_error(
    ion: Floats,
    times: Floats,
    frame: Floats,
    shapes: Floats,
    heights: Floats,
    own: Floats,
    normal: Floats,
) -> float:
    """Return the relative error of some peaks' area on one ion, from its noise and their shapes'.

    `own` is 1 for those peaks. The error grows with whatever the fit leaves of the ion.
    """
    count, size = len(shapes), shapes.size
    rows = levelled(profiles_and_slopes(shapes, times), frame)
    gram, inverse = product(rows, transposed(rows)), np.empty((count, count))
    members, area, sigmas = 0 * count, 1e-300, np.empty((1, count))
    for k in range(count):
        members += (heights[k] > 0) << k
        sigmas[0, k] = own[k] * math.exp(shapes[k, LOG_SIGMA])
        area += sigmas[0, k] * heights[k]
    _invert(gram, members, inverse)
    reading, system, slopes = product(sigmas, inverse)[0], normal.copy(), np.zeros(size)
    variance = squares = 0.0
    for i in range(size):
        k, term = divmod(i, TERMS)
        slopes[i] = heights[k] * sigmas[0, k] * (term == LOG_SIGMA)
        for other in range(count):
            slopes[i] -= heights[k] * gram[count + i, other] * reading[other]
        system[i, size] = slopes[i]
    eliminate(system)
    for i in range(size):
        variance += (
            slopes[i] * system[i, size] + reading[i // TERMS] * sigmas[0, i // TERMS] / TERMS
        )
    for i in range(times.size):
        left = ion[i]
        for k in range(count):
            left -= heights[k] * rows[k, i]
        squares += left * left
    return math.sqrt(abs(variance) * max(squares / max(times.size - count - 2, 1), 1.0)) / area
