; rejected: rewritten
; run: @f(0.1, 0.2)
define float @f(float %x, float %y) {
  %r = fadd reassoc float %x, %y
  ret float %r
}
