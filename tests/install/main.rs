fn main() -> millrace::Result<()> {
    let mut context = millrace::Context::cpu()?;
    let sums = millrace::scan(&[1_i32, 2, 4, 8]).run(&mut context)?;
    let words: Vec<_> = sums.to_vec()?.iter().map(i32::to_string).collect();
    println!("{}", words.join(" "));
    Ok(())
}
