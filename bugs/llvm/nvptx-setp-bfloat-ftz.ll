; Under the f32 denormal attribute, a `bfloat` comparison gets a `.ftz` that PTX does not have.
; Command:  llc-22 -mtriple=nvptx64-nvidia-cuda -mcpu=sm_90 -mattr=+ptx90 -O2 < nvptx-setp-bfloat-ftz.ll | ptxas -arch=sm_90 -O0 -c -o /dev/null /dev/stdin
; Programs: llc 22.1.8, ptxas 13.0.88
; Target:   ptx-sim,arch=sm_90,llc=llc-22
; Kind:     invalid-output
; Message:  ptxas /dev/stdin, line 23; error   : Illegal modifier '.ftz' for instruction 'setp'

define i32 @k0(bfloat %x0, bfloat %x1) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %v0 = fcmp une bfloat %x0, %x1
  %v1 = zext i1 %v0 to i32
  ret i32 %v1
}
