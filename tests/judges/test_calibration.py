import pytest

from agenteval_action.judges.calibration import Labelled, agreement_at, suggest_floor


def test_kappa_of_a_textbook_table():
    runs = (
        [Labelled(True, 90)] * 20 + [Labelled(True, 10)] * 5 + [Labelled(False, 90)] * 10 + [Labelled(False, 10)] * 15
    )

    assert agreement_at(70, runs).kappa == pytest.approx(0.4)
    assert suggest_floor(70, runs).floor == 70


def test_labels_of_one_kind_give_no_kappa_and_no_floor():
    runs = [Labelled(True, 90), Labelled(True, 80)]

    assert agreement_at(70, runs).kappa is None
    assert suggest_floor(70, runs) is None
