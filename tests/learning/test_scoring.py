import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from learning.scoring import Confusion, calibration_error


@pytest.mark.filterwarnings("ignore:A single label")
@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abcd")), min_size=1, max_size=40))
def test_measures_agree_with_scikit_learn(pairs):
    truths, guesses = zip(*pairs, strict=True)
    confusion = Confusion.of(truths, guesses)
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        truths, guesses, labels=sorted(set(truths)), average="macro", zero_division=0
    )
    assert np.array_equal(confusion.counts, metrics.confusion_matrix(truths, guesses))
    accuracy, mcc = metrics.accuracy_score(truths, guesses), metrics.matthews_corrcoef(truths, guesses)
    assert confusion.summary() == pytest.approx(
        {"accuracy": accuracy, "precision": precision, "recall": recall, "f1": f1, "mcc": mcc}
    )


def test_calibration_error_is_the_gap_between_said_and_seen():
    assert calibration_error([0.75] * 4, [1, 1, 1, 0]) == 0
    assert calibration_error([1.0, 1.0, 0.2, 0.2], [1, 0, 1, 0]) == pytest.approx(0.4)
