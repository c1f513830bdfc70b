"""The values as given, and the refusal when bytes would ruin them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris

from dblearn import InputError
from dblearn.data import load_images
from tests.data.samples import PIXELS, SPLITS, X_TEST, Y_TEST, X, Y, write, write_pictures

CANCER = load_breast_cancer(as_frame=True)
TABLE, DIAGNOSIS = CANCER.data.to_numpy(), CANCER.target.to_numpy()
STANDARD = (TABLE - TABLE.mean(0)) / TABLE.std(0)


def test_a_plain_table_keeps_its_values_and_needs_no_shape():
    images = load_images((STANDARD, DIAGNOSIS) * 2, raw="true", copies="no")
    assert (images.pixels.dtype, images.shape) == (np.float32, (1, 1, 30))
    assert (images.pixels[: images.train, 0, 0] == STANDARD.astype(np.float32)).all()
    shaped = load_images((STANDARD, DIAGNOSIS) * 2, raw=True, shape="1x30", copies=False)
    assert shaped.sha256 == images.sha256


def test_images_keep_their_values_and_their_channels(tmp_path):
    bands = np.float32(np.stack([X, X / 7, -1.0 * X, X], axis=1))
    assert (load_images((bands, Y, -bands, Y), raw=True).pixels[:30] == bands).all()
    for split, (x, y) in SPLITS.items():
        write_pictures(tmp_path / split, x, y)
    for source in tmp_path, load_images(tmp_path):
        pixels = load_images(source, raw=True).pixels
        assert pixels.dtype == np.float32 and (pixels == PIXELS).all()
    assert load_images(tmp_path, raw="false").pixels.dtype == np.uint8


@pytest.mark.parametrize(
    "save",
    [
        lambda frame: frame.to_csv(index=False),
        lambda frame: frame.to_csv(sep=";", decimal=","),
        lambda frame: frame.to_csv(index=False, header=False),
        lambda frame: frame.rename(columns={"target": "outcome"}).to_csv(index_label="PatientId"),
        lambda frame: frame.assign(target=np.array(["a", "b"])[frame.target]).to_csv(header=False),
        lambda frame: frame.assign(id=frame.index * 7 % 569).to_csv(index=False),
    ],
    ids=range(6),
)
def test_a_saved_table_reads_as_its_arrays_do(tmp_path, save):
    images = load_images(write(tmp_path / "a.csv", save(CANCER.frame)), raw=True)
    assert images.sha256 == load_images((TABLE, DIAGNOSIS), raw=True).sha256


@pytest.mark.parametrize("columns", [2, 4])
def test_a_narrow_table(tmp_path, columns):
    x, y = load_iris(return_X_y=True, as_frame=True)
    path = write(tmp_path / "a.csv", x.iloc[:, :columns].assign(species=y).to_csv(index=False))
    expected = load_images((x.iloc[:, :columns], y), raw=True)
    assert load_images(path, raw=True).sha256 == expected.sha256


def test_a_test_tables_columns_are_matched_by_name(tmp_path):
    write(tmp_path / "train.csv", CANCER.frame[:400].to_csv(index=False))
    expected = load_images((TABLE[:400], DIAGNOSIS[:400], TABLE[400:], DIAGNOSIS[400:]), raw=True)
    turned = CANCER.frame.iloc[400:, ::-1]
    for test in turned, turned.assign(site="B"), turned.rename(columns={"target": "Label"}):
        write(tmp_path / "test.csv", test.to_csv())
        assert load_images(tmp_path, raw=True).sha256 == expected.sha256
    write(tmp_path / "test.csv", CANCER.frame.rename(columns={"mean area": "age"}).to_csv())
    with pytest.raises(InputError, match=r"test\.csv lacks the columns 'mean area'"):
        load_images(tmp_path, raw=True)


def test_any_column_of_a_table_may_be_its_label(tmp_path):
    frame = pd.DataFrame({"fare": X[:, 1, 1] / 7, "survived": Y % 2, "age": X[:, 1, 2], "deck": Y})
    path = write(tmp_path / "a.csv", frame.to_csv(index=False))
    with pytest.raises(InputError, match=r"'survived'.*'deck'.*--label-column"):
        load_images(path, raw=True)
    assert load_images(path, raw=True, label_column="survived").shape == (1, 1, 3)


def test_a_measurement_is_not_taken_for_a_missing_label(tmp_path):
    frame = pd.DataFrame({"age": 18 + Y * 7, "mass": X[:, 1, 1] / 7, "price": X[:, 1, 2] / 7})
    with pytest.raises(InputError, match=r"column 1 \('age'\); give --label-column"):
        load_images(write(tmp_path / "a.csv", frame.to_csv(index=False)), raw=True)


@pytest.mark.parametrize("form", ["{:,.1f}", "({:.1f})", "\N{MINUS SIGN}{:.1f}", "{:.1f} %"])
def test_a_column_of_dressed_numbers_is_not_left_out_as_text(tmp_path, form):
    frame = CANCER.frame.assign(cost=(CANCER.frame["mean area"] + 1000).map(form.format))
    with pytest.raises(InputError, match=r"column 32 \('cost'\) holds text such as"):
        load_images(write(tmp_path / "a.csv", frame.to_csv(index=False)), raw=True)


@pytest.mark.parametrize("header", ["", "a,b,c,d,kind\n"])
@pytest.mark.parametrize("cell", ["", "about 2"])
def test_a_damaged_first_row_of_a_narrow_table_is_no_header(tmp_path, header, cell):
    rows = f"1.5,{cell},3.5,4.5,yes\n" + "1.5,2.5,3.5,4.5,yes\n5.5,6.5,7.5,8.5,no\n" * 5
    with pytest.raises(InputError, match=f"row {1 + bool(header)}, column 2"):
        load_images(write(tmp_path / "a.csv", header + rows), raw=True)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (STANDARD, {}, "no square.*--raw"),
        (TABLE, {"shape": "1x30"}, "is above 255.*--raw"),
        (TABLE, {"shape": "1x30", "pixel_max": 4254}, "20 of the 30 .* constant; --raw"),
        (STANDARD, {"shape": "1x30"}, "standardised values from .* are no pixels; --raw"),
        (np.where(TABLE > 4000, np.inf, TABLE), {"raw": True}, "image 462: .* not a finite"),
        (TABLE * 1e36, {"raw": True}, "image 1: .* not a finite number in single precision"),
        (TABLE, {"raw": True, "pixel_max": 1}, "cannot go with --pixel-max"),
        (TABLE.reshape(-1, 5, 6), {"raw": True, "shape": "4x4"}, "--raw keeps the shape"),
        (np.broadcast_to(0, (569, 3, 1000, 1000)), {"raw": True}, "limit of 1,073,741,824 values"),
    ],
    ids=range(9),
)
def test_what_would_ruin_a_table_is_refused(x, options, message):
    with pytest.raises(InputError, match=message):
        load_images((x, DIAGNOSIS), **options)


def test_images_that_bytes_would_ruin_are_refused():
    with pytest.raises(InputError, match=r"of the 25 values in each image round to a constant"):
        load_images((TABLE[:, :25], DIAGNOSIS), pixel_max=4254)
    for x, outlier in ((X - 33.0) / 78, 300), (X / 255, 200):
        x[3, 3, 3] = outlier
        with pytest.raises(InputError, match="--raw"):
            load_images((x, Y, X_TEST, Y_TEST))


def test_a_test_value_never_changes_the_training_images():
    train, test = (X - 33.0) / 78, (X_TEST - 33.0) / 78
    test[0, 3, 3] = 300
    images = load_images((train, Y, test, Y_TEST))
    assert (images.pixels[:30, 0] == X).all()
    assert np.count_nonzero(images.pixels[30:, 0] != X_TEST) == 1
    with pytest.raises(InputError, match="scale both alike"):
        load_images((train, Y, test * 3, Y_TEST))
    for value, cause in (200, "is above 1"), (-0.01, "is negative"):
        test = X_TEST / 255
        test[0, 3, 3] = value
        with pytest.raises(InputError, match=f"test data, image 1: .* {cause}"):
            load_images((X / 255, Y, test, Y_TEST))


def test_nor_does_a_value_that_is_held_out():
    x = (X - 33.0) / 78
    clean = load_images((x, Y))
    held = next(i for i in range(30) if (X[i] == clean.pixels[-1]).all())
    x[held, 3, 3] = 300
    assert (load_images((x, Y)).pixels[: clean.train] == clean.pixels[: clean.train]).all()


def test_ten_bits_in_a_sixteen_bit_file_need_their_white(tmp_path):
    write_pictures(tmp_path, X.astype(np.uint16) * 4, Y)
    with pytest.raises(InputError, match="--pixel-max"):
        load_images(tmp_path)
    assert load_images(tmp_path, pixel_max=1020).sha256 == load_images((X, Y)).sha256
