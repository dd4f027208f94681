; rejected: rewritten
; run: @f(1e-30, 13.0)
define float @f(float %x, float %y) {
  %sum = fadd float %x, %y
  %r = fsub reassoc float %y, %sum
  ret float %r
}
