//! Checks a kernel on the target that the first argument names, such as `cuda` or `vulkan,device=RTX`.

const CLAMP: &str = "
kernel clamp(x: f32, low: f32, high: f32) {
  above = maximumnum.f32 x, low
  r = minimumnum.f32 above, high
  return r
}
run nan, 0.0, 1.0 -> 0.0
";

fn main() -> Result<(), ulpfuzz::Unverified> {
    let target = std::env::args().nth(1).unwrap_or("ptx-sim".to_owned());
    let tally = ulpfuzz::verify(&target, CLAMP)?;
    println!("{} results are right", tally.judged());
    Ok(())
}
