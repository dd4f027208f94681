; lockstep 1
; language: llvm
; The library takes only the low half of the exponent.
; known: llvm:O2
; versions: 22
; fails: wrong-code
; blame: codegen (dag)
; run: @f(1.0, 0xffffffff) == inf

define float @f(float %x, i64 %exponent) {
  %scaled = call float @llvm.ldexp.f32.i64(float %x, i64 %exponent)
  ret float %scaled
}
