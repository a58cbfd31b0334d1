; A conversion of a float to `i1` tests whether its bits are zero.
; Command:  llc-22 -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 -mattr=+ptx90 -O2 < nvptx-fptoui-i1.ll
; Programs: llc 22.1.8
; Target:   ptx-sim,arch=sm_80,llc=llc-22
; Kind:     wrong-result
; Input:    0x00000000
; Required: 0x0
; Obtained: 0x1

define i32 @k0(float %x0) {
  %v0 = call i1 @llvm.fptoui.sat.i1.f32(float %x0)
  %v1 = zext i1 %v0 to i32
  ret i32 %v1
}

declare i1 @llvm.fptoui.sat.i1.f32(float)
