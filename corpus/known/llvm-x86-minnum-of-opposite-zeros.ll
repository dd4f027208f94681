; lockstep 1
; language: llvm
; From release 21 on, the LangRef puts -0.0 below +0.0 in minnum. The x86 lowering gives either.
; known: llvm:O0
; versions: 21 22
; fails: wrong-code
; blame: codegen (fast)
; known: llvm:O2
; versions: 21 22
; fails: wrong-code
; blame: codegen (dag)
; cause: minnum and maxnum do not order zeros
; run: @f(0.0, -0.0) == -0.0

define float @f(float %a, float %b) {
  %r = call float @llvm.minnum.f32(float %a, float %b)
  ret float %r
}
