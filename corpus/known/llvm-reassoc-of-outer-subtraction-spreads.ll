; lockstep 1
; language: llvm
; Two subtractions cancel, though only the outer one has reassoc and the inner one rounds.
; known: llvm:O2
; versions: 22
; fails: wrong-code
; blame: early-cse
; run: @f(0.000001)

define float @f(float %x) {
  %rounded = fsub float 2.560000e+02, %x
  %back = fsub reassoc nsz float 2.560000e+02, %rounded
  ret float %back
}
