//! No view can name memory outside its buffer, and no mutable one names an element twice.

use millrace::{Tensor, View, ViewMut};

#[test]
fn a_dense_view_covers_its_buffer_exactly() {
    let values = [0_u8; 6];
    assert_eq!(View::new(&values, &[2, 1, 3]).unwrap().strides(), [3, 3, 1]);
    assert_eq!(
        View::new(&values, &[2, 4]).unwrap_err().message(),
        "the shape [2, 4] needs 8 elements, got 6"
    );
    assert!(View::new(&values, &[5]).is_err());
    assert!(View::new(&values[..1], &[]).is_ok());
    assert!(View::new(&values[..0], &[]).is_err());
    assert!(
        Tensor::new(values.to_vec(), &[6])
            .unwrap()
            .reshape(&[7])
            .is_err()
    );
}

#[test]
fn sizes_and_strides_that_wrap_are_refused() {
    let values = [0_u8; 6];
    assert!(View::new(&values, &[(1 << 63) + 3, 2]).is_err());
    assert!(View::new(&values[..0], &[1 << 32, 1 << 32]).is_err());
    assert!(View::new(&values[..0], &[0, usize::MAX]).is_err());
    assert!(View::strided(&values, &[5], &[1 << 62], 0).is_err());
    assert!(View::strided(&values, &[3], &[isize::MIN], 0).is_err());
    assert!(View::strided(&values, &[2], &[1], usize::MAX).is_err());
    assert!(View::strided(&values, &[2, 3], &[1], 0).is_err());
}

#[test]
fn strided_views_agree_with_a_list_of_their_elements() {
    const LEN: isize = 9;
    let mut values = [0_u8; LEN as usize];
    for case in 0..4_usize.pow(3) * 7_usize.pow(3) {
        let shape = [0, 1, 2].map(|axis| case / 4_usize.pow(axis) % 4);
        let strides = [0, 1, 2].map(|axis| (case / 64 / 7_usize.pow(axis) % 7) as isize - 2);
        let mut steps = vec![0];
        for (size, stride) in shape.into_iter().zip(strides) {
            let along = |from: isize| (0..size as isize).map(move |index| from + index * stride);
            steps = steps.into_iter().flat_map(along).collect();
        }
        steps.sort_unstable();
        let is_distinct = steps.windows(2).all(|pair| pair[0] != pair[1]);

        for offset in [0, 3, 8, 9] {
            let fits = steps.iter().all(|step| (0..LEN).contains(&(offset + step)));
            let shared = View::strided(&values, &shape, &strides, offset as usize).is_ok();
            let mutable = ViewMut::strided(&mut values, &shape, &strides, offset as usize).is_ok();
            assert_eq!(shared, fits, "{shape:?} {strides:?} {offset}");
            assert!(
                !mutable || (fits && is_distinct),
                "{shape:?} {strides:?} {offset}"
            );
        }
    }
}

#[test]
fn a_mutable_view_takes_any_slice_of_a_dense_tensor() {
    let mut values = [0_u8; 60];
    assert!(ViewMut::strided(&mut values, &[3, 2, 1, 3], &[-2, 10, 0, 20], 4).is_ok());
    // 2 + 3 = 5, which no two of these axes show.
    let error = ViewMut::strided(&mut values, &[2, 2, 2], &[2, 3, 5], 0).unwrap_err();
    assert!(error.message().contains("must not overlap"));
}

#[test]
fn permuted_names_each_axis_once() {
    let view = View::new(&[0_u8; 6], &[2, 3]).unwrap();
    assert_eq!(view.clone().permuted(&[1, 0]).unwrap().strides(), [1, 3]);
    for axes in [&[0, 0][..], &[1], &[0, 2], &[0, 1, 0]] {
        assert!(view.clone().permuted(axes).is_err());
    }
}
