//! The ndarray feature.

use millrace::Context;
use ndarray::{Array1, Array2, ArrayD, ArrayRef2, Axis, array, s};

use crate::devices::Outcome;

#[test]
fn arrays_of_any_strides_are_inputs() -> Outcome {
    let mut context = Context::cpu()?.with_threads(2);
    let matrix = Array2::from_shape_fn((5, 7), |(i, j)| (i * i + 3 * j) as i64);
    let row = matrix.row(1);
    let repeated = row.broadcast((3, 7)).unwrap();
    for view in [
        matrix.view(),
        matrix.t(),
        matrix.slice(s![1..;-1, ..;-3]),
        repeated,
    ] {
        let mut expected = view.to_owned();
        expected.accumulate_axis_inplace(Axis(1), |before, value| *value += before);
        assert_eq!(
            Array2::try_from(millrace::scan(view).axis(1).run(&mut context)?)?,
            expected
        );
    }
    Ok(())
}

#[test]
fn interleaved_columns_are_input_and_output() -> Outcome {
    let mut matrix = array![[1, 0], [2, 0], [4, 0]];
    let (left, right) = matrix.multi_slice_mut((s![.., 0], s![..;-1, 1]));
    millrace::scan::<i32>(&left).run_into(&mut Context::cpu()?, right)?;
    assert_eq!(matrix, array![[1, 7], [2, 3], [4, 1]]);
    Ok(())
}

#[test]
fn writing_a_shared_array_leaves_its_twin() -> Outcome {
    let mut shared = array![1.0_f32, 2.0].into_shared();
    let twin = shared.clone();
    millrace::scan_in_place(&mut shared).run(&mut Context::cpu()?)?;
    assert_eq!(
        (shared.to_vec(), twin.to_vec()),
        (vec![1.0, 3.0], vec![1.0, 2.0])
    );
    Ok(())
}

#[test]
fn a_tensor_becomes_an_array_of_its_rank() -> Outcome {
    let mut context = Context::cpu()?;
    let matrix: &ArrayRef2<u8> = &array![[1, 2]];
    let mut transpose = || millrace::permute(matrix).run(&mut context);
    assert_eq!(ArrayD::try_from(transpose()?)?, array![[1], [2]].into_dyn());
    let error = Array1::try_from(transpose()?).unwrap_err();
    assert_eq!(error.message(), "the array must have 1 axes, got [2, 1]");
    Ok(())
}
