; rejected: ninf
; promise: ninf
; run: @f(1e30, 1e30)
define float @f(float %x, float %y) {
  %r = fmul ninf float %x, %y
  ret float %r
}
