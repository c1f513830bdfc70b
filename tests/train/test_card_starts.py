"""On a real card. It is apart from test_fused.py, which is skipped where Triton is missing."""

import pytest

import dblearn
from builder.card import suits_fused


@pytest.mark.skipif(not suits_fused(), reason="needs a GPU")
def test_a_sweep_on_this_cuda_card_takes_the_fused_engine():
    """If it does not, the sweep's output says why."""
    results = dblearn.sweep(
        "mnist-mini", lr=0.016, momentum=0.874, folds=3, epochs=5, device="cuda"
    )
    assert {record["engine"] for record in results.provenance} == {"fused"}
    assert results.test_correct[:, -1].min() > 0.8 * len(results.test_labels)
