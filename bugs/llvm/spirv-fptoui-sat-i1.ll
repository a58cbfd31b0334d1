; A saturating conversion to `i1` cannot be legalised.
; Command:  llc-22 -mtriple=spirv1.6-unknown-vulkan1.3-library -filetype=obj -O2 < spirv-fptoui-sat-i1.ll | spirv-dis
; Programs: llc 22.1.8, spirv-val 2023.1
; Target:   vulkan,llc=llc-22
; Kind:     crash
; Message:  LLVM ERROR: unable to legalize instruction: %7:iid(s1) = G_FPTOUI_SAT %0:fid(s32) (in function: k0)

define i32 @k0(float %x0) {
  %v0 = call i1 @llvm.fptoui.sat.i1.f32(float %x0)
  %v1 = zext i1 %v0 to i32
  ret i32 %v1
}

declare i1 @llvm.fptoui.sat.i1.f32(float)
