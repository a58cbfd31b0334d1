; `ldexp` cannot be legalised.
; Command:  llc-22 -mtriple=spirv1.6-unknown-vulkan1.3-library -filetype=obj -O2 < spirv-ldexp.ll | spirv-dis
; Programs: llc 22.1.8, spirv-val 2023.1
; Target:   vulkan,llc=llc-22
; Kind:     crash
; Message:  LLVM ERROR: unable to legalize instruction: %8:id(s32) = G_FLDEXP %0:fid, %1:iid(s32) (in function: k0)

define float @k0(float %x0, i32 %x1) {
  %v0 = call float @llvm.ldexp.f32.i32(float %x0, i32 %x1)
  ret float %v0
}

declare float @llvm.ldexp.f32.i32(float, i32)
