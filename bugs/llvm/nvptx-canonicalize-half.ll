; On sm_52, `canonicalize` on `half` becomes a library call, which does not exist.
; Command:  llc-22 -mtriple=nvptx64-nvidia-cuda -mcpu=sm_52 -mattr=+ptx90 -O2 < nvptx-canonicalize-half.ll
; Programs: llc 22.1.8
; Target:   ptx-sim,arch=sm_52,llc=llc-22
; Kind:     crash
; Message:  LLVM ERROR: unsupported library call operation

define half @k0(half %x0) {
  %v0 = call half @llvm.canonicalize.f16(half %x0)
  ret half %v0
}

declare half @llvm.canonicalize.f16(half)
