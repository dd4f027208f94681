; rejected: rewritten
; run: @f(1.0, 3.0)
define float @f(float %x, float %y) {
  %r = fdiv afn float %x, %y
  ret float %r
}
