; lockstep 1
; language: llvm
; A clamp gives a NaN the other bound, if its outer select has nnan though no NaN comes to it.
; known: llvm:O2
; versions: 22
; fails: wrong-code
; blame: instcombine
; run: @f(0x7ff8000000000000) == -1.5

define double @f(double %x) {
  %low = fcmp ule double %x, -1.5
  %high = fcmp ugt double %x, 2.0
  %capped = select i1 %high, double 2.0, double %x
  %clamped = select nnan i1 %low, double -1.5, double %capped
  ret double %clamped
}
