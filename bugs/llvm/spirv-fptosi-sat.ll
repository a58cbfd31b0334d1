; A saturating conversion is decorated `SaturatedConversion`, which is only for OpenCL.
; Command:  llc-22 -mtriple=spirv1.6-unknown-vulkan1.3-library -filetype=obj -O2 < spirv-fptosi-sat.ll | spirv-val -
; Programs: llc 22.1.8, spirv-val 2023.1
; Target:   vulkan,llc=llc-22
; Kind:     invalid-output
; Message:  error: line 9: Operand 2 of Decorate requires one of these capabilities: Kernel 

define i64 @k0(float %x0) {
  %v0 = call i64 @llvm.fptosi.sat.i64.f32(float %x0)
  ret i64 %v0
}

declare i64 @llvm.fptosi.sat.i64.f32(float)
