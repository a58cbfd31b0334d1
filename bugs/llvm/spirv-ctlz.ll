; `ctlz` cannot be legalised.
; Command:  llc-22 -mtriple=spirv1.6-unknown-vulkan1.3-library -filetype=obj -O2 < spirv-ctlz.ll | spirv-dis
; Programs: llc 22.1.8, spirv-val 2023.1
; Target:   vulkan,llc=llc-22
; Kind:     crash
; Message:  LLVM ERROR: unable to legalize instruction: %10:iid(s16) = G_CTLZ_ZERO_UNDEF %6:iid(s16) (in function: k0)

define i16 @k0(i16 %x0) {
  %v0 = call i16 @llvm.ctlz.i16(i16 %x0, i1 false)
  ret i16 %v0
}

declare i16 @llvm.ctlz.i16(i16, i1)
