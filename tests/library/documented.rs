#[test]
fn clamp_is_right() -> Result<(), ulpfuzz::Unverified> {
    let kernel = "
        kernel clamp(x: f32, low: f32, high: f32) {
          above = maximumnum.f32 x, low
          r = minimumnum.f32 above, high
          return r
        }
        run nan, 0.0, 1.0 -> 0.0";
    ulpfuzz::verify("ptx-sim,arch=sm_80", kernel)?;
    Ok(())
}
