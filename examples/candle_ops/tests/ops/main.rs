//! Every test runs on the CPU. With the `cuda` feature it needs a GPU, and runs there too.

mod cumsum;
mod grid_sample;
mod support;

use std::process::Command;

#[test]
fn the_program_finds_the_shift_and_the_sum() {
    let run = Command::new(env!("CARGO_BIN_EXE_candle-ops")).output();
    let run = run.expect("the program starts");
    assert!(run.status.success(), "{run:?}");
    let printed = String::from_utf8_lossy(&run.stdout);
    let results: Vec<_> = printed.lines().skip(1).collect();
    assert_eq!(results, ["shift: [2.5, -1.2]", "last sum: 1048576"]);
}
