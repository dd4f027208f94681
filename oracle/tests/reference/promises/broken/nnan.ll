; rejected: nnan
; promise: nnan
; run: @f(inf, -inf)
define float @f(float %x, float %y) {
  %r = fadd nnan float %x, %y
  ret float %r
}
