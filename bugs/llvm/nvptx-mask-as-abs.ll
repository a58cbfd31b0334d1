; An integer mask on the bits of a float becomes `abs` or `neg`, and so changes a NaN. This rests on what PTX leaves open.
; Command:  llc-22 -mtriple=nvptx64-nvidia-cuda -mcpu=sm_90 -mattr=+ptx90 -O2 < nvptx-mask-as-abs.ll
; Programs: llc 22.1.8
; Target:   ptx-sim,arch=sm_90,llc=llc-22
; Kind:     wrong-result
; Input:    [0x0000000000000000, 0x0000000000000000, 0xfff8000000000000]
; Required: [0x0000000000000000, 0x0000000000000000, 0x7ff8000000000000]
; Obtained: [0x0000000000000000, 0x0000000000000000, 0xfff8000000000000]

define <3 x double> @k0(<3 x double> %x0) {
  %v0 = bitcast <3 x double> %x0 to <3 x i64>
  %v1 = and <3 x i64> %v0, <i64 9223372036854775807, i64 9223372036854775807, i64 9223372036854775807>
  %v2 = bitcast <3 x i64> %v1 to <3 x double>
  ret <3 x double> %v2
}
