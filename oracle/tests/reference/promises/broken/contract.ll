; rejected: rewritten
; run: @f(0.1, 0.3)
define float @f(float %x, float %y) {
  %r = fmul contract float %x, %y
  ret float %r
}
